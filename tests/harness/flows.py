"""The suite "flows": each folder of tests/flows is a flow and a transcript of its use."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import transcript
from harness.case import DATABASES, ROOT, Case, Context, Outcome
from harness.servers import ALL_DATABASES, Database
from harness.workspace import workspace

ALSO_ON = re.compile(r"^# Also on: (.*)", re.MULTILINE)


def databases_of(file: Path) -> list[Database]:
    names: list[str] = [*DATABASES] if file.name == "expected.txt" else [file.name.split(".")[1]]
    also = ALSO_ON.search(file.read_text(encoding="utf-8", errors="replace"))
    return [name for name in ALL_DATABASES if name in names + (also[1].split() if also else [])]


def cases() -> Iterator[Case]:
    for folder in sorted((ROOT / "tests" / "flows").glob("*/")):
        runs = [
            (file, database)
            for file in sorted(folder.glob("expected*"))
            for database in databases_of(file)
        ]
        if {file for file, _ in runs} != set(folder.glob("expected*")) or not runs:
            fault = "wants expected.txt or expected.DATABASE.txt, and no other"
            yield Case(f"flows/{folder.name}", partial(misnamed, f"{folder} {fault}"))
        for file, database in runs:
            yield Case(f"flows/{folder.name}/{database}", partial(run, file, database))


def misnamed(message: str, _context: Context) -> Iterator[Outcome]:
    yield Outcome("failed", message)


def run(file: Path, database: Database, context: Context) -> Iterator[Outcome]:
    lines = transcript.read_lines(file)
    commands = transcript.parse(lines, range(len(lines)))
    # A shared transcript is written from SQLite's run; the others must then agree with it.
    update = context.update and (database == "sqlite" or file.name != "expected.txt")
    with workspace(context, database) as space:
        space.copy_in(file.parent)
        for expectation in space.folder.glob("expected*"):
            expectation.unlink()
        yield transcript.check(file, commands, space, update=update)
