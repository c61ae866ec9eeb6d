"""ODBC: reaching a database, and losing it."""

import json
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from e2e import connection_test
from e2e.connection_test import PASSWORD
from harness.e2e import ProductTest, statuses
from harness.odbc import keywords_of
from harness.relay import Cut, after_bytes, relay
from harness.workspace import finish

MARIADB = "odbc:Driver={MariaDB Unicode};Server=127.0.0.1"


class ConnectingTest(connection_test.ConnectionTest):
    databases = ("mariadb",)

    def assert_fails(self, url: str, *parts: str) -> None:
        self.space.env["FAR_URL"] = url
        message = self.roux("build", status=1).stderr
        for part in ("flow.lua:2", '"far"', *parts):
            self.assertIn(part, message)
        self.assert_password_is_nowhere()

    def add_user(self, password: str) -> str:
        """Gives the URL, which lacks the password."""
        name = keywords_of(self.space.url)["Database"]
        self.space.query(
            f"CREATE USER {name}@localhost IDENTIFIED BY '{password}';"
            f"GRANT ALL ON {name}.* TO {name}@localhost"
        )
        return self.space.url.replace("UID=root", f"UID={name}")

    def test_a_missing_driver_or_source(self) -> None:
        self.assert_fails(f"odbc:Driver={{Maria}};PWD={PASSWORD}", "'Maria'", "{MariaDB Unicode}")
        self.assert_fails(f"odbc:DSN=nowhere;PWD={PASSWORD}", "Data source name not found")

    def test_a_malformed_connection_string(self) -> None:
        for rest in (f"PWD={{{PASSWORD}", f"PWD=a;{PASSWORD}", f"PWD={{a}}{PASSWORD}"):
            self.assert_fails(f"{MARIADB};{rest}", "KEY=value")
        self.assert_fails(f"{self.space.url};RouxDialect=MariaBD", '"MariaDB"')
        self.assert_fails(f"{self.space.url},PWD={PASSWORD}", "runs on into the password")
        self.assert_fails("odbc:Driver={SQLite3}", "Add Database=PATH")

    def test_a_server_that_refuses(self) -> None:
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        self.assert_fails(f"{MARIADB};Port={closed.getsockname()[1]};PWD={PASSWORD}", "connect")
        self.assertEqual(
            json.loads(self.roux("connections", "far", "--json", status=1).stdout)[0]["status"],
            "failed",
        )

    def test_a_wrong_password(self) -> None:
        self.assert_fails(
            f"{self.add_user('other')};PWD={PASSWORD}", "Access denied", "UID and PWD"
        )

    def test_an_awkward_password_is_not_recorded(self) -> None:
        self.space.env["FAR_URL"] = f"{self.add_user(f'a;b&{PASSWORD}')}; PWD = {{a;b&{PASSWORD}}}"
        self.assertEqual(set(statuses(self.build()).values()), {"built"})
        self.assert_password_is_nowhere()

    def test_a_data_source_whose_driver_has_another_name(self) -> None:
        self.space.write("odbcinst.ini", "[Other]\nDriver=libmaodbc.so\n")
        self.space.env["ODBCSYSINI"] = str(self.space.folder)
        keywords = keywords_of(self.space.url) | {"Driver": "Other"}
        self.space.write(
            "odbc.ini", "[shop]\n" + "".join(f"{k}={v}\n" for k, v in keywords.items())
        )
        for url in ("odbc:DSN=shop", "odbc:shop"):
            self.space.env["FAR_URL"] = url
            answer = self.roux("sql", "-c", "far", "--format=csv", """SELECT 'a' = 'A' AS "é" """)
            self.assertEqual(answer.stdout, "é\n0\n")

    def test_a_reader_without_other_rights(self) -> None:
        url, name = self.add_user("p"), keywords_of(self.space.url)["Database"]
        self.space.query(
            "CREATE TABLE theirs AS SELECT 7 AS n;"
            f"REVOKE ALL ON {name}.* FROM {name}@localhost;"
            f"GRANT SELECT ON theirs TO {name}@localhost"
        )
        self.space.env["FAR_URL"] = f"{url};PWD=p"
        self.assertEqual(
            self.roux("sql", "-c", "far", "--format=csv", "SELECT * FROM theirs").stdout, "n\n7\n"
        )


FLOW = """
dataset "raw" { file = "raw.csv" }
recipe.sync "loaded" { input = "raw" }
dataset "export" { file = "export.csv" }
recipe.sync "export" { input = "loaded" }
"""


class RelayedTest(ProductTest):
    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.write_rows(2)
        self.build()

    def write_rows(self, count: int) -> None:
        self.space.write("raw.csv", "n,s\n" + "".join(f"{n},text {n}\n" for n in range(count)))

    @contextmanager
    def relayed(self, cut: Cut) -> Iterator[None]:
        port = keywords_of(self.space.url)["Port"]
        with relay(int(port), cut) as near_port:
            self.space.env["WAREHOUSE_URL"] = self.space.url.replace(
                f"Port={port}", f"Port={near_port}"
            )
            yield
        self.space.env["WAREHOUSE_URL"] = self.space.url

    def work_tables(self) -> str:
        schema = "DATABASE()" if self.space.database == "mariadb" else "current_schema()"
        return self.space.query(
            "SELECT table_name FROM information_schema.tables"
            f" WHERE table_schema = {schema} AND table_name LIKE '_roux_work%'"
        )


class LostServerTest(RelayedTest):
    databases = ("mariadb", "odbc_postgres")

    def test_lost_while_writing(self) -> None:
        self.write_rows(30_000)
        with self.relayed(after_bytes(200_000, from_client=True)):
            self.assertIn("lost the connection", self.roux("build", status=1).stderr)
        self.assertEqual(self.space.query("SELECT count(*) FROM loaded"), "2")
        self.build()
        self.assertEqual(self.space.query("SELECT count(*) FROM loaded"), "30000")
        self.assertEqual(self.work_tables(), "")

    def test_lost_while_reading(self) -> None:
        self.write_rows(30_000)
        self.build("loaded")
        with self.relayed(after_bytes(300_000, from_client=False)):
            self.assertIn(
                "lost the connection", self.roux("build", "export", "--only", status=1).stderr
            )
        self.assertEqual(
            (self.space.folder / "export.csv").read_text(), "n,s\n0,text 0\n1,text 1\n"
        )


class KillTest(RelayedTest):
    databases = ("mariadb",)

    def kill_at_the_statement_after(self, words: bytes) -> None:
        has_passed = False

        def cut(piece: bytes, is_clients: bool) -> bool:
            nonlocal has_passed
            if has_passed and is_clients and b"_roux_" in piece:
                process.kill()
                return True
            has_passed = has_passed or words in piece
            return False

        with self.relayed(cut), self.start("build", "loaded") as process:
            self.assertEqual(finish(process).returncode, -signal.SIGKILL)

    def test_a_kill_around_the_swap_costs_one_rebuild(self) -> None:
        for count, (words, is_swapped) in enumerate(
            [(b"NULL, NULL)", False), (b"RENAME", True)], 3
        ):
            self.write_rows(count)
            self.kill_at_the_statement_after(words)
            self.assertEqual(
                self.space.query("SELECT count(*) FROM loaded"), str(count - 1 + is_swapped)
            )
            # Back to the old file, whose fingerprint the ledger must not vouch for.
            self.write_rows(count - 1)
            self.assertEqual(statuses(self.build("loaded")), {"loaded": "built"})
            self.assertEqual(statuses(self.build("loaded")), {"loaded": "fresh"})
            self.assertEqual(self.work_tables(), "")
            self.write_rows(count)
            self.build()

    def test_a_kill_in_the_first_build_leaves_a_table_that_is_still_ours(self) -> None:
        self.space.query("DROP TABLE loaded, _roux_ledger")
        self.kill_at_the_statement_after(b"RENAME")
        self.assertEqual(self.space.query("SELECT count(*) FROM loaded"), "2")
        self.assertEqual(statuses(self.build("loaded")), {"loaded": "built"})


class CancelTest(ProductTest):
    databases = ("mariadb",)
    ASLEEP = (
        "SELECT count(*) FROM information_schema.processlist"
        " WHERE db = DATABASE() AND state = 'User sleep'"
    )

    def test_ctrl_c_stops_the_query_on_the_server(self) -> None:
        self.space.write("flow.lua", 'recipe.sql "slow" { query = "SELECT SLEEP(600) AS n" }')
        with self.start("build") as process:
            self.wait_until(lambda: self.space.query(self.ASLEEP) == "1", "the query runs")
            process.send_signal(signal.SIGINT)
            self.assertIn("1 cancelled", finish(process, timeout_s=60).stderr)
        self.assertEqual(self.space.query(self.ASLEEP), "0")
        self.assertEqual(self.space.query("SHOW TABLES"), "_roux_ledger")
