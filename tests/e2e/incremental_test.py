"""Whatever happens to the source and to the builds, incremental outputs equal a rebuild."""

import random
import signal
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from harness.case import DATABASES
from harness.e2e import ProductTest
from harness.relay import relay
from harness.workspace import finish

START = datetime(2026, 1, 1)
LOOKBACK = timedelta(hours=30)
FLOW = """
dataset "source" { table = "source" }
recipe.sync "merged" {
  input = "source", write = "merge", key = { "shop", "id" }, cursor = "changed",
  lookback = "30h", delete_missing = true,
  checks = { check.not_null "id", check.unique { "shop", "id" },
             check.range { "amount", min = 0 } },
}
recipe.sql "daily" {
  partition = { column = "day", by = "day", since = "2026-01-01", follows = { merged = "day" } },
  query = [[SELECT day, COUNT(*) AS n, SUM(amount) AS total FROM merged
            WHERE day >= :partition_start AND day < :partition_end GROUP BY day]],
}
recipe.sql "monthly" {
  partition = { column = "month", by = "month", since = "2026-01", follows = { daily = "day" } },
  query = [[SELECT :partition_start AS month, COALESCE(SUM(n), 0) AS n FROM daily
            WHERE day >= :partition_start AND day < :partition_end]],
}
"""
GATHERING = """
dataset "changes" { table = "changes" }
recipe.sql "appended" { query = "SELECT * FROM changes", write = "append", cursor = "serial" }
recipe.sql "versions" {
  query = "SELECT * FROM merged", write = "history", key = { "shop", "id" }, delete_missing = true,
}
"""


@dataclass
class Row:
    day: str
    amount: int
    changed: datetime


class PropertyTest(ProductTest):
    databases = (*DATABASES, "mariadb")

    def setUp(self) -> None:
        self.gathers = self.space.database != "mariadb"
        self.space.write("flow.lua", FLOW + (GATHERING if self.gathers else ""))
        time_type = "datetime" if self.space.database == "mariadb" else "timestamp"
        self.space.query(
            "CREATE TABLE source "
            f"(shop text, id bigint, day date, amount bigint, changed {time_type});"
            "CREATE TABLE changes (serial bigint)"
        )
        self.chance = random.Random(20260115)
        self.now = START + timedelta(days=20)
        self.rows: dict[tuple[str, int], Row] = {}
        self.n_changes = 0

    def change_source(self) -> None:
        self.now += timedelta(hours=self.chance.randrange(40))
        for _ in range(self.chance.randrange(6)):
            key = (self.chance.choice(["a", "b", ""]), self.chance.randrange(8))
            if self.chance.random() < 0.2:
                self.rows.pop(key, None)
                continue
            day = START + timedelta(days=self.chance.randint(0, (self.now - START).days))
            lateness = LOOKBACK * self.chance.choice([0, 0, 0.5, 1])
            self.rows[key] = Row(str(day.date()), self.chance.randrange(99), self.now - lateness)

    def store_source(self, *extra: str) -> None:
        values = [
            f"(NULLIF('{shop}', ''), {number}, '{row.day}', {row.amount}, '{row.changed}')"
            for (shop, number), row in self.rows.items()
        ] + list(extra)
        self.n_changes += 1
        self.space.query(
            f"DELETE FROM source; INSERT INTO changes VALUES ({self.n_changes});"
            + "".join(f"INSERT INTO source VALUES {row};" for row in values)
        )

    def assert_rows(self, sql: str, wanted: list[str]) -> None:
        self.assertEqual(sorted(self.space.query(sql).splitlines()), sorted(wanted), sql)

    def assert_equal_to_rebuild(self) -> None:
        rows = [f"{s}|{n}|{row.day}|{row.amount}" for (s, n), row in self.rows.items()]
        counts, totals = Counter(row.day for row in self.rows.values()), Counter[str]()
        for row in self.rows.values():
            totals[row.day] += row.amount
        months = Counter(row.day[:7] for row in self.rows.values())
        self.assert_rows("SELECT shop, id, day, amount FROM merged", rows)
        self.assert_rows("SELECT * FROM daily", [f"{d}|{n}|{totals[d]}" for d, n in counts.items()])
        self.assert_rows(
            "SELECT * FROM monthly WHERE n > 0", [f"{m}-01|{n}" for m, n in months.items()]
        )
        if self.gathers:
            self.assert_rows(
                "SELECT shop, id, day, amount FROM versions WHERE valid_to IS NULL", rows
            )
            self.assert_rows("SELECT * FROM appended", [str(n + 1) for n in range(self.n_changes)])

    def test_random_changes_failed_checks_and_kills(self) -> None:
        took_s = 0.1
        for _ in range(30):
            self.change_source()
            clock = f"--now={self.now.isoformat()}Z"
            if self.chance.random() < 0.25:
                self.store_source(f"('bad', 1, '2026-01-02', -1, '{self.now + 9 * LOOKBACK}')")
                self.assertIn("range amount", self.build(clock, status=1)["merged"]["error"])
            self.store_source()
            for _ in range(self.chance.choice([0, 0, 1, 3])):
                with self.start("build", clock) as process:
                    time.sleep(self.chance.random() * took_s)  # any moment will do
                    process.send_signal(self.chance.choice([signal.SIGKILL, signal.SIGTERM]))
                    finish(process)
            if self.chance.random() < 0.15:
                self.build("merged", clock)
                continue
            started = time.monotonic()
            recipes = self.build(clock)
            took_s = time.monotonic() - started
            self.assert_equal_to_rebuild()
            self.assertEqual(recipes["merged"]["outputs"][0]["rows"], len(self.rows))
        self.build(clock)
        for name in recipes:
            self.roux("verify", name, clock)


class RetryTest(ProductTest):
    databases = ("postgres",)

    def setUp(self) -> None:
        self.space.write(
            "flow.lua",
            """variables { query = "SELECT 1 AS n", retries = 2 }
            recipe.sql "log" { query = vars.query, write = "append", always = true,
                               retries = vars.retries, retry_delay = "10ms" }""",
        )
        self.build()

    def build_losing(self, words: bytes, times: int, *arguments: str, status: int = 0) -> int:
        """Hangs up on the answer to a statement with these words. Gives the number of attempts."""
        was_sent = False

        def cut(piece: bytes, is_clients: bool) -> bool:
            nonlocal times, was_sent
            is_cut = was_sent and not is_clients and times > 0
            times -= is_cut
            was_sent = is_clients and words in piece
            return is_cut

        port = urlsplit(self.space.url).port or 5432
        with relay(port, cut) as near_port:
            self.space.env["WAREHOUSE_URL"] = self.space.url.replace(f":{port}/", f":{near_port}/")
            return int(self.build(*arguments, status=status)["log"].get("attempts", 1))

    def test_a_lost_server_is_tried_again_so_often_and_no_more(self) -> None:
        self.assertEqual(self.build_losing(b"SELECT 1 AS n", 2), 3)
        self.assertEqual(self.build_losing(b"SELECT 1 AS n", 3, status=1), 3)
        self.assertEqual(self.build_losing(b"SELECT 1 AS n", 1, "--var=retries=0", status=1), 1)
        self.assertEqual(self.build_losing(b"current_schema", 1), 2)
        self.assertEqual(self.space.query("SELECT count(*) FROM log"), "3")

    def test_a_commit_whose_answer_is_lost_is_not_repeated(self) -> None:
        self.assertEqual(self.build_losing(b"ON CONFLICT", 1), 2)
        self.assertEqual(self.space.query("SELECT count(*) FROM log"), "2")

    def test_a_mistake_is_not_tried_again(self) -> None:
        self.assertEqual(self.build_losing(b"", 0, "--var=query=SELECT 1 / 0 AS n", status=1), 1)
        self.space.env["WAREHOUSE_URL"] = self.space.url.replace("postgres@", "nobody@")
        self.assertNotIn("attempts", self.build(status=1)["log"])
