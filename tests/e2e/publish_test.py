"""Whatever happens during a build, each table is the old one or the new one."""

import random
import time
import uuid
from contextlib import ExitStack
from typing import Any

from harness.e2e import ProductTest, recipes_in, statuses
from harness.workspace import finish

ROWS = 20_000
# One table for each way to fill one. Every row carries the edition that it was built from.
TABLES = ("loaded", "queried", "scripted", "twin")
RECIPES = ("loaded", "queried", "scripted", "exported")
FLOW = """
dataset "raw" { file = "raw.csv" }
dataset "exported" { file = "exported.csv" }
recipe.prepare "loaded" { input = "raw", indexes = { { "id" } } }
recipe.sql "queried" { query = "SELECT * FROM loaded" }
recipe.lua "scripted" {
  inputs = { "queried" }, outputs = { "scripted", "twin" }, script = "copy.lua",
}
recipe.sync "exported" { input = "twin" }
"""
SCRIPT = """
local roux = require "roux"
local queried = roux.dataset "queried"
roux.dataset("scripted"):write_with_schema(queried:get_dataframe())
roux.executor(queried):exec_recipe_fragment(roux.dataset "twin", "SELECT * FROM queried")
"""
LIST_TABLES = {
    "sqlite": "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1",
    "postgres": "SELECT tablename FROM pg_tables WHERE schemaname !~ '^(pg_|info)' ORDER BY 1",
}


def summary_query(table: str) -> str:
    return f"SELECT count(*), min(edition), max(edition) FROM {table};\n"


class PublishingTest(ProductTest):
    """Starts with edition 1 built."""

    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.space.write("copy.lua", SCRIPT)
        self.write_edition(1)
        started = time.monotonic()
        self.build()
        self.build_s = time.monotonic() - started
        self.inventory_at_first = self.inventory()

    def inventory(self) -> list[str]:
        tables = self.space.query(LIST_TABLES[self.space.database]).splitlines()
        files = {path.name for path in self.space.folder.glob("*exported*")}
        # A kill just after publishing leaves the empty lock file, until the next write reuses it.
        return tables + sorted(files - {".roux-lock.exported.csv"})

    def write_edition(self, edition: int, note: str = "some text") -> None:
        rows = "".join(f"{i},{edition},{note}\n" for i in range(ROWS))
        self.space.write("raw.csv", f"id,edition,note\n{rows}")

    def edition_of(self, summary: str) -> int:
        count, lowest, highest = summary.split("|")
        self.assertEqual((int(count), lowest), (ROWS, highest), "a partial or mixed table")
        return int(lowest)

    def editions(self) -> dict[str, int]:
        summaries = self.space.query("".join(map(summary_query, TABLES))).splitlines()
        editions = dict(zip(TABLES, map(self.edition_of, summaries), strict=True))
        lines = (self.space.folder / "exported.csv").read_text().splitlines()[1:]
        column = [line.split(",")[1] for line in lines]
        editions["exported"] = self.edition_of(f"{len(column)}|{min(column)}|{max(column)}")
        return editions

    def assert_builds(self, edition: int) -> dict[str, Any]:
        """A plain build brings everything to that edition, and leaves nothing lying about."""
        recipes = self.build()
        self.assertEqual(set(self.editions().values()), {edition})
        self.assertEqual(self.inventory(), self.inventory_at_first)
        return recipes


class FaultTest(PublishingTest):
    def test_kills_at_random_moments(self) -> None:
        moments = random.Random(1)
        kills = 0
        for edition in range(2, 12):
            self.write_edition(edition)
            with self.start("build") as process:
                time.sleep(moments.uniform(0, self.build_s))
                process.kill()
                kills += process.wait() < 0

            editions = self.editions()
            self.assertLessEqual(set(editions.values()), {edition - 1, edition})
            self.assertEqual(editions["scripted"], editions["twin"], "one recipe, one commit")
            recipes = self.assert_builds(edition)
            for name in TABLES[:-1]:
                if editions[name] < edition:
                    self.assertEqual(recipes[name]["status"], "built", name)
        self.assertGreater(kills, 0, "every build ended before its kill")

    def test_a_script_that_fails_after_writing(self) -> None:
        self.write_edition(2)
        self.space.write("copy.lua", SCRIPT + 'error("out of paper")\n')
        recipes = self.build(status=1)
        self.assertEqual(
            statuses(recipes),
            {"loaded": "built", "queried": "built", "scripted": "failed", "exported": "skipped"},
        )
        self.assertEqual(
            self.editions(), {"loaded": 2, "queried": 2, "scripted": 1, "twin": 1, "exported": 1}
        )
        self.space.write("copy.lua", SCRIPT)
        self.assert_builds(2)

    def test_a_bad_last_line(self) -> None:
        self.write_edition(2)
        with (self.space.folder / "raw.csv").open("a") as file:
            file.write("1,2,3,4\n")
        self.assertRegex(self.roux("build", status=1).stderr, rf"raw\.csv\D+{ROWS + 2}\b")
        self.assertEqual(set(self.editions().values()), {1})
        self.write_edition(2)
        self.assert_builds(2)

    def test_a_full_disk(self) -> None:
        # The limit binds roux alone: on PostgreSQL it is the exported file that does not fit.
        for edition, limit_bytes in enumerate((100_000, 1_000_000, 2_000_000), 2):
            self.write_edition(edition, note="wide " * 20 + "row")
            limited = ["prlimit", f"--fsize={limit_bytes}", *self.command("build")]
            result = self.space.run(limited)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertRegex(result.stderr, "(?i)too large|disk")

            editions = self.editions()
            self.assertLessEqual(set(editions.values()), {edition - 1, edition})
            self.assertEqual(editions["exported"], edition - 1)
            self.assert_builds(edition)


class ServerFaultTest(PublishingTest):
    databases = ("postgres",)

    def test_a_connection_lost_in_the_middle(self) -> None:
        self.write_edition(2)
        self.space.write(
            "flow.lua", FLOW.replace("* FROM loaded", "l.* FROM loaded l, pg_sleep(99)")
        )
        end_sleeper = """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE datname = current_database() AND wait_event = 'PgSleep'
        """
        with self.start("build", "--json") as process:
            self.wait_until(lambda: self.space.query(end_sleeper), "the query runs")
            result = finish(process)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual(recipes_in(result.stdout)["queried"]["status"], "failed")
        self.assertEqual(self.editions()["queried"], 1)
        self.space.write("flow.lua", FLOW)
        self.assert_builds(2)


class CompanyTest(PublishingTest):
    def test_builds_at_once_take_turns(self) -> None:
        for edition in (2, 3):
            self.write_edition(edition)
            with ExitStack() as stack:
                builds = [stack.enter_context(self.start("build", "--json")) for _ in range(3)]
                results = [finish(build) for build in builds]
            for result in results:
                self.assertEqual(result.returncode, 0, result.stderr)
            for name in RECIPES:
                turns = sorted(recipes_in(result.stdout)[name]["status"] for result in results)
                self.assertEqual(turns, ["built", "fresh", "fresh"], name)
            self.assertEqual(set(statuses(self.assert_builds(edition)).values()), {"fresh"})

    def test_a_polling_reader_sees_whole_tables(self) -> None:
        self.space.query("CREATE VIEW theirs AS SELECT * FROM queried")
        reads = "".join(map(summary_query, (*TABLES, "theirs")))
        script = reads
        if self.space.database == "postgres":  # an old snapshot is what finds a new table empty
            script += "".join(
                f"BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM pg_sleep(0.02); END';"
                f"{summary_query(table)}COMMIT;"
                for table in (*TABLES, "theirs")
            )

        polls = 0
        for edition in (2, 3, 4):
            self.write_edition(edition)
            with self.start("build") as process:
                while process.poll() is None:
                    for summary in self.space.query(script).splitlines():
                        self.assertIn(self.edition_of(summary), (edition - 1, edition))
                    polls += 1
                self.assertEqual(process.returncode, 0, finish(process).stderr)
        self.assertGreaterEqual(polls, 3)

    def test_views_and_an_index_of_someone_else_survive(self) -> None:
        self.space.query("""
            CREATE VIEW theirs AS SELECT * FROM loaded;
            CREATE VIEW on_theirs AS SELECT * FROM theirs;
            CREATE INDEX their_index ON queried (note);
        """)
        self.write_edition(2)
        self.assert_builds(2)
        self.assertEqual(self.edition_of(self.space.query(summary_query("on_theirs"))), 2)
        self.space.query("DROP INDEX their_index")


class SweepTest(ProductTest):
    databases = ("postgres",)

    def test_sweeps_spare_tables_that_are_being_published(self) -> None:
        # A connection that ran `execute` is closed, and each new one sweeps for abandoned stages.
        n_recipes = 60
        self.space.write(
            "flow.lua",
            f"""for i = 1, {n_recipes} do
              recipe.lua("t" .. i) {{ script = "t" .. i .. ".lua" }}
              recipe.sql("u" .. i) {{ query = "SELECT 1 AS n" }}
            end""",
        )
        for i in range(1, n_recipes + 1):
            self.space.write(
                f"t{i}.lua",
                f"""local roux = require "roux"
                local executor = roux.executor "default"
                executor:execute "SELECT 1"
                executor:exec_recipe_fragment(roux.dataset "t{i}", "SELECT 1 AS n")""",
            )
        for _ in range(3):
            recipes = self.build("--force", "-j", "8")
            tables = self.space.query(LIST_TABLES["postgres"]).split()
            self.assertEqual(set(tables), {*recipes, "_roux_ledger"})


class GrantTest(PublishingTest):
    databases = ("postgres",)

    def test_grants_survive(self) -> None:
        role = f"analyst_{uuid.uuid4().hex[:8]}"
        self.space.query(f"""
            CREATE ROLE {role};
            GRANT SELECT ON loaded TO {role};
            GRANT SELECT (edition) ON queried TO {role};
        """)
        self.addCleanup(self.space.query, f"DROP OWNED BY {role}; DROP ROLE {role}")
        self.write_edition(2)
        self.assert_builds(2)

        for table in ("loaded", "queried"):
            summary = self.space.query(f"SET ROLE {role}; {summary_query(table)}")
            self.assertEqual(self.edition_of(summary), 2)
        with self.assertRaisesRegex(AssertionError, "permission denied"):
            self.space.query(f"SET ROLE {role}; SELECT note FROM queried")
