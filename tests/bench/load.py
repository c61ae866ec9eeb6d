"""Typing and loading a CSV file, against the database's own loader, which is told the types."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from bench import generate
from bench.measure import (
    SCALING_TARGET,
    Bench,
    Cost,
    Figure,
    measure,
    measure_build,
    memory,
    ratio,
    require_equal,
)
from harness.servers import Database
from harness.workspace import Workspace, workspace

ROWS = 2_000_000
TARGETS = {"sqlite": 0.45, "postgres": 0.85, "mariadb": 2}
LOADERS = {"sqlite": "sqlite3 .import", "postgres": "psql \\copy", "mariadb": "LOAD DATA"}
LOAD_COMMANDS = {
    "sqlite": ".import --csv --skip 1 '{file}' landings",
    "postgres": "\\copy landings FROM '{file}' (FORMAT csv, HEADER)",
    "mariadb": "LOAD DATA LOCAL INFILE '{file}' INTO TABLE landings"
    " FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' IGNORE 1 LINES;",
}
COLUMNS = ", ".join(f'"{name}" {kind}' for name, kind in generate.LANDINGS_COLUMNS.items())
CREATE = f"CREATE TABLE landings ({COLUMNS})"
TOTALS = """
    SELECT "Operating Airline", "IATA Code", "GEO Region", "Landing Aircraft Type", count(*),
        sum("Activity Period"), min("Landed On"), max("Landed On"),
        sum(length("Aircraft Manufacturer" || "Aircraft Model")), sum("Landing Count"),
        sum("Total Landed Weight"), sum(CAST(round("Fee" * 100) AS integer))
    FROM landings GROUP BY 1, 2, 3, 4
"""


def totals(space: Workspace) -> str:
    return "\n".join(sorted(space.query(TOTALS).splitlines()))


def load_script(database: Database, file: Path) -> str:
    return f"{CREATE};\n{LOAD_COMMANDS[database].format(file=file)}\n"


@contextmanager
def landings_file(rows: int) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile("w", prefix="roux-bench-", suffix=".csv") as file:
        file.writelines(generate.landings(rows))
        file.flush()
        yield Path(file.name)


def one_round(bench: Bench, database: Database, file: Path) -> dict[str, Cost]:
    with workspace(bench.context, database) as peer:
        costs = {"peer": measure(peer, peer.client(), load_script(database, file))}
        expected = totals(peer)
    with workspace(bench.context, database) as space:
        space.write(
            "flow.lua",
            f'dataset "raw" {{ file = "{file}" }}\nrecipe.prepare "landings" {{ input = "raw" }}\n',
        )
        costs["roux"] = measure_build(space)
        require_equal("the loaded table", totals(space), expected)
    return costs


def costs_at(bench: Bench, database: Database, rows: int) -> dict[str, Cost]:
    with landings_file(rows) as file:
        return bench.medians(partial(one_round, bench, database, file))


def against_peer(bench: Bench, database: Database) -> Iterator[Figure]:
    rows = bench.size(ROWS)
    large, small = costs_at(bench, database, rows), costs_at(bench, database, rows // 10)
    what = f"{rows:,} rows / {LOADERS[database]}"
    yield ratio(what, large["roux"], large["peer"], TARGETS[database])
    yield ratio(f"{rows:,} / {rows // 10:,} rows", large["roux"], small["roux"], SCALING_TARGET)
    yield memory(f"{rows:,} rows, peak memory", large["roux"])
    yield memory(f"{rows // 10:,} rows, peak memory", small["roux"])
