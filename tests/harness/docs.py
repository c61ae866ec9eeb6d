"""The suite "docs": the examples of README.md and docs/, each page from top to bottom."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness import transcript
from harness.case import ROOT, Case, Context, Outcome
from harness.servers import Database
from harness.transcript import Command
from harness.workspace import workspace

FENCE = re.compile(r"(`{3,})(\w*)")
FILE_CAPTION = re.compile(r"(Add to )?`([\w./-]+)`:")
MARKS: dict[str, Database] = {
    "<!-- examples run on PostgreSQL -->": "postgres",
    "<!-- examples run on MariaDB -->": "mariadb",
    "<!-- examples run on Trino -->": "trino",
}


def cases() -> Iterator[Case]:
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]:
        if "```console" in page.read_text(encoding="utf-8"):
            yield Case(f"docs/{page.stem}", partial(run, page))


def commands_of(lines: Sequence[str]) -> Iterator[Command]:
    start = 0
    while start < len(lines):
        if not (fence := FENCE.match(lines[start])):
            start += 1
            continue
        end = lines.index(fence[1], start + 1)
        above = next((line for line in reversed(lines[:start]) if line), "")
        if caption := FILE_CAPTION.fullmatch(above):
            content = "".join(line + "\n" for line in lines[start + 1 : end])
            yield transcript.write_file(caption[2], content, start, append=bool(caption[1]))
        elif fence[2] == "console":
            for command in transcript.parse(lines, range(start + 1, end)):
                yield replace(command, expected=command.expected or None)
        start = end + 1


def run(page: Path, context: Context) -> Iterator[Outcome]:
    lines = transcript.read_lines(page)
    database: Database = next((MARKS[line] for line in lines if line in MARKS), "sqlite")
    with workspace(context, database) as space:
        if database == "sqlite":
            del space.env["WAREHOUSE_URL"]
        # As at the top of a checkout that has been built.
        space.copy_in(ROOT / "datasets", to="datasets")
        (space.folder / "build").symlink_to(Path(__file__).with_name("bin"))
        yield transcript.check(page, list(commands_of(lines)), space, update=context.update)
