"""The suite "flows": each folder of tests/flows is a flow and a transcript of its use."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import transcript
from harness.case import DATABASES, ROOT, Case, Context, Outcome
from harness.servers import Database
from harness.workspace import workspace


def cases() -> Iterator[Case]:
    for folder in sorted((ROOT / "tests" / "flows").glob("*/")):
        runs = [
            (file, database)
            for database in DATABASES
            for file in (folder / "expected.txt", folder / f"expected.{database}.txt")
            if file.exists()
        ]
        if {file for file, _ in runs} != set(folder.glob("expected*")) or not runs:
            fault = "wants expected.txt, expected.sqlite.txt or expected.postgres.txt, and no other"
            yield Case(f"flows/{folder.name}", partial(misnamed, f"{folder} {fault}"))
        for file, database in runs:
            yield Case(f"flows/{folder.name}/{database}", partial(run, file, database))


def misnamed(message: str, _context: Context) -> Iterator[Outcome]:
    yield Outcome("failed", message)


def run(file: Path, database: Database, context: Context) -> Iterator[Outcome]:
    lines = transcript.read_lines(file)
    commands = transcript.parse(lines, range(len(lines)))
    # A shared transcript is written from SQLite's run; PostgreSQL must then agree with it.
    update = context.update and (database == "sqlite" or file.name != "expected.txt")
    with workspace(context, database) as space:
        space.copy_in(file.parent)
        for expectation in space.folder.glob("expected*"):
            expectation.unlink()
        yield transcript.check(file, commands, space, update=update)
