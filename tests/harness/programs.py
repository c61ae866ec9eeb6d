"""The suites "unit", "connectors" and "fuzz": GLib test programs, whose reports are in TAP."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial

from harness.case import ROOT, Case, Context, Outcome
from harness.servers import ALL_DATABASES, Database
from harness.workspace import finish, workspace

# By the first word of a program's name.
SHARED: dict[str, tuple[Database, ...]] = {
    "conformance": ALL_DATABASES,
    "faults": ("sqlite", "postgres"),
}


def cases(suite: str) -> Iterator[Case]:
    """A shared program runs on several databases; another on the one that its name starts with."""
    for source in sorted((ROOT / "tests" / suite).glob("*_test.c")):
        name = source.stem
        if databases := SHARED.get(name.split("_")[0]):
            for database in databases:
                yield Case(f"{suite}/{name}/{database}", partial(run, name, database))
        else:
            own = (database for database in ALL_DATABASES if name.startswith(f"{database}_"))
            yield Case(f"{suite}/{name}", partial(run, name, next(own, "sqlite")))


def fuzz_cases() -> Iterator[Case]:
    """Each fuzz target replays its seeds and findings."""
    for source in sorted((ROOT / "tests" / "fuzz").glob("*/target.c")):
        target = source.parent.name
        replay = partial(run, "fuzz/fuzz_replay", "sqlite", options=[target])
        yield Case(f"fuzz/{target}", replay)


def run(
    name: str, database: Database, context: Context, options: Sequence[str] = ()
) -> Iterator[Outcome]:
    with workspace(context, database) as space:
        space.env["ROUX_TEST_DATABASE"] = database
        space.env[f"ROUX_TEST_{database.upper()}_URL"] = space.env.pop("WAREHOUSE_URL")
        command = [str(context.build / "tests" / name), "--tap", *options]
        with space.start(command, stderr=subprocess.STDOUT) as process:
            result = finish(process)
        yield from outcomes(result.stdout, result.returncode)


def outcomes(report: str, exit_status: int) -> Iterator[Outcome]:
    passes = re.findall(r"^ok \d+ (.*)", report, re.MULTILINE)
    for test in passes:
        yield Outcome("skipped", test) if "# SKIP" in test else Outcome("passed")

    # A failed assertion ends the program, so it counts once, however many tests were to follow.
    planned = re.search(r"^1\.\.(\d+)", report, re.MULTILINE)
    if exit_status != 0 or not passes or not planned or int(planned[1]) != len(passes):
        rest = re.sub(r"^(ok \d+|# (Start|End) of) .*\n", "", report, flags=re.MULTILINE)
        yield Outcome("failed", f"{rest}exit status {exit_status}; {len(passes)} tests had passed")
