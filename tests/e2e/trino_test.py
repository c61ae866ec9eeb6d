"""Trino as a user meets it: work that stays in the cluster, faults on the way, and signing in."""

import json
import os
import signal
import socket
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import ClassVar
from urllib.parse import quote, urlsplit

from harness import trino_client
from harness.e2e import ProductTest, statuses
from harness.servers import Database
from harness.terminal import terminal
from harness.trino import PASSWORD, USER, Cluster, Trino
from harness.trino_proxy import Answer, Proxy, Request, Tamper, proxy
from harness.workspace import finish

ENDLESS = "SELECT max(quantity) AS most FROM tpch.sf100000.lineitem"
MANY_PAGES = "SELECT orderkey, linenumber, comment FROM tpch.tiny.lineitem"
ONE_TABLE = """
variables { query = "SELECT 1 AS n" }
recipe.sql "t" { query = vars.query }
"""
FROM_FILE = """
dataset "raw" { file = "raw.csv" }
recipe.sync "t" { input = "raw" }
"""
PIVOTS = """
dataset "items" { table = "tpch.tiny.lineitem" }
recipe.prepare "tidy" { input = "items", steps = {
  step.lower "shipmode", step.rename { returnflag = "Flag" },
} }
recipe.pivot "modes" {
  input = "tidy", rows = { "Flag" }, on = "shipmode", top = 2, cells = { "COUNT(*) AS N" },
}
recipe.sql "odd" { query = [[
  SELECT 'k' AS k, v, n FROM (VALUES ('men''s', 1), ('A"B', 2), ('a\\b', 3), ('50%', 4), (':n', 5),
    ('mW', 6), ('MW', 7), (NULL, 8), ('MW', 9)) t(v, n)]] }
recipe.pivot "awkward" { input = "odd", rows = { "k" }, on = "v", cells = { "SUM(n) AS s" } }
recipe.pivot "tied" {
  input = "odd", rows = { "n" }, on = "v", top = 2, cells = { "AVG(n) AS a", "COUNT(*) AS c" },
  fill = 0,
}
recipe.sql "nothing" { query = "SELECT * FROM odd WHERE false", write = "view" }
recipe.pivot "empty" { input = "nothing", rows = { "k" }, on = "v", cells = { "SUM(n) AS s" } }
"""


def carries_rows(answer: Answer) -> bool:
    return b'"data":' in answer.body


def big_file(n_rows: int) -> str:
    """Too long for one statement."""
    return "n,Pad\n" + "".join(f"{n},{'x' * (1_500_000 // n_rows)}\n" for n in range(n_rows))


class TrinoTest(ProductTest):
    databases: ClassVar[tuple[Database, ...]] = ("trino",)

    def setUp(self) -> None:
        self.space.write("flow.lua", ONE_TABLE)

    def show(self, name: str) -> list[str]:
        return self.roux("show", name, "--format=csv").stdout.splitlines()

    def sql(self, sql: str, status: int = 0) -> str:
        result = self.roux("sql", "--format=csv", sql, status=status)
        return result.stderr if status else result.stdout

    def tables(self) -> list[str]:
        return sorted(self.space.query("SHOW TABLES").splitlines())

    def running(self) -> int:
        """How many of this test's stages are being filled."""
        schema = self.space.url.rpartition("/")[2]
        return int(
            self.space.query(
                "SELECT count(*) FROM system.runtime.queries WHERE state = 'RUNNING'"
                f" AND source = 'roux' AND query LIKE 'CREATE TABLE%{schema}%'"
            )
        )

    @contextmanager
    def through(self, tamper: Tamper, parameters: str = "") -> Iterator[Proxy]:
        with proxy(self.space.url, tamper) as server:
            self.space.env["WAREHOUSE_URL"] = server.url + parameters
            yield server
        self.space.env["WAREHOUSE_URL"] = self.space.url


class ClusterWorkTest(TrinoTest):
    def test_steps_and_pivots_stay_in_the_cluster(self) -> None:
        self.space.write("flow.lua", PIVOTS)
        recipes = self.build()
        self.assertEqual([recipes[name]["rows_fetched"] for name in ("tidy", "modes")], [0, 2])
        expected = self.space.query(
            "SELECT returnflag, count_if(shipmode = 'TRUCK'), count_if(shipmode = 'MAIL')"
            " FROM tpch.tiny.lineitem GROUP BY 1 ORDER BY 1"
        )
        header, *rows = self.show("modes")
        self.assertEqual(header, "Flag,N_truck,N_mail")
        self.assertEqual(sorted(rows), expected.replace("|", ",").splitlines())

        (cells,) = json.loads(self.roux("show", "awkward", "--format=json").stdout)
        twins = sorted(cells.pop(name) for name in list(cells) if name.lower().startswith("s_mw"))
        self.assertEqual(twins, [6, 16])
        sums = {"s_men's": 1, 's_A"B': 2, "s_a\\b": 3, "s_50%": 4, "s_:n": 5, "s_null": 8}
        self.assertEqual(cells, {"k": "k"} | sums)
        self.assertEqual(
            self.sql("SELECT * FROM tied WHERE n IN (4, 7) ORDER BY n"),
            "n,a_MW,c_MW,a_50%,c_50%\n4,0.0,0,4.0,1\n7,7.0,1,0.0,0\n",
        )
        self.assertEqual(self.show("empty"), ["k"])

    def test_names_keep_their_case_in_lua_and_sync(self) -> None:
        self.space.write("raw.csv", "Depth [m],Größe\n4,L\n")
        self.space.write(
            "flow.lua",
            FROM_FILE
            + """
            dataset "copy" { file = "copy.csv" }
            recipe.sync "copy" { input = "t" }
            recipe.lua "seen" { inputs = { "t", "raw" }, script = "seen.lua" }""",
        )
        self.space.write(
            "seen.lua",
            """local roux = require "roux"
            for row in roux.dataset("t"):iter_rows() do print(row["Depth [m]"], row["Größe"]) end
            roux.executor("default"):exec_recipe_fragment(roux.dataset "seen",
              'SELECT t.*, raw."Größe" AS again FROM t CROSS JOIN raw')""",
        )
        self.assertIn("4\tL", self.roux("build").stderr)
        self.assertEqual((self.space.folder / "copy.csv").read_text(), "Depth [m],Größe\n4,L\n")
        self.assertEqual(self.show("seen"), ["Depth [m],Größe,again", "4,L,L"])

        # Somebody else's comment costs a rebuild, which brings the spelling back.
        self.space.query("COMMENT ON TABLE t IS 'mine'")
        self.assertEqual(statuses(self.build("t")), {"t": "built"})
        self.assertEqual(self.show("t")[0], "Depth [m],Größe")

    def test_progress_shows_and_ctrl_c_cancels(self) -> None:
        self.build()
        with terminal(self.space, self.command("build", f"--var=query={ENDLESS}")) as screen:
            # Thousands, so that it is not a query of the ledger.
            screen.expect(r"running t: [\d.]+s \(query (\d+% done|running), \d+,[\d,]+ rows read")
            self.assertEqual(self.running(), 1)
            screen.type("\x03")
            screen.expect("cancelled")
            screen.wait()
        self.wait_until(lambda: not self.running(), "the query has stopped")
        self.assertEqual(self.tables(), ["_roux_ledger", "t"])
        self.assertEqual(self.show("t"), ["n", "1"])


class ProtocolTest(TrinoTest):
    def test_passing_faults_change_nothing(self) -> None:
        """Each request fails once, in one of the ways that a proxy can."""
        n_tries: Counter[tuple[str, str]] = Counter()

        def fail_once(request: Request) -> Answer | None:
            n_tries[request.path, request.sql] += 1
            if n_tries[request.path, request.sql] > 1:
                return request.forward()
            match len(n_tries) % 7:
                case 0:
                    return Answer(429, headers=[("Retry-After", "0")])
                case 1:
                    return Answer(503)
                case way:
                    cut = replace(request.forward(), cut_short=True)
                    return [Answer(502), Answer(504), Answer(200), cut, None][way - 2]

        self.space.write("raw.csv", big_file(100))
        self.space.write("flow.lua", FROM_FILE)
        with self.through(fail_once):
            self.build()
            rows = self.sql(MANY_PAGES).splitlines()[1:]
        self.assertEqual(self.space.query("SELECT count(*), sum(n) FROM t"), "100|4950")
        self.assertEqual((len(rows), len(set(rows))), (60175, 60175))

    def test_a_users_write_is_never_sent_twice(self) -> None:
        self.space.query("CREATE TABLE log (n integer)")
        for fault in (Answer(502), Answer(503), None):

            def lose_answer(request: Request, fault: Answer | None = fault) -> Answer | None:
                answer = request.forward()
                return fault if request.sql.startswith("INSERT") else answer

            with self.through(lose_answer) as server:
                self.assertIn("not sent again", self.sql("INSERT INTO log VALUES 1", status=1))
            self.assertEqual(sum("INSERT" in request.sql for request in server.requests), 1)

        refusals = [Answer(429, headers=[("Retry-After", "1")])]
        with self.through(lambda r: refusals.pop() if refusals and "INS" in r.sql else r.forward()):
            self.sql("INSERT INTO log VALUES 2")
        self.assertEqual(self.space.query("SELECT n FROM log"), "2")

    def test_rows_that_arrive_twice_are_not_published(self) -> None:
        def run_twice(request: Request) -> Answer:
            if request.method == "POST" and request.sql.startswith("INSERT"):
                trino_client.run(self.space.url, request.sql)
            return request.forward()

        self.space.write("raw.csv", big_file(10))
        self.space.write("flow.lua", FROM_FILE)
        with self.through(run_twice):
            self.assertIn("where 10 were sent", self.roux("build", status=1).stderr)
        self.assertEqual(self.tables(), [])

    def test_a_read_never_just_stops(self) -> None:
        def after_first_rows(fault: Tamper) -> Tamper:
            pages: list[Answer] = []

            def tamper(request: Request) -> Answer | None:
                if pages and request.method == "GET":
                    return fault(request)
                answer = request.forward()
                if request.sql == MANY_PAGES and carries_rows(answer):
                    pages.append(answer)
                return answer

            return tamper

        faults: dict[str, Tamper] = {
            "lost the connection to Trino": lambda _: None,
            "HTTP 500, out of order": lambda _: Answer(500, b"out of order"),
            "query.client.timeout": lambda _: Answer(410),
            "not one of Trino's": lambda _: Answer(200, b"{}"),
        }
        for message, fault in faults.items():
            with self.through(after_first_rows(fault), "?retry_seconds=0") as server:
                self.assertIn(message, self.sql(MANY_PAGES, status=1))
            self.assertEqual(server.requests[-1].method, "DELETE")

    def test_a_link_to_another_origin_is_not_followed(self) -> None:
        with proxy(self.space.url) as elsewhere:

            def divert(request: Request) -> Answer:
                answer = request.forward()
                page = json.loads(answer.body)
                link = urlsplit(page["nextUri"])
                page["nextUri"] = link._replace(
                    netloc=f"127.0.0.1:{elsewhere.server_port}"
                ).geturl()
                return replace(answer, body=json.dumps(page).encode())

            with self.through(divert):
                self.assertIn("another scheme, host or port", self.sql("SELECT 1", status=1))
        self.assertEqual(elsewhere.requests, [])

    def test_an_unreachable_server(self) -> None:
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            self.space.env["WAREHOUSE_URL"] = f"trino+https://me:hunter2@{address}/iceberg/s"
            message = self.sql("SELECT 1", status=1)
        self.assertIn(f"cannot connect to Trino at https://{address}", message)
        self.assertNotIn("hunter2", message)


class PublishTest(TrinoTest):
    def kill_at(self, statement: str, *arguments: str, once_done: bool = False) -> None:
        """Kills a build as it sends that statement, or as it is about to learn that it ran."""

        def kill(request: Request) -> Answer | None:
            is_it = statement in request.sql
            answer = request.forward() if once_done or not is_it else None
            if is_it and (not answer or b"nextUri" not in answer.body):
                with suppress(ProcessLookupError):
                    os.kill(build.pid, signal.SIGKILL)
                return None
            return answer

        with self.through(kill), self.start("build", *arguments) as build:
            self.assertEqual(finish(build).returncode, -signal.SIGKILL)

    def test_a_kill_costs_at_most_one_rebuild(self) -> None:
        second, third = "--var=query=SELECT 2 AS n", "--var=query=SELECT 3 AS n"
        self.kill_at("RENAME TO")
        self.assertEqual(statuses(self.build()), {"t": "built"})

        self.kill_at("CREATE OR REPLACE", second)
        self.assertEqual(self.space.query("SELECT n FROM t"), "1")
        self.assertEqual(statuses(self.build()), {"t": "fresh"})
        self.assertEqual(len(self.tables()), 3)

        self.kill_at("CREATE OR REPLACE", second, once_done=True)
        self.assertEqual(self.space.query("SELECT n FROM t"), "2")
        self.assertEqual(statuses(self.build(second)), {"t": "fresh"})

        self.build(third)
        self.assertEqual(self.tables(), ["_roux_ledger", "t"])

    def test_a_server_lost_while_writing_leaves_the_old_table(self) -> None:
        self.space.write("flow.lua", FROM_FILE)
        self.space.write("raw.csv", "n\n7\n")
        self.build()
        self.space.write("raw.csv", big_file(10))
        with self.through(
            lambda request: None if request.sql.startswith("INSERT") else request.forward(),
            "?retry_seconds=0",
        ):
            self.assertIn("lost the connection to Trino", self.roux("build", status=1).stderr)
        self.assertEqual(self.show("t"), ["n", "7"])

    def test_builds_that_cannot_take_turns_do_not_mix(self) -> None:
        """The proxy's address has locks of its own, as another machine would."""
        slow, quick = "--var=query=SELECT 2 AS n", "--var=query=SELECT 3 AS n"

        def overtake(request: Request) -> Answer:
            if request.method == "POST" and request.sql.startswith("CREATE OR REPLACE"):
                self.space.env["WAREHOUSE_URL"] = self.space.url
                overtakers.append(statuses(self.build(quick)))
            return request.forward()

        overtakers: list[dict[str, str]] = []
        self.build()
        with self.through(overtake):
            self.build(slow)
        self.assertEqual(overtakers, [{"t": "built"}])
        self.assertEqual(self.space.query("SELECT n FROM t"), "2")
        self.assertEqual(statuses(self.build(slow)), {"t": "fresh"})

    def test_hive_gets_its_old_table_back_after_a_kill_between_renames(self) -> None:
        url = self.space.url.replace("/iceberg/", "/hive/")
        self.space = replace(self.space, url=url, env=self.space.env | {"WAREHOUSE_URL": url})
        self.addCleanup(self.space.query, f"DROP SCHEMA {url.rpartition('/')[2]} CASCADE")
        self.build()
        self.kill_at('"t" RENAME TO', "--var=query=SELECT 2 AS n", once_done=True)
        self.assertNotIn("t", self.tables())

        self.build("--var=query=SELECT nothing", status=1)
        self.assertEqual(self.tables(), ["_roux_ledger", "t"])
        self.assertEqual(self.space.query("SELECT n FROM t"), "1")


class OwnClusterTest(TrinoTest):
    """These cannot be asked of a cluster that the tests did not start."""

    databases = () if os.environ.get("TRINO_URL") else ("trino",)

    def trino(self) -> Trino:
        assert isinstance(self.space.server, Trino)
        return self.space.server

    def sign_in(self, cluster: Cluster, login: str, parameters: str) -> None:
        path = urlsplit(self.space.url).path
        url = f"trino+https://{login}127.0.0.1:{cluster.tls_port}{path}?{parameters}"
        self.space.env["WAREHOUSE_URL"] = url

    def test_signing_in_over_tls(self) -> None:
        cluster = self.trino().cluster()
        password, token = quote(PASSWORD, safe=""), cluster.token()
        self.space.write("ca.pem", cluster.certificate.read_text())
        said = ""
        for login, parameters, message in [
            (f"{USER}:{password}@", "ca_file=ca.pem", "1 built"),
            ("", f"ca_file={cluster.certificate}&token={token}", "1 fresh"),
            (f"{USER}:{password}x@", "ca_file=ca.pem", "cannot sign in to Trino"),
            ("", f"ca_file=ca.pem&token={token}x", "cannot sign in to Trino"),
            (f"{USER}@", "ca_file=ca.pem", "Sign in with"),
            (f"{USER}:{password}@", "", "?ca_file=PATH"),
        ]:
            self.sign_in(cluster, login, parameters)
            result = self.roux("build", status=0 if message.startswith("1") else 1)
            self.assertIn(message, result.stderr)
            said += result.stderr

        said += self.space.query("SELECT * FROM _roux_ledger")
        for file in filter(lambda path: path.is_file(), self.space.folder.glob(".roux/**/*")):
            said += file.read_text(errors="replace")
        for secret in (PASSWORD, password, token):
            self.assertNotIn(secret, said)

    def test_worker_lost_while_reading_and_writing(self) -> None:
        self.build()
        endless_rows = "SELECT orderkey, comment FROM tpch.sf100000.orders"
        with (
            self.trino().alone() as cluster,
            self.start("sql", "--format=csv", endless_rows) as reader,
        ):
            assert reader.stdout
            self.assertEqual(reader.stdout.readline(), b"orderkey,comment\n")
            with self.start("build", f"--var=query={ENDLESS}") as writer:
                self.wait_until(self.running, "the stage is being filled")
                cluster.kill("worker")
                cluster.start_worker()
                for result in map(finish, (writer, reader)):
                    self.assertEqual(result.returncode, 1)
                    self.assertIn("Trino lost a worker", result.stderr)
        self.assertEqual(self.show("t"), ["n", "1"])
