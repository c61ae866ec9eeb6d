"""Sending rows to Trino, against multi-row VALUES; and a pivot that stays in the cluster."""

import csv
import json
from collections.abc import Iterator
from functools import partial

from bench import generate
from bench.load import CREATE, totals
from bench.measure import Bench, Cost, Figure, measure, measure_build, memory, require_equal
from harness.servers import Database
from harness.workspace import workspace

ROWS = 20_000  # VALUES takes minutes over them
ROWS_A_STATEMENT = 5_000  # about half of the longest statement that Trino takes
SPEED_TARGET = 15
TOP = 3
PIVOT = f"""
variables {{ table = "" }}
dataset "items" {{ table = vars.table }}
recipe.pivot "modes" {{
  input = "items", rows = {{ "returnflag" }}, on = "shipmode", top = {TOP},
  cells = {{ "SUM(quantity) AS quantity" }},
}}
"""


def literal(text: str, kind: str) -> str:
    if kind == "bigint":
        return text
    return {"date": "DATE '{}'", "text": "'{}'"}.get(kind, "{}e0").format(text)


def values_script(lines: list[str]) -> str:
    kinds = generate.LANDINGS_COLUMNS
    rows = [f"({', '.join(map(literal, row, kinds.values()))})" for row in csv.reader(lines[1:])]
    return f"{CREATE.replace(' text', ' varchar')};\n" + "".join(
        f"INSERT INTO landings VALUES {', '.join(rows[start : start + ROWS_A_STATEMENT])};\n"
        for start in range(0, len(rows), ROWS_A_STATEMENT)
    )


def load_round(bench: Bench, database: Database, lines: list[str]) -> dict[str, Cost]:
    with workspace(bench.context, database) as peer:
        costs = {"values": measure(peer, peer.client(), values_script(lines))}
        expected = totals(peer)
    with workspace(bench.context, database) as space:
        space.write("landings.csv", "".join(lines))
        space.write(
            "flow.lua",
            'dataset "raw" { file = "landings.csv" }\nrecipe.sync "landings" { input = "raw" }\n',
        )
        costs["roux"] = measure_build(space)
        require_equal("the loaded table", totals(space), expected)
    return costs


def load(bench: Bench, database: Database) -> Iterator[Figure]:
    rows = bench.size(ROWS)
    costs = bench.medians(partial(load_round, bench, database, list(generate.landings(rows))))
    roux, values = costs["roux"].seconds, costs["values"].seconds
    detail = f"{roux:.1f} s against {values:.1f} s"
    yield Figure(
        f"multi-row VALUES / {rows:,} rows", values / roux, "x", None, detail, SPEED_TARGET
    )
    yield memory(f"{rows:,} rows, peak memory", costs["roux"])


def pivot(bench: Bench, database: Database) -> Iterator[Figure]:
    table = "tpch.sf1.lineitem" if bench.scale >= 1 else "tpch.tiny.lineitem"
    with workspace(bench.context, database) as space:
        space.write("flow.lua", PIVOT)
        report = space.run([space.env["ROUX"], "build", "--json", f"--var=table={table}"])
        (recipe,) = json.loads(report.stdout)["recipes"]
        modes = space.query(
            f"SELECT shipmode FROM {table} GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {TOP}"
        )
        cells = (f"sum(quantity) FILTER (WHERE shipmode = '{mode}')" for mode in modes.split("\n"))
        require_equal(
            "the pivot",
            space.query("SELECT * FROM modes ORDER BY 1"),
            space.query(
                f"SELECT returnflag, {', '.join(cells)} FROM {table} GROUP BY 1 ORDER BY 1"
            ),
        )
    detail = f"in {recipe['seconds']:.1f} s"
    yield Figure(f"top {TOP} of {table}, rows fetched", recipe["rows_fetched"], "", TOP, detail)


def load_and_pivot(bench: Bench, database: Database) -> Iterator[Figure]:
    yield from load(bench, database)
    yield from pivot(bench, database)
