"""A database that cannot be reached gives a useful message, which holds no password."""

import socket

from harness.e2e import ProductTest, statuses

PASSWORD = "swordfish"
FLOW = """\
recipe.sql "near" { query = "SELECT 1 AS n" }
connection "far" { url = env "FAR_URL" }
recipe.sql "remote" { connection = "far", query = "SELECT 2 AS n" }
"""


class ConnectionTest(ProductTest):
    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)

    def assert_password_is_nowhere(self) -> None:
        for arguments in (
            ("build",),
            ("build", "--json"),
            ("build", "--dry-run"),
            ("status",),
            ("graph", "--json"),
            ("history",),
            ("history", "--json"),
            ("connections",),
            ("connections", "--json"),
            ("show", "remote"),
            ("sql", "-c", "far", "SELECT 1"),
        ):
            result = self.space.run(self.command(*arguments))
            self.assertIn(result.returncode, (0, 1, 2), result.stderr)
            self.assertNotIn(PASSWORD, result.stdout + result.stderr, arguments)
        for file in self.space.folder.rglob("*"):
            self.assertFalse(file.is_file() and PASSWORD.encode() in file.read_bytes(), file)


class UnreachableTest(ConnectionTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        super().setUp()
        # Bound but not listening: the port is ours, and refuses every connection.
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{closed.getsockname()[1]}"

    def test_a_server_that_refuses(self) -> None:
        self.space.env["FAR_URL"] = f"postgresql://ann:{PASSWORD}@{self.address}/sales"
        message = self.roux("build", status=1).stderr
        for part in ("flow.lua:2", '"far"', "127.0.0.1", "refused", "hint"):
            self.assertIn(part, message)
        self.assertEqual(statuses(self.build(status=1)), {"near": "fresh", "remote": "failed"})
        self.assert_password_is_nowhere()

    def test_a_password_elsewhere_or_in_a_malformed_url(self) -> None:
        for url in (
            f"postgresql://{self.address}/sales?user=ann&password={PASSWORD}",
            f"postgresql://ann:{PASSWORD}%zz@{self.address}/sales",
            f"postgresql://ann:{PASSWORD}@{self.address}/sales?no_such_option=1",
            f"postgresql://ann:{PASSWORD}@[{self.address}/sales",
            f"postgress://ann:{PASSWORD}@{self.address}/sales",
        ):
            with self.subTest(url):
                self.space.env["FAR_URL"] = url
                self.assertNotEqual(self.space.run(self.command("build")).returncode, 0)
                self.assert_password_is_nowhere()

    def test_a_connection_is_opened_only_when_needed(self) -> None:
        self.assertEqual(statuses(self.build("near")), {"near": "built"})
        self.assertIn("FAR_URL", self.space.run(self.command("build")).stderr)

    def test_a_sqlite_file_that_is_not_a_database(self) -> None:
        self.space.write("notes.txt", "Not a database.\n" * 100)
        self.space.env["FAR_URL"] = "sqlite:notes.txt"
        message = self.roux("build", status=1).stderr
        for part in ("flow.lua:2", "notes.txt", "not a SQLite database"):
            self.assertIn(part, message)
        self.assertEqual((self.space.folder / "notes.txt").read_text(), "Not a database.\n" * 100)


class ReachableTest(ConnectionTest):
    databases = ("postgres",)

    def test_the_password_of_a_good_connection_is_not_recorded(self) -> None:
        self.space.env["FAR_URL"] = self.space.url.replace("@", f":{PASSWORD}@")
        self.assertEqual(set(statuses(self.build()).values()), {"built"})
        self.assert_password_is_nowhere()
        self.assertNotIn(PASSWORD, self.space.query("SELECT * FROM _roux_ledger"))
