"""The HTTP API, against the command line and under many clients."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from bench.measure import Bench, Cost, Figure, measure_build, ratio, require_equal
from harness.served import OWNER_TOKEN, Served, served
from harness.servers import Database
from harness.workspace import workspace

QUERIES = 100
CLIENTS = 50
LOAD_S = 30
FLOW = """
recipe.sql "numbers" { query = [[
  WITH RECURSIVE g(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM g WHERE i < 1000) SELECT i FROM g
]] }
"""
SQL = "SELECT i % 3 AS rest, count(*) AS n FROM numbers GROUP BY 1 ORDER BY 1"
ROWS = [[0, 333], [1, 334], [2, 333]]
BODY = json.dumps({"sql": SQL}).encode()
BEARER = f"Bearer {OWNER_TOKEN}"


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def one_query(bench: Bench, server: Served) -> Figure:
    command = [server.space.env["ROUX"], "sql", "--format", "csv", SQL]
    require_equal("roux sql", server.space.run(command).stdout, "rest,n\n0,333\n1,334\n2,333\n")
    require_equal("the API", str(server.ask("POST", "query", sql=SQL)["rows"]), str(ROWS))
    rounds = [
        (
            timed(lambda: server.fetch("POST", "/api/v1/query", BODY, Authorization=BEARER)),
            timed(lambda: server.space.run(command)),
        )
        for _ in range(bench.size(QUERIES) * bench.repeat)
    ]
    api, cli = (Cost(statistics.median(times), 0) for times in zip(*rounds, strict=True))
    return ratio("a small query, against roux sql", api, cli, 1)


def client(server: Served, until: float) -> list[bool]:
    """Whether each answer was right."""
    answers = []
    with closing(server.connect()) as connection:
        while time.monotonic() < until:
            try:
                connection.request("POST", "/api/v1/query", BODY, {"Authorization": BEARER})
                answers.append(json.load(connection.getresponse()).get("rows") == ROWS)
            except OSError:
                answers.append(False)
                connection.close()
    return answers


def megabytes(pid: int | str) -> float:
    resident, shared = map(int, Path(f"/proc/{pid}/statm").read_text().split()[1:3])
    return (resident - shared) * 4096 / 1e6


def memory_of(server: Served) -> tuple[float, float]:
    tasks = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    workers = [pid for task in tasks for pid in task.read_text().split()]
    return megabytes(server.process.pid), sum(map(megabytes, workers))


def many_clients(bench: Bench, server: Served) -> Iterator[Figure]:
    seconds = max(3, bench.size(LOAD_S))
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, server, time.monotonic() + seconds) for _ in range(CLIENTS)]
        time.sleep(seconds / 3)
        early = memory_of(server)
        time.sleep(seconds * 2 / 3 - 0.5)
        late = memory_of(server)
    answers = [answer for done in clients for answer in done.result()]
    detail = f"of {len(answers):,} answers, {len(answers) / seconds:.0f} a second"
    yield Figure(f"{CLIENTS} clients for {seconds} s: errors", answers.count(False), "", 0, detail)
    for who, most, before, after in zip(("server", "workers"), (4, 16), early, late, strict=True):
        detail = f"from {before:.1f} to {after:.1f} MB"
        yield Figure(f"growth of the {who}", after - before, "MB", most, detail)


def against_command_line(bench: Bench, database: Database) -> Iterator[Figure]:
    with workspace(bench.context, database) as space:
        space.write("flow.lua", FLOW)
        measure_build(space)
        with served(space) as server:
            yield one_query(bench, server)
            yield from many_clients(bench, server)
