"""The event store against DuckDB, which has typed columns and as many threads."""

import csv
import os
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench import generate
from bench.measure import SCALING_TARGET, Bench, Cost, Figure, measure, memory, ratio, require_equal
from harness.servers import Database
from harness.workspace import Workspace, workspace

EVENTS, SCALING = 5_000_000, 10
QUERY_TARGET, INGEST_TARGET, BYTES_TARGET = 0.5, 0.7, 12
LAST_HOUR = generate.NEW_YEAR_2026 + 23 * 3600
DUCKDB_LOAD = """
    CREATE TABLE e AS FROM read_json('events.jsonl', columns = {
      time: 'BIGINT', host: 'VARCHAR', endpoint: 'VARCHAR', country: 'VARCHAR', status: 'INTEGER',
      latency_ms: 'INTEGER', bytes: 'INTEGER', user_id: 'INTEGER'})
"""


@dataclass(frozen=True)
class Query:
    name: str
    sql: str
    duckdb: str = ""  # if it is spelt otherwise there
    exact: str = ""  # DuckDB's SQL for the right answer, if that differs again
    tolerance: float = 1e-9


def top_ten(name: str, select: str, rest: str) -> Query:
    """Ties may fall either way, so the check breaks them as Roux does."""
    keys = ", ".join(str(i + 1) for i in range(select.count(",")))
    sql = f"SELECT {select} m FROM e {rest} GROUP BY {keys} ORDER BY m DESC"
    return Query(name, f"{sql} LIMIT 10", exact=f"{sql}, {keys} LIMIT 10")


BY_ENDPOINT = "SELECT endpoint, {}(latency_ms, 0.99) FROM e GROUP BY 1"
BY_BUCKET = "SELECT {}, country, sum(bytes) FROM e GROUP BY 1, 2"
BY_HOST = "SELECT host, count(*) FROM e WHERE time >= {} GROUP BY 1"
STANDARD = (
    Query("average by country", "SELECT country, count(*), avg(latency_ms) FROM e GROUP BY 1"),
    top_ten("errors by endpoint", "endpoint, count(*)", "WHERE status >= 500"),
    Query(
        "five-minute sums",
        BY_BUCKET.format("time_bucket(INTERVAL '5 minutes', time)"),
        BY_BUCKET.format("time // 300 * 300"),
        BY_BUCKET.format("make_timestamp(time // 300 * 300000000)::VARCHAR || '+00:00'"),
    ),
    Query(
        "99th percentiles",
        BY_ENDPOINT.format("percentile"),
        BY_ENDPOINT.format("approx_quantile"),
        BY_ENDPOINT.format("quantile_disc"),
        tolerance=0.01,
    ),
    Query("the last hour", BY_HOST.format("'2026-01-01T23:00:00Z'"), BY_HOST.format(LAST_HOUR)),
    Query(
        "approximate users",
        "SELECT country, approx_count_distinct(user_id) FROM e GROUP BY 1",
        exact="SELECT country, count(DISTINCT user_id) FROM e GROUP BY 1",
        tolerance=0.03,
    ),
    top_ten("100,000 groups", "host, endpoint, max(latency_ms)", ""),
    Query(
        "a regular expression",
        "SELECT count(*) FROM e WHERE endpoint REGEXP 'v2/r1[0-9]$'",
        "SELECT count(*) FROM e WHERE regexp_matches(endpoint, 'v2/r1[0-9]$')",
    ),
)
OTHERS = (
    Query("totals", "SELECT count(*), sum(bytes), min(latency_ms), max(latency_ms) FROM e"),
    Query(
        "AND, OR and IN",
        "SELECT host, avg(bytes) FROM e WHERE country IN ('US', 'DE') "
        "AND (latency_ms BETWEEN 50 AND 400 OR status = 404) GROUP BY 1",
    ),
    Query(
        "CASE and arithmetic",
        "SELECT CASE WHEN latency_ms > 500 THEN 'slow' ELSE 'fast' END, status, "
        "sum(bytes * 8 + 40), avg(latency_ms / 1000.0) FROM e GROUP BY 1, 2",
    ),
    Query("LIKE", "SELECT status, count(*) FROM e WHERE endpoint LIKE '%/v1/%' GROUP BY 1"),
    Query("exact users", "SELECT country, count(DISTINCT user_id) FROM e GROUP BY 1"),
    top_ten("a million groups", "user_id, sum(bytes)", ""),
    Query("one user's rows", "SELECT host, endpoint, bytes FROM e WHERE user_id = 4242"),
    Query("the slowest rows", "SELECT latency_ms FROM e ORDER BY latency_ms DESC LIMIT 10"),
)


def roux(space: Workspace, *arguments: str) -> list[str]:
    return [space.env["ROUX"], *arguments, "-c", "live"]


def duckdb() -> list[str]:
    threads = f"SET threads = {len(os.sched_getaffinity(0))}"
    return [os.environ["DUCKDB"], "-init", os.devnull, "-cmd", threads, "-csv", "events.duckdb"]


def check_answer(space: Workspace, query: Query) -> None:
    ours, theirs = (
        sorted(list(csv.reader(space.run(command, sql).stdout.splitlines()))[1:])
        for command, sql in (
            (roux(space, "sql", "--format=csv"), query.sql),
            (duckdb(), query.exact or query.duckdb or query.sql),
        )
    )
    require_equal(f"{query.name}: the number of rows", str(len(ours)), str(len(theirs)))
    for row, wanted in zip(ours, theirs, strict=True):
        for a, b in zip(row, wanted, strict=True):
            if a != b and abs(float(a) - float(b)) > query.tolerance * abs(float(b)):
                require_equal(query.name, str(row), str(wanted))


def warm_time(space: Workspace, command: list[str], sql: str, n_runs: int) -> Cost:
    """One run in a process that has run it before, rows printed. Neither keeps results."""
    once, often = (measure(space, command, f"{sql};\n" * n) for n in (1, 1 + n_runs))
    return Cost((often.seconds - once.seconds) / n_runs, often.peak_mb)


def race(bench: Bench, space: Workspace, query: Query) -> Figure:
    check_answer(space, query)
    rivals = {
        "roux": (roux(space, "sql", "--format=csv"), query.sql),
        "duckdb": (duckdb(), query.duckdb or query.sql),
    }
    # About half a second of each, so that the start of a process hardly counts.
    n_runs = {
        name: int(0.5 / max(warm_time(space, *rival, 5).seconds, 0.002)) + 3
        for name, rival in rivals.items()
    }
    costs = bench.medians(
        lambda: {name: warm_time(space, *rival, n_runs[name]) for name, rival in rivals.items()}
    )
    ours, theirs = costs["roux"].seconds, costs["duckdb"].seconds
    return Figure(
        query.name, ours / theirs, "x", 1, f"{ours * 1e3:.1f} against {theirs * 1e3:.1f} ms"
    )


def race_all(
    bench: Bench, space: Workspace, what: str, queries: tuple[Query, ...]
) -> Iterator[Figure]:
    ratios = []
    for query in queries:
        figure = race(bench, space, query)
        ratios.append(figure.value)
        yield figure
    yield Figure(
        f"{what}: geometric mean", statistics.geometric_mean(ratios), "x", QUERY_TARGET, ""
    )


def load_both(space: Workspace) -> dict[str, Cost]:
    shutil.rmtree(space.folder / "store", ignore_errors=True)
    (space.folder / "events.duckdb").unlink(missing_ok=True)
    return {
        "roux": measure(space, roux(space, "events", "ingest", "e", "events.jsonl")),
        "duckdb": measure(space, duckdb(), DUCKDB_LOAD),
    }


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def scaling(bench: Bench, space: Workspace, n_events: int) -> Iterator[Figure]:
    for _ in range(SCALING):
        measure(space, roux(space, "events", "ingest", "many", "events.jsonl"))
    command = roux(space, "sql", "--format=csv")
    count = space.run(command, "SELECT count(*) FROM many").stdout.split()[-1]
    require_equal("the larger table's count", count, str(SCALING * n_events))
    scan = STANDARD[0].sql
    costs = bench.medians(
        lambda: {
            "scan": warm_time(space, command, scan, 50),
            "long scan": warm_time(space, command, scan.replace("FROM e", "FROM many"), 10),
            "open": measure(space, command, "SELECT count(*) FROM many WHERE time < '2000-01-01'"),
            "start": measure(space, command, "SELECT 1"),
        }
    )
    yield ratio(
        f"a scan of {SCALING} times the events", costs["long scan"], costs["scan"], SCALING_TARGET
    )
    yield ratio("opening that table / starting roux", costs["open"], costs["start"])


def against_duckdb(bench: Bench, database: Database) -> Iterator[Figure]:
    n_events = bench.size(EVENTS)
    with workspace(bench.context, database) as space:
        space.write("flow.lua", 'connection "live" { url = "events:store" }')
        with (space.folder / "events.jsonl").open("w") as file:
            file.writelines(generate.events(n_events))
        costs = bench.medians(lambda: load_both(space))
        yield ratio(
            f"ingesting {n_events:,} / DuckDB", costs["roux"], costs["duckdb"], INGEST_TARGET
        )
        yield memory("ingesting, peak memory", costs["roux"], None)
        theirs = (space.folder / "events.duckdb").stat().st_size / n_events
        ours = size_of(space.folder / "store") / n_events
        yield Figure("bytes an event", ours, "B", BYTES_TARGET, f"against {theirs:.1f}")
        yield from race_all(bench, space, "those eight", STANDARD)
        yield from race_all(bench, space, "eight others", OTHERS)
        yield from scaling(bench, space, n_events)
