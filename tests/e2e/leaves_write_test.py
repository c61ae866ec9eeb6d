"""Each batch reaches one leaf once, whatever happens to the leaves."""

import json
import signal
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from harness.e2e import ProductTest
from harness.leaves import Leaf, connection, fleet
from harness.relay import relay
from harness.served import OWNER_TOKEN, Reply, Served, served

DATASET = 'dataset "e" { connection = "fleet", retain = "1d" }'
TOTALS = "SELECT count(*), count(DISTINCT id) FROM e"


def lines(ids: Iterable[int], time: str = "2100-01-01") -> str:
    return "".join(json.dumps({"time": time, "id": number}) + "\n" for number in ids)


def post(server: Served, ids: Iterable[int], key: str) -> Reply:
    return server.fetch(
        "POST",
        "/api/v1/events/fleet/e",
        lines(ids).encode(),
        Authorization=f"Bearer {OWNER_TOKEN}",
        Idempotency_Key=key,
    )


class LeafWriteTest(ProductTest):
    databases = ("sqlite",)

    def declare(self, urls: Iterable[str]) -> None:
        self.space.write("flow.lua", connection(list(urls)) + DATASET)

    def totals(self) -> str:
        result = self.roux("sql", "-c", "fleet", "--format=csv", TOTALS)
        self.assertNotIn("partial", result.stderr)
        return result.stdout.split()[-1]

    def rows_of(self, leaf: Leaf) -> int:
        command = self.command("events", "stats", "e", "--json", "-c", f"events:{leaf.folder}")
        return int(json.loads(self.space.run(command).stdout or "{}").get("rows", 0))

    def test_a_batch_goes_where_there_is_more_room(self) -> None:
        with fleet(self.space, 2, "--max-size", "30kB") as leaves:
            self.declare(leaf.url for leaf in leaves)
            for batch in range(6):
                self.roux("events", "ingest", "e", stdin=lines(range(batch * 10, batch * 10 + 10)))
            self.assertEqual([self.rows_of(leaf) for leaf in leaves], [30, 30])
            scattered = lines(pow(7, number, 2**61 - 1) for number in range(9000))
            self.space.write("large.jsonl", scattered)
            refusal = self.roux("events", "ingest", "e", "large.jsonl", status=1).stderr
            self.assertIn("nothing was added", refusal)
            self.assertIn("no leaf has room", refusal)
            self.roux("events", "ingest", "e", stdin=lines([60], "2001-01-01") + "bad\n")
            self.assertIn("bad", (self.space.folder / "fleet/e/rejects.tsv").read_text())
            self.assertEqual(self.totals(), "61,61")
            report = json.loads(self.roux("events", "retain", "--json").stdout)
            self.assertEqual(report[0]["expired"], 1)
            self.assertEqual(self.totals(), "60,60")
            leaves[0].stop()
            self.assertIn(leaves[0].url, self.roux("events", "retain", status=1).stderr)

    def test_a_batch_whose_answer_is_lost_counts_once(self) -> None:
        lost: list[bytes] = []

        def lose_two(piece: bytes, is_clients: bool) -> bool:
            is_lost = not is_clients and b'"outcome"' in piece and len(lost) < 2
            lost.extend([piece] * is_lost)
            return is_lost

        with fleet(self.space, 1) as (leaf,), relay(leaf.port, lose_two) as port:
            self.declare([f"http://127.0.0.1:{port}"])
            self.roux("events", "ingest", "e", stdin=lines(range(5)))
            self.assertEqual((len(lost), self.totals()), (2, "5,5"))

    def test_a_key_counts_once_on_several_leaves(self) -> None:
        keys = range(40)
        with fleet(self.space, 3, "--max-size", "1GB") as leaves:
            self.declare(leaf.url for leaf in leaves)
            with served(self.space) as server, ThreadPoolExecutor(3) as pool:

                def send(key: int) -> int:
                    return post(server, [key], f"key {key}").status

                self.assertEqual(set(pool.map(send, sorted([*keys] * 3))), {200})
                self.assertEqual(post(server, [99], "key 0").status, 409)
                leaves[0].stop(signal.SIGKILL)
                self.assertEqual(set(map(send, keys)), {200, 429})
                leaves[0].start()
                self.assertEqual(set(map(send, keys)), {200})
            self.assertEqual(self.totals(), "40,40")

    def test_a_rolling_restart_under_load_fails_no_query_and_loses_no_event(self) -> None:
        is_over = threading.Event()
        rounds = {"write": 0, "read": 0}

        def write() -> None:
            first = rounds["write"] * 100
            self.roux("events", "ingest", "e", stdin=lines(range(first, first + 100)))

        def read() -> None:
            answer = self.roux("sql", "-c", "fleet", "--format=csv", TOTALS).stdout
            self.assertEqual(*answer.split()[-1].split(","))

        def keep_doing(work: Callable[[], None]) -> None:
            while not is_over.is_set():
                work()
                rounds[work.__name__] += 1

        with fleet(self.space, 16) as leaves, ThreadPoolExecutor(2) as pool:
            self.declare(leaf.url for leaf in leaves)
            self.roux("events", "ingest", "e", stdin=lines([-1]))
            read()
            loads = [pool.submit(keep_doing, work) for work in (write, read)]
            try:
                for i, leaf in enumerate(leaves):
                    leaf.stop(signal.SIGKILL if i % 2 else signal.SIGTERM)
                    leaf.start()
                    self.wait_until(
                        lambda: any(load.done() for load in loads) or min(rounds.values()) > i,  # noqa: B023
                        "both loads have moved on",
                    )
            finally:
                is_over.set()
            for load in loads:
                load.result()
            n_events = rounds["write"] * 100 + 1
            self.assertEqual(self.totals(), f"{n_events},{n_events}")
