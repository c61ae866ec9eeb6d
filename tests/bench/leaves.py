"""How soon a leaf that was killed answers in full again."""

import signal
import time
from collections.abc import Iterator

from bench import generate
from bench.measure import Bench, Cost, Figure, measure, require_equal
from harness.leaves import Leaf, connection, fleet
from harness.servers import Database
from harness.workspace import Workspace, workspace

EVENTS, COPIES, TARGET = 20_000_000, 10, 0.02
QUERY = "SELECT avg(latency_ms), sum(bytes), count(*) FROM e"


def time_restart(space: Workspace, leaf: Leaf, n_events: int) -> Cost:
    leaf.stop(signal.SIGKILL)
    started = time.perf_counter()
    leaf.start()
    answer = space.run([space.env["ROUX"], "sql", "-c", "fleet", "--format=csv", QUERY])
    seconds = time.perf_counter() - started
    require_equal("the count after a restart", answer.stdout.split(",")[-1].strip(), str(n_events))
    return Cost(seconds, 0)


def restart(bench: Bench, database: Database) -> Iterator[Figure]:
    n_events = bench.size(EVENTS // COPIES) * COPIES
    with workspace(bench.context, database) as space:
        with (space.folder / "events.jsonl").open("w") as file:
            file.writelines(generate.events(n_events // COPIES))
        # Straight into the leaf's folder, which is the fastest way in.
        command = [space.env["ROUX"], "events", "ingest", "e", "-c", "events:leaf0"]
        ingest = measure(space, command + ["events.jsonl"] * COPIES).seconds
        with fleet(space, 1) as (leaf,):
            space.write("flow.lua", connection([leaf.url]))
            costs = bench.medians(lambda: {"restart": time_restart(space, leaf, n_events)})
        seconds = costs["restart"].seconds
        yield Figure(
            f"restart to a full answer / ingesting {n_events:,}",
            seconds / ingest,
            "x",
            TARGET,
            f"{seconds * 1e3:.0f} ms against {ingest:.1f} s",
        )
