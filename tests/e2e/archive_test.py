"""Events that have moved to a warehouse: each counts once, and answers stay the same."""

import json
import random
import re
import shutil

from e2e import archive_cases as cases
from e2e.role_test import RoleTest
from harness.e2e import ProductTest
from harness.served import served

ARCHIVE = 'archive = { connection = "default", table = "history" }'
STORE = 'connection "live" { url = "events:store" }\ndataset "log" { file = "log.jsonl" }\n'
DATASET = f'dataset "split" {{ connection = "live", retain = "2d", {ARCHIVE} }}'
ENDLESS = (
    "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT i FROM c WHERE i < 0"
)
DOUBLE = re.compile(r"-?\d+\.\d+(e[+-]\d+)?")


def on_day(day: int) -> tuple[str, str]:
    return "--now", f"2026-01-{day:02}T00:00:00Z"


class ArchiveTest(ProductTest):
    def declare_events(self, options: str = f'retain = "2d", {ARCHIVE}', more: str = "") -> None:
        recipe = f'recipe.events "split" {{ input = "log", {options} }}\n'
        self.space.write("flow.lua", STORE + recipe + more)

    def append(self, lines: str) -> None:
        with (self.space.folder / "log.jsonl").open("a", encoding="utf-8") as log:
            log.write(lines)

    def add_days(self, *days: int, **fields: object) -> None:
        for day in days:
            self.append(
                json.dumps({"time": f"2026-01-{day:02}T12:00:00Z", "n": day} | fields) + "\n"
            )

    def ask(self, sql: str = "SELECT count(*), sum(n) FROM split") -> str:
        rows = self.roux("sql", "--format", "csv", "--limit", "0", sql).stdout
        return " ".join(rows.splitlines()[1:])

    def archived(self) -> int:
        return int(self.space.query("SELECT count(*) FROM history"))

    def assert_same(self, sql: str) -> None:
        """With the same notices, and doubles to 12 digits, as they are added in another order."""
        answers = []
        for table in ("whole", "split"):
            result = self.roux("sql", "--format", "csv", "--limit", "0", sql.format(table=table))
            rows = DOUBLE.sub(lambda found: f"{float(found[0]):.12g}", result.stdout).split("\n")
            answers.append((rows[1:], re.findall(r".*not (?:a )?number.*", result.stderr)))
        self.assertEqual(answers[0], answers[1], sql)


class Answers(ArchiveTest):
    also_on_trino = ("test_a_few_answers_after_two_moves",)

    def move_twice(self, rng: random.Random, n_events: int, limits: str) -> None:
        self.declare_events(f"{limits}, {ARCHIVE}", 'recipe.events "whole" { input = "log" }')
        for first, day in ((0, 6), (n_events, 10)):
            self.append(cases.events(rng, range(first, first + n_events), day - 1))
            self.build(*on_day(day))
        n_live = json.loads(self.roux("events", "stats", "split", "--json").stdout)["rows"]
        self.assertTrue(0 < n_live < n_events, n_live)
        self.assertEqual(self.archived(), 2 * n_events - n_live)

    def test_random_queries_are_answered_as_before(self) -> None:
        rng = random.Random(f"archive {self.space.database}")
        self.move_twice(rng, 1200, 'retain = "4d", max_size = "22kB"')
        for sql in cases.WHOLE + [cases.query(rng) for _ in range(70)]:
            self.assert_same(sql)

    def test_a_few_answers_after_two_moves(self) -> None:
        self.move_twice(random.Random(1), 30, 'retain = "3d"')
        self.assert_same(cases.WHOLE[0])
        self.assert_same(
            "SELECT date_trunc('week', time), host, ok, count(*), samples(), sum(n), avg(ms),"
            ' avg(big), max(time), count(tags), max("Host") FROM {table}'
            " WHERE time > '2026-01-02' AND (host >= 'web' OR n < 0) GROUP BY ALL"
        )

    def test_a_further_time_is_kept(self) -> None:
        whole = 'dataset "whole" { connection = "live" }\n'
        self.space.write("flow.lua", STORE + whole + DATASET)
        with served(self.space) as server:
            for table in ("whole", "split"):
                cases.send_observed_logs(server, table)
        self.roux("events", "retain", *on_day(5))
        self.assertEqual(self.space.query("SELECT count(observed_time) FROM history"), "3")
        for sql in cases.OBSERVED:
            self.assert_same(sql)

    def test_the_warehouse_groups_and_what_it_cannot_is_limited(self) -> None:
        self.declare_events()
        for n in range(100):
            self.add_days(1, n=n, sample_rate=2.5)
        self.add_days(9)
        self.build(*on_day(10))
        self.space.env["ROUX_ARCHIVE_MAX_ROWS"] = "20"
        self.assertEqual(
            self.ask("SELECT count(*), samples(), sum(n), max(n) FROM split WHERE n >= 9"),
            "228.5,92,12294.0,99",
        )
        self.assertEqual(self.ask("SELECT n FROM split WHERE n = 7"), "7")
        self.assertEqual(self.ask("SELECT sample_rate FROM split LIMIT 2"), "2.5 2.5")
        for aggregate, name in (("median(n)", "median()"), ("margin(sum(n))", "margin()")):
            error = self.roux("sql", f"SELECT {aggregate} FROM split", status=1).stderr
            self.assertIn(f'{name} cannot be merged from archive "history"', error)
            self.assertIn('Narrow the time range, or query table "history"', error)


class Moves(ArchiveTest):
    def test_a_kill_before_the_commit_counts_nothing_twice(self) -> None:
        checks = f'checks = {{ check.sql "{ENDLESS}" }}'
        for day, n_sent, before in ((5, 2, None), (9, 5, "4,10")):
            self.add_days(*range(day - 4, day), **{f"new_{day}": True})
            self.declare_events(f'retain = "2d", {ARCHIVE}, {checks}')
            with self.start("build", *on_day(day)) as process:
                self.wait_until_busy(process)
            self.assertGreaterEqual(self.archived(), n_sent)
            self.declare_events()
            if before:
                self.assertEqual(self.ask(), before)
            self.build(*on_day(day))
        self.assertEqual((self.ask(), self.archived()), ("8,36", 6))
        self.assertEqual(self.space.query("SELECT count(new_5), count(new_9) FROM history"), "4|2")

        # A statement of a killed move may finish on the server long after.
        mark = json.loads((self.space.folder / "store/split/last-move").read_text())["move_column"]
        self.space.query(f"INSERT INTO history (_roux_us, n, {mark}) VALUES (1, 100, 3)")
        self.assertEqual(self.ask(), "8,36")

    def test_without_the_warehouse_nothing_is_dropped_or_left_out(self) -> None:
        self.declare_events(more='recipe.sql "total" { query = "SELECT sum(n) AS n FROM split" }')
        self.add_days(1, 4, 8)
        self.build(*on_day(5))
        self.assertEqual(self.space.query("SELECT n FROM total"), "13")
        self.space.env["WAREHOUSE_URL"] = "sqlite:absent/warehouse.db"
        self.assertIn(
            "no event is dropped", self.roux("build", "split", *on_day(9), status=1).stderr
        )
        self.assertEqual(self.ask("SELECT n FROM split WHERE time > '2026-01-02'"), "4 8")
        self.assertEqual(self.ask("SELECT n FROM split ORDER BY time DESC LIMIT 2"), "8 4")
        self.assertIn("2026-01-08", self.ask("SELECT max(time) FROM split"))
        outliers = self.roux("events", "outliers", "split", "--where", "n = 4")
        self.assertIn("only live events are compared", outliers.stderr)
        error = self.roux("sql", "SELECT count(*) FROM split", status=1).stderr
        self.assertIn('cannot read archive "history"', error)

    def test_a_dataset_is_archived_without_a_recipe(self) -> None:
        schema = ', schema = "old"' if self.space.database == "postgres" else ""
        cold = f'connection "cold" {{ url = env "WAREHOUSE_URL"{schema} }}\n'
        flow = STORE + cold + 'dataset "split" { connection = "live", retain = "2d", ARCHIVE }'
        archive = ARCHIVE.replace("default", "cold")
        self.space.write("flow.lua", flow.replace("ARCHIVE", archive))
        self.add_days(1, 4)
        for answer in ("2,5", "4,10"):
            self.roux("events", "ingest", "split", "log.jsonl")
            self.assertIn("archived 1 event", self.roux("events", "retain", *on_day(5)).stderr)
            self.assertEqual(self.ask(), answer)
        history = "old.history" if schema else "history"
        self.assertEqual(self.space.query(f"SELECT count(*) FROM {history}"), "2")
        for options, answer in (("", "2,8"), (archive, "4,10")):
            self.space.write("flow.lua", flow.replace("ARCHIVE", options))
            self.roux("events", "retain", *on_day(5))
            self.assertEqual(self.ask(), answer)

    def test_retention_does_not_wait_for_a_busy_warehouse(self) -> None:
        self.space.write("flow.lua", STORE + DATASET)
        self.add_days(1, 4)
        self.roux("events", "ingest", "split", "log.jsonl")
        self.roux("events", "retain", *on_day(5))
        is_sqlite = self.space.database == "sqlite"
        lock = "BEGIN IMMEDIATE" if is_sqlite else "BEGIN; LOCK history IN SHARE MODE"
        with self.space.start(self.space.client()) as other:
            assert other.stdin
            assert other.stdout
            other.stdin.write(f"{lock};\nSELECT 'held';\n".encode())
            other.stdin.flush()
            self.assertIn(b"held\n", other.stdout)
            error = self.roux("events", "retain", *on_day(9), status=1).stderr
            self.assertRegex(error, "no event is dropped.*lock")
            other.communicate()
        self.roux("events", "retain", *on_day(9))
        self.assertEqual((self.ask(), self.archived()), ("2,5", 2))

    def test_a_bad_option_is_refused_by_name(self) -> None:
        for option, complaint in (
            ('{ connection = "live", table = "t" }', '"live" cannot hold an archive'),
            ('{ table = "old.History" }', "is not a plain name"),
            ('{ tabel = "t" }', "tabel"),
        ):
            self.declare_events(f"archive = {option}")
            self.assertIn(complaint, self.roux("build", status=2).stderr)

    def test_a_table_of_another_is_left_alone(self) -> None:
        self.space.query("CREATE TABLE history (n integer); INSERT INTO history VALUES (1)")
        self.declare_events()
        self.add_days(1, 4)
        self.assertIn(
            "was not made as the archive", self.roux("build", *on_day(5), status=1).stderr
        )
        self.space.query("DROP TABLE history")
        self.build(*on_day(5))
        shutil.rmtree(self.space.folder / "store")
        self.assertIn(
            "was not made as the archive", self.roux("build", *on_day(5), status=1).stderr
        )
        self.assertEqual(self.archived(), 1)

    def test_a_restored_store_deletes_no_later_move(self) -> None:
        store = self.space.folder / "store"
        self.declare_events()
        self.add_days(1, 4)
        self.build(*on_day(5))
        shutil.copytree(store, store.with_name("backup"))
        self.build(*on_day(9))
        shutil.rmtree(store)
        store.with_name("backup").rename(store)
        self.assertIn("as after a restore", self.roux("build", *on_day(9), status=1).stderr)
        self.assertEqual((self.ask(), self.archived()), ("2,5", 2))

    def test_starting_over_renaming_and_pruning(self) -> None:
        self.declare_events()
        self.add_days(1, 4)
        self.build(*on_day(5))
        error = self.roux("build", "--full-refresh", *on_day(5), status=1).stderr
        self.assertIn("cannot start over", error)
        self.space.query("ALTER TABLE history RENAME TO older")
        self.declare_events(f'retain = "2d", {ARCHIVE.replace("history", "older")}')
        self.build(*on_day(5))
        self.assertEqual(self.ask(), "2,5")
        self.declare_events('retain = "2d"')
        self.assertIn("queries leave out", self.roux("build", *on_day(5)).stderr)
        self.assertEqual(self.ask(), "1,4")
        self.declare_events()
        self.build("--full-refresh", *on_day(5))
        self.assertEqual((self.ask(), self.archived()), ("2,5", 1))
        self.space.write("flow.lua", STORE)
        self.roux("prune", "--drop")
        self.assertFalse((self.space.folder / "store/split").exists())
        self.assertEqual(self.archived(), 1)


class Roles(ArchiveTest, RoleTest):
    databases = ("postgres",)

    def test_a_role_reads_the_archive_through_its_own_login(self) -> None:
        user = self.add_user()
        role = 'role "analyst" { read = { "split" }, logins = { default = env "ANALYST_URL" } }'
        self.declare_events(more=role)
        self.add_days(1, 4)
        self.build(*on_day(5))
        recent = "SELECT sum(n) FROM split WHERE time > '2026-01-03'"
        both = "SELECT sum(n) FROM split"
        self.check({"recent": (recent, "4"), "spanning": (both, "!permission denied")})
        self.space.query(f"GRANT SELECT ON history TO {user}")
        self.check({"spanning": (both, "5")})
        self.space.query(f"REVOKE SELECT ON history FROM {user}")
        self.expect("spanning", "!permission denied")
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            self.assertEqual(server.ask("POST", "query", sql=both)["rows"], [[5]])
            self.assertEqual(server.ask("POST", "query", token=token, sql=recent)["rows"], [[4]])
            self.assertIn(b"archive", server.call("POST", "query", token=token, sql=both).body)
            self.space.query(f"GRANT SELECT ON history TO {user}")
            self.assertEqual(server.ask("POST", "query", token=token, sql=both)["rows"], [[5]])
        self.declare_events(more='role "analyst" { read = { "split" } }')
        self.check({"recent": (recent, "4"), "spanning": (both, "!login")})
