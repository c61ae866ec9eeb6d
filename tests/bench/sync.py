"""Copying a table between two PostgreSQL databases, against one psql piped into another."""

import shlex
from collections.abc import Iterator
from functools import partial

from bench import load
from bench.measure import Bench, Cost, Figure, measure, measure_build, memory, ratio, require_equal
from harness.servers import Database
from harness.workspace import Workspace, workspace

TARGET = 1.3
FLOW = """
connection "source" { url = env "SOURCE_URL" }
dataset "original" { connection = "source", table = "landings" }
recipe.sync "landings" { input = "original" }
"""


def one_round(bench: Bench, source: Workspace, expected: str) -> dict[str, Cost]:
    with workspace(bench.context, source.database) as peer:
        reader = [*source.client(), "-c", "COPY landings TO STDOUT"]
        writer = [*peer.client(), "-c", load.CREATE, "-c", "COPY landings FROM STDIN"]
        costs = {
            "peer": measure(peer, ["sh", "-c", f"{shlex.join(reader)} | {shlex.join(writer)}"])
        }
        require_equal("psql's copy", load.totals(peer), expected)
    with workspace(bench.context, source.database) as space:
        space.env["SOURCE_URL"] = source.url
        space.write("flow.lua", FLOW)
        costs["roux"] = measure_build(space)
        require_equal("the copy", load.totals(space), expected)
    return costs


def against_peer(bench: Bench, database: Database) -> Iterator[Figure]:
    rows = bench.size(load.ROWS)
    with workspace(bench.context, database) as source:
        with load.landings_file(rows) as file:
            source.query(load.load_script(database, file) + "VACUUM FREEZE landings;")
        costs = bench.medians(partial(one_round, bench, source, load.totals(source)))
    yield ratio(f"{rows:,} rows / psql COPY | psql COPY", costs["roux"], costs["peer"], TARGET)
    yield memory(f"{rows:,} rows, peak memory", costs["roux"])
