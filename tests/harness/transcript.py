"""Transcripts: shell commands after "$ ", each followed by what it prints."""

import difflib
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from harness.case import Outcome
from harness.workspace import Workspace

ELLIPSIS = "..."
# What differs between runs. Masked on both sides, so that a page can show real figures.
MASKS = (
    (re.compile(r'("seconds": ?)[\d.e+-]+'), r"\1<time>"),
    (re.compile(r" +\d+(?:\.\d+)? ?m?s\b"), " <time>"),
    (re.compile(r"(?<=\()\d+(?:\.\d+)? ?m?s\b"), "<time>"),
    (re.compile(r"^(\w+: (?:SQLite|PostgreSQL|MariaDB|Trino)) \d[^,]*"), r"\1 <version>"),
)


@dataclass(frozen=True)
class Command:
    text: str
    expected: list[str] | None  # None: it need only succeed
    output_lines: range  # where in its file the expected output stands, from 0


def parse(lines: Sequence[str], span: range) -> list[Command]:
    """The commands in part of a file."""
    starts = [index for index in span if lines[index].startswith("$ ")]
    commands = []
    for start, end in zip(starts, [*starts[1:], span.stop], strict=False):
        first = start + 1
        while first < end and (lines[first] == ">" or lines[first].startswith("> ")):
            first += 1
        # Comments and blank lines before the next command are not this one's output.
        while end < span.stop and end > first and lines[end - 1].startswith("# "):
            end -= 1
        while end > first and not lines[end - 1]:
            end -= 1
        text = "\n".join(line[2:] for line in lines[start:first])
        commands.append(Command(text, list(lines[first:end]), range(first, end)))
    return commands


def write_file(name: str, content: str, line: int, *, append: bool) -> Command:
    """A command that a page implies by showing a file."""
    folder, path = shlex.quote(str(Path(name).parent)), shlex.quote(name)
    text = f"mkdir -p {folder} && printf %s {shlex.quote(content)} {'>>' if append else '>'}{path}"
    return Command(text, None, range(line, line))


def play(commands: Sequence[Command], space: Workspace) -> list[list[str]]:
    """What each command prints. One shell runs them all, so that cd and export last."""
    marker = "\x1e\x1f"
    script = space.folder.parent / "transcript.sh"
    script.write_text(
        "".join(
            f"eval {shlex.quote(command.text)} 2>&1; printf '{marker}%d{marker}' $?\n"
            for command in commands
        ),
        encoding="utf-8",
    )
    result = space.run(["bash", str(script)])
    parts = hide_places(result.stdout, space).split(marker)
    if len(parts) != 2 * len(commands) + 1:
        raise AssertionError(f"the shell ended early:\n{parts[-1]}{result.stderr}")

    outputs = []
    for output, status in zip(parts[:-1:2], parts[1::2], strict=True):
        lines = output.rstrip("\n").split("\n") if output.strip("\n") else []
        if output and not output.endswith("\n"):
            lines.append("[no final newline]")
        outputs.append(lines if status == "0" else [*lines, f"[exit {status}]"])
    return outputs


def hide_places(text: str, space: Workspace) -> str:
    text = text.replace(str(space.folder), "<folder>")
    if space.database == "postgres":
        text = re.sub(rf"(:|port ){urlsplit(space.url).port}\b", r"\1<port>", text)
    return re.sub(r"\broux_[0-9a-f]{12}\b", "<database>", text)


def mask(line: str) -> str:
    for pattern, replacement in MASKS:
        line = pattern.sub(replacement, line)
    return line


def matches(expected: list[str] | None, actual: list[str]) -> bool:
    if expected is None:
        expected = [ELLIPSIS]
    any_lines = r"(?:(?!\[exit \d+\]\n).*\n)*"  # a failure is never passed over
    pattern = "".join(
        any_lines if line == ELLIPSIS else re.escape(mask(line)) + "\n" for line in expected
    )
    return re.fullmatch(pattern, "".join(mask(line) + "\n" for line in actual)) is not None


def read_lines(file: Path) -> list[str]:
    return file.read_bytes().decode().removesuffix("\n").split("\n")


def check(file: Path, commands: Sequence[Command], space: Workspace, *, update: bool) -> Outcome:
    """Plays a file's commands. With `update`, writes into it the outputs that differ."""
    if not commands:
        return Outcome("failed", f"{file} has no line that starts with '$ '")
    wrong = [
        (command, actual)
        for command, actual in zip(commands, play(commands, space), strict=True)
        if not matches(command.expected, actual)
    ]
    if not wrong:
        return Outcome("passed")
    if not update:
        return Outcome("failed", "\n".join(difference(file, *pair) for pair in wrong))

    lines = read_lines(file)
    for command, actual in reversed(wrong):
        if file.suffix != ".md":
            actual = [mask(line) for line in actual]
        lines[command.output_lines.start : command.output_lines.stop] = actual
    file.write_bytes(("\n".join(lines) + "\n").encode())
    return Outcome("passed", f"rewrote {file}")


def difference(file: Path, command: Command, actual: list[str]) -> str:
    expected = [mask(line) for line in command.expected or []]
    diff = difflib.unified_diff(expected, [mask(line) for line in actual], lineterm="")
    heading = f"{file}:{command.output_lines.start}: $ {command.text}"
    return "\n".join([heading, *list(diff)[2:]])
