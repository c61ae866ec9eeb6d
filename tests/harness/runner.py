"""Chooses the cases, runs them side by side, and reports."""

import argparse
import os
import re
import signal
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest import SkipTest

from harness import docs, e2e, flows, programs
from harness.case import ROOT, Case, Context, Outcome
from harness.servers import ALL_DATABASES, Database, Servers

SUITES: dict[str, Callable[[], Iterable[Case]]] = {
    "unit": partial(programs.cases, "unit"),
    "connectors": partial(programs.cases, "connectors"),
    "fuzz": programs.fuzz_cases,
    "flows": flows.cases,
    "docs": docs.cases,
    "e2e": partial(e2e.cases, "e2e"),
    "install": partial(e2e.cases, "install"),
}
SLOW_S = 10
SERVERS: tuple[Database, ...] = ("postgres", "mariadb", "odbc_postgres", "odbc_standard", "trino")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Runs Roux's tests against existing builds.")
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join(SUITES)}, a database, or a case's prefix",
    )
    add("--build", action="append", type=Path, help="a build folder; may repeat (default: build)")
    add("--update", action="store_true", help="rewrite the transcripts that differ")
    add("--list", action="store_true", help="print the cases' names, and run nothing")
    add("-v", "--verbose", action="store_true", help="name the cases that pass, too")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases at once")
    return parser.parse_args()


def is_on(database: str, case: Case) -> bool:
    return bool(re.search(rf"/{database}(_\w*test)?$", case.name))


def builds_for(case: Case, builds: Sequence[Path]) -> Sequence[Path]:
    """The last build has the sanitizers, which make each process several times as dear to start."""
    if case.name.startswith("e2e/") and any(is_on(database, case) for database in SERVERS):
        return builds[:1]
    if case.name.startswith(("unit/", "docs/")):
        return builds
    return builds[-1:]


def find(name: str) -> list[Case]:
    if name in ALL_DATABASES:
        cases = (case for suite in SUITES.values() for case in suite())
        return [case for case in cases if is_on(name, case)]
    prefix = name.removeprefix("tests/").removesuffix(Path(name).suffix)
    suite = SUITES.get(prefix.split("/")[0], list)
    return [case for case in suite() if case.name.startswith(prefix)]


def choose(names: Sequence[str]) -> list[Case]:
    """A name that matches nothing, as does a suite without cases, gives a case that fails."""
    chosen: list[Case] = []
    for name in names or SUITES:
        chosen += find(name) or [Case(name, lambda _: [Outcome("failed", "no such cases")])]
    return chosen


def attempt(case: Case, context: Context) -> tuple[list[Outcome], float]:
    started = time.monotonic()
    outcomes: list[Outcome] = []
    try:
        for outcome in case.run(context):
            outcomes.append(outcome)
    except SkipTest as reason:
        outcomes.append(Outcome("skipped", str(reason)))
    except Exception:
        outcomes.append(Outcome("failed", traceback.format_exc()))
    if os.environ.get("CI"):
        outcomes = [
            Outcome("failed", f"CI skips nothing: {it.detail}") if it.status == "skipped" else it
            for it in outcomes
        ]
    return outcomes, time.monotonic() - started


def run_all(cases: Sequence[Case], context: Context, jobs: int, *, verbose: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    skipped: defaultdict[str, list[str]] = defaultdict(list)
    pool = ThreadPoolExecutor(jobs)
    try:
        results = pool.map(partial(attempt, context=context), cases)
        for case, (outcomes, seconds) in zip(cases, results, strict=True):
            counts.update(outcome.status for outcome in outcomes)
            for outcome in outcomes:
                if outcome.status == "skipped":
                    skipped[outcome.detail].append(case.name)
                elif outcome.detail:
                    detail = outcome.detail.rstrip().replace("\n", "\n    ")
                    print(f"{outcome.status.upper()} {case.name}\n    {detail}", flush=True)
            if verbose or seconds > SLOW_S:
                print(f"{seconds:6.1f} s  {case.name}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    for reason, names in skipped.items():
        others = f" and {len(names) - 1} more" if names[1:] else ""
        print(f"SKIPPED {names[0]}{others}\n    {reason}", flush=True)
    return counts


def summary(counts: Counter[str]) -> str:
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"


def main() -> int:
    arguments = parse_arguments()
    cases = choose(arguments.names)
    if arguments.list:
        print(*(case.name for case in cases), sep="\n")
        return 0

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped
    # Two cases may share a transcript, which the first rewrites before the second reads it.
    jobs = 1 if arguments.update else arguments.jobs
    total: Counter[str] = Counter()
    with closing(Servers()) as servers:
        builds = arguments.build or [ROOT / "build"]
        for build in builds:
            chosen = [case for case in cases if build in builds_for(case, builds)]
            context = Context(build.resolve(), servers, arguments.update)
            print(f"running {len(chosen)} cases against {os.path.relpath(build)}/", flush=True)
            total += run_all(chosen, context, jobs, verbose=arguments.verbose)
    print(f"tests: {summary(total)}")
    return 1 if total["failed"] else 0
