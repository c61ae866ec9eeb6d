"""Events over HTTP, against the command line, and what that does to queries."""

import itertools
import shutil
import statistics
import threading
import uuid
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from bench import generate
from bench.events import STANDARD, roux
from bench.measure import Bench, Cost, Figure, measure, ratio, require_equal
from bench.serve import BEARER, timed
from harness.served import Served, served
from harness.servers import Database
from harness.workspace import workspace

EVENTS, CLIENTS = 5_000_000, 4
LARGE, SMALL, TINY = 50_000, 1000, 100
TIME_TARGET, QUERY_TARGET = 2, 2.5


def send(server: Served, table: str, batches: Iterable[bytes]) -> None:
    with closing(server.connect()) as connection:
        for body in batches:
            headers = {"Authorization": BEARER, "Idempotency-Key": str(uuid.uuid4())}
            connection.request("POST", f"/api/v1/events/live/{table}", body, headers)
            response = connection.getresponse()
            require_equal(response.read().decode(), str(response.status), "200")


def send_all(server: Served, batches: list[bytes], n_clients: int, n_events: int) -> Cost:
    table = f"t{uuid.uuid4().hex}"
    shares = [batches[i::n_clients] for i in range(n_clients)]
    with ThreadPoolExecutor(n_clients) as pool:
        seconds = timed(lambda: list(pool.map(lambda share: send(server, table, share), shares)))
    count = server.ask("POST", "query", sql=f"SELECT count(*) FROM {table}", connection="live")
    require_equal("the events that came", str(count["rows"][0][0]), str(n_events))
    return Cost(seconds, 0)


def query_time(server: Served) -> Cost:
    def ask_all() -> None:
        for query in STANDARD:
            server.ask("POST", "query", sql=query.sql, connection="live", limit=10)

    return Cost(statistics.median(timed(ask_all) for _ in range(7)), 0)


def busy_query_time(server: Served, batches: list[bytes]) -> Cost:
    """The events go to another table, so that the queries have the same work."""
    done = threading.Event()
    with ThreadPoolExecutor(CLIENTS) as pool:
        streams = [
            itertools.takewhile(lambda _: not done.is_set(), itertools.cycle(batches))
            for _ in range(CLIENTS)
        ]
        clients = [pool.submit(send, server, "busy", stream) for stream in streams]
        try:
            return query_time(server)
        finally:
            done.set()
            for client in clients:
                client.result()


def against_command_line(bench: Bench, database: Database) -> Iterator[Figure]:
    n_events = bench.size(EVENTS)
    with workspace(bench.context, database) as space:
        space.write("flow.lua", 'connection "live" { url = "events:store" }')
        space.write("events.jsonl", "".join(generate.events(n_events)))
        lines = (space.folder / "events.jsonl").read_bytes().splitlines(keepends=True)

        def cut(size: int) -> list[bytes]:
            return [b"".join(lines[i : i + size]) for i in range(0, n_events, size)]

        def race(server: Served, size: int, n_clients: int, target: float | None) -> Figure:
            batches = cut(size)

            def both() -> dict[str, Cost]:
                shutil.rmtree(space.folder / "store", ignore_errors=True)
                return {
                    "cli": measure(space, roux(space, "events", "ingest", "e", "events.jsonl")),
                    "http": send_all(server, batches, n_clients, n_events),
                }

            costs = bench.medians(both)
            name = f"batches of {size:,}, {n_clients} at a time / roux events ingest"
            return ratio(name, costs["http"], costs["cli"], target)

        with served(space) as server:
            yield race(server, LARGE, CLIENTS, TIME_TARGET)
            yield race(server, LARGE, 1, None)
            yield race(server, SMALL, 16, None)
            yield race(server, TINY, 16, None)
            batches = cut(LARGE)
            costs = bench.medians(
                lambda: {"idle": query_time(server), "busy": busy_query_time(server, batches)}
            )
            yield ratio("queries during intake / idle", costs["busy"], costs["idle"], QUERY_TARGET)
