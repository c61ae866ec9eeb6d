"""./dev bench: prints each figure beside its target, and fails if one is missed."""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import closing

from bench import (
    events,
    intake,
    leaves,
    load,
    merge,
    models,
    notebook,
    serve,
    stream,
    sync,
    trino,
    udf,
)
from bench.measure import Bench, Figure
from harness.case import DATABASES, ROOT, Context
from harness.servers import ALL_DATABASES, Database, Servers

Benchmark = Callable[[Bench, Database], Iterator[Figure]]
BENCHMARKS: dict[str, tuple[Benchmark, tuple[Database, ...]]] = {
    "models": (models.against_peer, DATABASES),
    "scaling": (models.scaling, DATABASES),
    "load": (load.against_peer, (*DATABASES, "mariadb")),
    "merge": (merge.against_rebuild, DATABASES),
    "notebook": (notebook.against_hand_written, DATABASES),
    "sync": (sync.against_peer, ("postgres",)),
    "stream": (stream.peak_memory, (*DATABASES, "mariadb")),
    "events": (events.against_duckdb, ("sqlite",)),
    "restart": (leaves.restart, ("sqlite",)),
    "serve": (serve.against_command_line, DATABASES),
    "intake": (intake.against_command_line, ("sqlite",)),
    "udf": (udf.against_native, ("sqlite",)),
    "trino": (trino.load_and_pivot, ("trino",)),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description="Measures Roux against its peers.")
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(BENCHMARKS)} (default: all)")
    add("--database", choices=ALL_DATABASES, help="only this one")
    add("--scale", type=float, default=1, help="multiplies every size; targets hold only at 1")
    add("--repeat", type=int, default=3, help="rounds, of which the median counts (default: 3)")
    add("--list", action="store_true", help="print what would be measured, and run nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(
            f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(BENCHMARKS)}"
        )
    if arguments.scale < 0.001 or arguments.repeat < 1:
        parser.error("--scale is at least 0.001, and --repeat at least 1")
    return arguments


def report(figure: Figure, *, judge: bool) -> bool:
    """Prints the figure, and tells whether it missed its target."""
    missed, verdict = False, ""
    if judge and figure.at_most is not None:
        missed = figure.value > figure.at_most
        verdict = f"{'MISSES' if missed else 'meets'} {figure.at_most:g}"
    if judge and figure.at_least is not None:
        missed = figure.value < figure.at_least
        verdict = f"{'MISSES' if missed else 'meets'} {figure.at_least:g}"
    value = f"{figure.value:8.2f} {figure.unit:2}"
    print(f"  {figure.what:46}{value}  {verdict:12} {figure.detail}", flush=True)
    return missed


def main() -> int:
    arguments = parse_arguments()
    chosen = [
        (name, database)
        for name in arguments.names or BENCHMARKS
        for database in BENCHMARKS[name][1]
        if arguments.database in (None, database)
    ]
    if arguments.list:
        print(*(f"{name}/{database}" for name, database in chosen), sep="\n")
        return 0

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped
    print(f"{len(os.sched_getaffinity(0))} cores, load average {os.getloadavg()[0]:.1f}")
    misses = 0
    with closing(Servers(durable=True)) as servers:
        bench = Bench(Context(ROOT / "build", servers), arguments.scale, arguments.repeat)
        for name, database in chosen:
            print(f"{name}, on {database}", flush=True)
            for figure in BENCHMARKS[name][0](bench, database):
                misses += report(figure, judge=arguments.scale == 1)
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
