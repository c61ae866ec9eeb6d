"""WebAssembly functions, against native code and against SQLite's own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.measure import Bench, Cost, Figure, measure, measure_build, memory, ratio, require_equal
from harness.servers import Database
from harness.workspace import Workspace, workspace

VALUES = 100_000_000
INSTANCES = 100_000
ROWS = 10_000_000
FUNCTIONS = ("add", "mix", "lookup", "collatz")
COMPILE = "cc -O2 -shared -fPIC -fvisibility=hidden native.c -o native.so"
FLOW = """
udf "magnitude" { source = "functions.c", args = { "integer" }, returns = "integer" }
dataset "numbers" { table = "source" }
recipe.prepare "applied" {
  input = "numbers", steps = { step.apply { "magnitude", args = { "n" } } },
}
"""
SOURCE = """
    CREATE TABLE source AS
    WITH RECURSIVE g(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM g WHERE i < {rows})
    SELECT i * 7919 % 100003 - 50000 AS n FROM g;
"""


def rates(bench: Bench, space: Workspace, function: str, n: int, *ways: str) -> dict[str, Cost]:
    costs, sums = {}, {}
    for way in ways:
        result = space.run([str(bench.context.build / "tests" / "udf_rate"), way, function, str(n)])
        require_equal(f"{function}, {way}", result.stderr, "")
        seconds, sums[way] = result.stdout.split()
        costs[way] = Cost(float(seconds), 0)
    require_equal(function, sums[ways[0]], sums[ways[1]])
    return costs


def in_batches(bench: Bench, space: Workspace) -> Iterator[Figure]:
    measure(space, COMPILE.split())
    n = bench.size(VALUES)
    batched = {}
    for function in FUNCTIONS:
        costs = bench.medians(partial(rates, bench, space, function, n, "batches", "native"))
        rate, native = (n / costs[way].seconds / 1e6 for way in ("batches", "native"))
        detail = f"{rate:.0f} against {native:.0f} million a second"
        yield Figure(f"{function}: rate against native", rate / native, "x", None, detail, 0.7)
        batched[function] = rate * 1e6

    few = bench.size(INSTANCES)
    costs = bench.medians(partial(rates, bench, space, "add", few, "instances", "native"))
    rate = few / costs["instances"].seconds
    what = "add: batches against an instance for each row"
    yield Figure(what, batched["add"] / rate, "x", None, f"which does {rate:,.0f} a second")


def in_sqlite(bench: Bench, space: Workspace) -> Iterator[Figure]:
    rows = bench.size(ROWS)
    measure(space, space.client(), SOURCE.format(rows=rows))
    space.write("flow.lua", FLOW)
    commands = {
        function: [space.env["ROUX"], "sql", f"SELECT sum({function}(n)) AS total FROM source"]
        for function in ("magnitude", "abs")
    }
    require_equal("the sum", *(space.run(command).stdout for command in commands.values()))
    costs = bench.medians(lambda: {name: measure(space, commands[name]) for name in commands})
    yield ratio(f"{rows:,} calls in SQL, against abs()", costs["magnitude"], costs["abs"], 1.5)
    yield memory(f"{rows:,} rows through step.apply", measure_build(space))


def against_native(bench: Bench, database: Database) -> Iterator[Figure]:
    bench = replace(bench, repeat=3 * bench.repeat)  # rounds of under a second vary much
    with workspace(bench.context, database) as space:
        space.copy_in(Path(__file__).with_name("functions"))
        yield from in_batches(bench, space)
        yield from in_sqlite(bench, space)
