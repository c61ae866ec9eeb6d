"""Queries, tables and samples through the server, and above all what a role cannot get at."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from e2e.role_test import PASSWORD, RoleTest
from harness.served import OWNER_TOKEN, Served, served

STAFF = """
    CREATE TABLE staff (id int, name text, wage int);
    INSERT INTO staff VALUES (1, 'ann', 4177), (2, 'bob', 3977);
    CREATE TABLE vault (combination text);
    INSERT INTO vault VALUES ('opensesame');
    CREATE VIEW payroll AS SELECT sum(wage) AS total FROM staff;
"""
HIDDEN = ("wage", "4177", "vault", "combination", "opensesame", PASSWORD)
READ, FAILS, REFUSED = 200, 400, 403


def listed(catalog: dict[str, Any]) -> dict[str, str]:
    return {t["name"]: " ".join(c["name"] for c in t["columns"]) for t in catalog["tables"]}


class QueryTest(RoleTest):
    def attempt(
        self, server: Served, token: str, cases: Mapping[str, object], **params: object
    ) -> None:
        """Each SQL gives those rows, or that status, and nothing hidden that it did not hold."""
        for sql, expected in cases.items():
            with self.subTest(sql):
                reply = server.call("POST", "query", token=token, sql=sql, **params)
                found = reply.json["rows"] if reply.status == READ else reply.status
                self.assertEqual(found, expected, reply.body)
                for word in (*HIDDEN, str(self.space.folder)):
                    if word not in sql:
                        self.assertNotIn(word, reply.body.decode())


class Owner(QueryTest):
    def test_queries(self) -> None:
        self.space.query(STAFF)
        self.declare(
            "{}", 'variables { least = 2 }\nrecipe.sql "later" { query = "SELECT 1 AS a" }'
        )
        with served(self.space) as server:
            reply = server.call("POST", "query", sql="SELECT 9007199254740993 AS a, NULL AS a")
            self.assertIn(b'"rows":[[9007199254740993,null]]', reply.body)
            self.assertEqual(reply.json["columns"], ["a", "a"])
            first = server.ask(
                "POST", "query", sql="SELECT id, name FROM staff ORDER BY 1", limit=1
            )
            self.assertEqual(
                [first["types"], first["rows"], first["has_more"], first["stats"]["rows"]],
                [["integer", "text"], [[1, "ann"]], True, 1],
            )
            cases = {
                "SELECT p.name FROM people p JOIN staff USING (id) WHERE id >= :least": [["bob"]],
                "CREATE TABLE made (a int); INSERT INTO made VALUES (7); SELECT a FROM made": [[7]],
                "INSERT INTO made VALUES (8)": [],
                "INSERT INTO nowhere VALUES (9); INSERT INTO made VALUES (9)": FAILS,
                "-- nothing": FAILS,
                "SELECT * FROM later": 404,
            }
            self.attempt(server, OWNER_TOKEN, cases)
            self.assertEqual(self.space.query("SELECT a FROM made ORDER BY a"), "7\n8")
            error = server.ask("POST", "query", status=FAILS, sql="SELECT 1,\n nam FROM staff")
            self.assertEqual(error["error"]["offset"], 11)

            sql = """SELECT '=1+1' AS "@a", ' -2' AS b, -3 AS c, 'x,"y' AS d, NULL AS e"""
            text = server.call("POST", "query.csv", sql=sql).body.decode()
            self.assertEqual(
                list(csv.reader(io.StringIO(text))),
                [["'@a", "b", "c", "d", "e"], ["'=1+1", "' -2", "-3", 'x,"y', ""]],
            )

    def test_tables(self) -> None:
        self.space.query(
            f'{STAFF} CREATE TABLE "Odd ""one" ("a b" int); CREATE TABLE people (x int)'
        )
        self.space.write("broken.db", "this is no database, however long one looks at it")
        flow = """connection "broken" { url = "sqlite:broken.db" }
                  recipe.sql "ids" { query = "SELECT id FROM people" }"""
        self.declare("{}", flow)
        self.build()
        with served(self.space) as server:
            catalog = server.ask("GET", "tables")
            hidden_by_dataset = (
                "main.people" if self.space.database == "sqlite" else "public.people"
            )
            self.assertEqual(
                listed(catalog),
                {
                    "people": "id name wage",
                    "staff": "id name wage",
                    "ids": "id",
                    "vault": "combination",
                    "payroll": "total",
                    'Odd "one': "a b",
                    hidden_by_dataset: "x",
                },
            )
            self.assertEqual(
                [c["name"] for c in catalog["connections"] if "error" in c], ["broken"]
            )
            for name, columns in listed(catalog).items():
                self.assertEqual(
                    " ".join(server.ask("GET", "sample", table=name)["columns"]), columns
                )
            server.ask("GET", "sample", table="staff; DROP TABLE staff", status=404)


class Sampling(QueryTest):
    databases = ("postgres",)

    def test_names_with_dots(self) -> None:
        self.space.query("""
            CREATE SCHEMA "a.b";
            CREATE TABLE "a.b"."c.d'e" AS SELECT 1 AS n;
            CREATE TABLE "a.b".f AS SELECT 0 AS n;
            CREATE TABLE f AS SELECT 2 AS n;
        """)
        self.declare("{}", 'dataset "alias" { table = "f" }')
        with served(self.space) as server:
            self.assertEqual(server.ask("GET", "sample", table="a.b.c.d'e")["rows"], [[1]])
            self.assertEqual(server.ask("GET", "sample", table="alias")["rows"], [[2]])


class ReadList(QueryTest):
    databases = ("sqlite", "odbc_sqlite")

    def test_role_on_tables(self) -> None:
        self.space.query(STAFF)
        self.space.env["API_KEY"] = "opensesame"
        variables = 'variables { least = 2, header = "Bearer " .. env "API_KEY" }'
        self.declare('{ read = { "payroll", staff = { "id", "name" } } }', variables)
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            cases = {
                "SELECT name FROM main.STAFF WHERE id >= :least": [["bob"]],
                "SELECT total FROM payroll": [[8154]],
                "SELECT count(*) FROM staff, json_each('[1]')": [[2]],
                "SELECT :header": REFUSED,
                "SELECT * FROM staff": REFUSED,
                "SELECT id FROM staff ORDER BY wage": REFUSED,
                "SELECT id FROM staff NATURAL JOIN (SELECT 1 AS wage)": REFUSED,
                "WITH payroll AS (SELECT * FROM vault) SELECT * FROM payroll": REFUSED,
                "SELECT 'x' IN vault": REFUSED,
                "SELECT * FROM 'vault'": REFUSED,
                "SELECT * FROM vaulx": REFUSED,
                "SELECT wag FROM staff": FAILS,
                "SELECT id FROM people": REFUSED,
                "SELECT sql FROM sqlite_schema": REFUSED,
                "SELECT name FROM pragma_table_info('staff')": REFUSED,
                "SELECT fts3_tokenizer('simple')": FAILS,
                "EXPLAIN SELECT id FROM staff": REFUSED,
                "PRAGMA query_only = OFF; DELETE FROM staff": REFUSED,
                "SELECT 1; DELETE FROM staff": REFUSED,
                "WITH a AS (SELECT 1) DELETE FROM staff": REFUSED,
                "CREATE TEMP VIEW payroll AS SELECT 1": REFUSED,
                "ATTACH 'copy.db' AS copy": REFUSED,
                "VACUUM INTO 'copy.db'": REFUSED,
            }
            self.attempt(server, token, cases)
            server.ask("POST", "query.csv", token=token, status=REFUSED, sql="SELECT * FROM staff")
            slip = server.ask("POST", "query", token=token, status=FAILS, sql="SELECT x FROM staff")
            self.assertEqual(slip["error"]["offset"], 7)
            slip = server.ask("POST", "query", token=token, status=FAILS, sql="SELECT :heade")
            self.assertIsNone(slip["error"]["hint"])
            catalog = server.ask("GET", "tables", token=token)
            self.assertEqual(listed(catalog), {"staff": "id name", "payroll": "total"})
            sample = server.ask("GET", "sample", token=token, table="staff")
            self.assertEqual(sample["rows"], [[1, "ann"], [2, "bob"]])
            server.ask("GET", "sample", token=token, table="vault", status=404)
            server.ask("GET", "sample", token=token, table="people", status=REFUSED)
        self.assertEqual(self.space.query("SELECT count(*) FROM staff"), "2")
        self.assertFalse((self.space.folder / "copy.db").exists())


class FilesAndEvents(QueryTest):
    databases = ("sqlite",)

    def test_role_on_files(self) -> None:
        self.space.query(STAFF)
        self.space.write("bad.csv", "id,wage\n1,opensesame\n")
        flow = """dataset "bad" { file = "bad.csv", types = { wage = "integer" } }
                  connection "gone" { url = "sqlite:vault.db" }"""
        self.declare('{ read = { people = { "id", "name" }, bad = { "id" } } }', flow)
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            cases = {
                "SELECT * FROM people": [[1, "ann"], [2, "bob"]],
                "SELECT wage FROM people": FAILS,
                "SELECT id FROM people JOIN staff USING (id)": REFUSED,
                "SELECT id FROM bad": FAILS,
            }
            self.attempt(server, token, cases)
            self.attempt(server, token, {"SELECT 1": 404}, connection="gone")
            self.assertEqual(listed(server.ask("GET", "tables", token=token))["people"], "id name")
            sample = server.ask("GET", "sample", token=token, table="people")
            self.assertEqual(sample["columns"], ["id", "name"])

    def test_role_in_a_lua_cell(self) -> None:
        self.space.env["API_KEY"] = "opensesame"
        variables = 'variables { region = "northwest", keys = { env "API_KEY" } }'
        self.declare('{ can = { "edit" } }', variables)
        cells = "```lua a\nreturn roux.vars.region\n```\n```lua b\nreturn roux.vars.keys[1]\n```\n"
        self.space.write("n.md", cells)
        with served(self.space) as server:
            for token in (OWNER_TOKEN, server.add_user("ann", "analyst")):
                a, b = (
                    server.call("POST", "notebook/run", token=token, path="n.md", cells=[cell]).body
                    for cell in "ab"
                )
                self.assertIn(b"northwest", a)
                self.assertEqual(b"opensesame" in b, token == OWNER_TOKEN, b)

    def test_role_on_events(self) -> None:
        store = 'connection "store" { url = "events:store" }'
        self.declare('{ read = { "people", ["store.hits"] = { "time", "page" } } }', store)
        event = '{"time": "2026-01-15T09:00:00Z", "page": "ann", "wage": 4177}\n'
        for table in ("hits", "vault"):
            self.roux("events", "ingest", table, stdin=event)
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            count = "SELECT page, count(*) FROM hits GROUP BY page"
            cases = {
                count: [["ann", 1]],
                f"SELECT id FROM people JOIN ({count}) ON page = name": [[1]],
                "SELECT * FROM hits": REFUSED,
                "SELECT count(*) FROM hits WHERE wage > 1": REFUSED,
                "SELECT max(wag) FROM hits": REFUSED,
                "SELECT count(*) FROM vault": REFUSED,
                "SELECT count(*) FROM vaulx": REFUSED,
            }
            self.attempt(server, token, cases, connection="store")
            stats = server.ask("POST", "query", token=token, sql=count, connection="store")["stats"]
            self.assertEqual((stats["coverage"], stats["rows_scanned"]), (1, 1))
            catalog = listed(server.ask("GET", "tables", token=token))
            self.assertEqual(catalog, {"hits": "time page", "people": "id name wage"})
            sample = server.ask("GET", "sample", token=token, table="hits", connection="store")
            self.assertEqual(sample["rows"], [["2026-01-15T09:00:00Z", "ann"]])


class Logins(QueryTest):
    databases = ("postgres",)

    def test_role_on_a_server(self) -> None:
        self.space.query(STAFF)
        user = self.add_user()
        self.space.query(f"""
            GRANT SELECT (id, name), DELETE ON staff TO {user};
            CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM staff RETURNING 1' LANGUAGE sql;
        """)
        with (self.space.folder / "flow.lua").open("a") as flow:
            flow.write('\nrole "guest" { read = { "staff" } }')
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            cases = {
                "SELECT current_user": [[user]],
                "SELECT s.name FROM staff s JOIN people USING (id) WHERE id = 2": [["bob"]],
                "SELECT to_json(p)::text FROM people p WHERE id = 1": [['{"id":1}']],
                "SELECT * FROM staff": FAILS,
                "SELECT * FROM vault": FAILS,
                "SELECT wag FROM staff": FAILS,
                "SELECT wipe()": FAILS,
                "SELECT set_config('default_transaction_read_only', 'off', false);"
                " SELECT wipe()": FAILS,
                "SELECT set_config('transaction_read_only', 'off', false), wipe()": FAILS,
                "WITH gone AS (DELETE FROM staff RETURNING 1) SELECT * FROM gone": REFUSED,
                "SET default_transaction_read_only = off; DELETE FROM staff": REFUSED,
                "COPY staff (id) TO STDOUT": REFUSED,
                "DO 'BEGIN END'": REFUSED,
            }
            self.attempt(server, token, cases)
            catalog = server.ask("GET", "tables", token=token)
            self.assertEqual(listed(catalog), {"staff": "id name", "people": "id"})
            sample = server.ask("GET", "sample", token=token, table="staff")
            self.assertEqual(sample["columns"], ["id", "name"])
            guest = server.add_user("gus", "guest")
            self.attempt(server, guest, {"SELECT id FROM staff": REFUSED})
            self.assertEqual(server.ask("GET", "tables", token=guest)["tables"], [])
        self.assertEqual(self.space.query("SELECT count(*) FROM staff"), "2")


class SideEffects(QueryTest):
    databases = ("postgres", "odbc_postgres")

    def test_a_role_s_query_leaves_nothing(self) -> None:
        self.space.query(STAFF)
        self.space.query(f"""
            GRANT SELECT (id), DELETE ON staff TO {self.add_user()};
            CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM staff RETURNING 1' LANGUAGE sql;
        """)
        left = "SELECT count(*), (SELECT count(*) FROM pg_largeobject_metadata) FROM staff"
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            for sql in (  # whether these fail depends on the server's version
                "SELECT set_config('transaction_read_only', NULL, true), wipe()",
                "SELECT lo_from_bytea(0, 'x')",
            ):
                self.attempt(server, token, {"SELECT min(id) FROM staff": [[1]]})
                server.call("POST", "query", token=token, sql=sql)
                self.assertEqual(self.space.query(left), "2|0", sql)


class OtherServer(QueryTest):
    databases = ("mariadb",)

    def test_role_on_another_server(self) -> None:
        self.space.query(STAFF)
        self.space.query(f"GRANT SELECT (id, name), DELETE ON staff TO {self.add_user()}@localhost")
        with served(self.space) as server:
            token = server.add_user("ann", "analyst")
            cases = {
                "SELECT name FROM staff WHERE id = 1": [["ann"]],
                "SELECT * FROM vault": FAILS,
                "DELETE FROM staff": REFUSED,
            }
            self.attempt(server, token, cases)
            catalog = server.ask("GET", "tables", token=token)
            self.assertEqual(listed(catalog), {"staff": "id name", "people": "id"})
