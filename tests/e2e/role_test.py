"""Who may see a snapshot. Most tests put one cell for each way to leak into a single notebook."""

import os
import re
import uuid
from collections.abc import Mapping
from urllib.parse import urlsplit

from harness.e2e import ProductTest

PASSWORD = "pw-4f1c9e"
PEOPLE = "id,name,wage\n1,ann,10\n2,bob,20\n"


class RoleTest(ProductTest):
    def write_cells(self, cells: Mapping[str, str]) -> None:
        fences = (f"```sql {name}\n{sql}\n```\n" for name, sql in cells.items())
        self.space.write("n.md", "".join(fences))

    def run_cells(self, cells: Mapping[str, str]) -> str:
        self.write_cells(cells)
        return self.roux("notebook", "run", "n.md").stderr

    def seen(self, cell: str) -> str:
        """The rows that the analyst gets, on one line; or the whole refusal."""
        result = self.space.run(
            self.command("notebook", "show", "n.md", cell, "--as", "analyst", "--format", "csv")
        )
        self.assertNotIn(PASSWORD, result.stderr)
        if result.returncode == 0:
            return " ".join(result.stdout.splitlines()[1:])
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        return f"refused: {result.stderr}"

    def expect(self, cell: str, expected: str) -> None:
        """The rows or, after an exclamation mark, a part of the refusal."""
        with self.subTest(cell):
            if expected.startswith("!"):
                self.assertRegex(self.seen(cell), f"(?s)^refused: .*{re.escape(expected[1:])}")
            else:
                self.assertEqual(self.seen(cell), expected)

    def check(self, cases: Mapping[str, tuple[str, str]]) -> None:
        self.run_cells({name: sql for name, (sql, _) in cases.items()})
        for name, (_, expected) in cases.items():
            self.expect(name, expected)

    def declare(self, role: str, flow: str = "") -> None:
        self.space.write("people.csv", PEOPLE)
        self.space.write(
            "flow.lua", f'dataset "people" {{ file = "people.csv" }}\n{flow}\nrole "analyst" {role}'
        )

    def add_user(self) -> str:
        """Makes a user of the server for this test, whose login is then in ANALYST_URL."""
        user, url = f"analyst_{uuid.uuid4().hex[:8]}", self.space.url
        if self.space.database == "mariadb":
            self.space.query(f"CREATE USER {user}@localhost IDENTIFIED BY '{PASSWORD}'")
            self.addCleanup(self.space.query, f"DROP USER {user}@localhost")
        else:
            self.space.query(f"CREATE USER {user} PASSWORD '{PASSWORD}'")
            self.addCleanup(self.space.query, f"DROP OWNED BY {user} CASCADE; DROP USER {user}")
        if url.startswith("odbc:"):
            login = re.sub("UID=[^;]*(;PWD=[^;]*)?", f"UID={user};PWD={PASSWORD}", url)
        else:
            host = urlsplit(url).netloc.rpartition("@")[2]
            login = urlsplit(url)._replace(netloc=f"{user}:{PASSWORD}@{host}").geturl()
        self.space.env["ANALYST_URL"] = login
        self.declare('{ read = { people = { "id" } }, logins = { default = env "ANALYST_URL" } }')
        return user

    def assert_no_password_is_saved(self) -> None:
        for folder, _, names in os.walk(self.space.folder / ".roux"):
            for name in names:
                content = (self.space.folder / folder / name).read_bytes()
                self.assertNotIn(PASSWORD.encode(), content)


class ReadList(RoleTest):
    databases = ("sqlite", "odbc_sqlite")

    def test_secret_variables(self) -> None:
        self.space.env["API_KEY"] = "opensesame"
        variables = 'variables { region = "north", key = env "API_KEY" }'
        self.declare("{}", variables)
        self.space.query("CREATE TABLE any (a int)")
        cells = {
            "sql plain": "SELECT :region AS a",
            "sql keyed": "SELECT :key AS a",
            "sql built_on": "SELECT upper(a) AS a FROM keyed",
            "lua plain_lua": "return roux.frame{columns={'a'}, rows={{roux.vars.region}}}",
            "lua keyed_lua": "return roux.vars.key:reverse()",
            "lua passed_on": "return keyed_lua",
            "lua listed": "for _, value in pairs(roux.vars) do print(value) end",
        }
        self.space.write("n.md", "".join(f"```{h}\n{text}\n```\n" for h, text in cells.items()))
        self.roux("notebook", "run", "n.md")
        self.expect("keyed", "opensesame")
        self.declare("{}", variables + ' role "writer" { can = { "edit" } }')
        self.roux("notebook", "run", "n.md")
        self.declare("{}")  # what was a secret stays one
        for name in (head.split()[1] for head in cells):
            self.expect(name, "north" if "plain" in name else '!may not read variable "key"')

    def test_columns(self) -> None:
        self.space.query("""
            CREATE TABLE staff (id INTEGER PRIMARY KEY, "Name" text, wage int, twice AS (wage * 2));
            CREATE INDEX by_wage ON staff (wage, "Name");
            INSERT INTO staff VALUES (1, 'ann', 10), (2, 'bob', 20);
            CREATE TABLE keyed (wage INTEGER PRIMARY KEY, name text);
            CREATE TABLE packed (name text, wage int PRIMARY KEY) WITHOUT ROWID;
            CREATE TABLE doubled (wage int, twice AS (wage * 2));
            INSERT INTO keyed VALUES (10, 'ann'); INSERT INTO packed VALUES ('ann', 10);
            INSERT INTO doubled VALUES (10);
        """)
        self.declare("""{ read = { STAFF = { "ID", "name" }, keyed = { "name" }, packed = "name",
                                   doubled = { "twice" } } }""")
        wage = '!column "wage" of'
        guess = "(SELECT 10 AS wage)"
        self.check(
            {
                "granted": ("SELECT id, NAME FROM Main.Staff ORDER BY id", "1,ann 2,bob"),
                "counted": ("SELECT count(*) FROM staff", "2"),
                "star": ("SELECT * FROM staff", '!may not read column "'),
                "filtered": ("SELECT id FROM staff WHERE wage > 10", wage),
                "ordered": ("SELECT id FROM staff ORDER BY wage", wage),
                "upstream": ("SELECT count(*) FROM filtered", wage),
                "joined": (f"SELECT name FROM staff JOIN {guess} USING (wage)", wage),
                "naturally": (f"SELECT name FROM {guess} NATURAL JOIN staff", wage),
                "outer_join": (f"SELECT 1 FROM staff RIGHT JOIN {guess} USING (wage)", wage),
                "by_key": (f"SELECT name FROM keyed JOIN {guess} USING (wage)", wage),
                "row_id": ("SELECT _rowid_ AS n FROM keyed", wage),
                "own_row_id": ("SELECT max(rowid) FROM staff", "2"),
                "bare_row_id": ("SELECT rowid AS n FROM doubled", "!only some columns"),
                "no_row_id": (f"SELECT name FROM packed JOIN {guess} USING (wage)", wage),
                "beside_key": ("SELECT name FROM packed", "ann"),
                "generated": ("SELECT twice FROM staff", '!column "twice"'),
                "granted_generated": ("SELECT twice FROM doubled", "20"),
            }
        )

    def test_tables(self) -> None:
        self.space.query("""
            CREATE TABLE secret (id int, wage int); INSERT INTO secret VALUES (1, 10);
            CREATE TABLE plain (id int); INSERT INTO plain VALUES (1);
            CREATE TABLE raw_orders (id int); INSERT INTO raw_orders VALUES (7);
            CREATE TABLE orders (id int);
            CREATE VIEW ids AS SELECT id FROM secret;
            CREATE VIEW hidden AS SELECT id FROM plain;
        """)
        self.declare(
            '{ read = { "plain", "ids", "orders", "total", people = { "id" } } }',
            """dataset "orders" { table = "raw_orders" }
               recipe.sql "total" { query = "SELECT wage AS n FROM secret", write = "view" }""",
        )
        self.build()
        secret = '!may not read "secret"'
        self.check(
            {
                "counted": ("SELECT count(*) FROM secret", secret),
                "joined": ("SELECT plain.id FROM plain JOIN secret USING (id)", secret),
                "tested": ("SELECT 1 WHERE EXISTS (SELECT 1 FROM secret)", secret),
                "as_string": ("SELECT wage FROM 'secret'", secret),
                "viewed": ("SELECT * FROM ids", "1"),
                "view_dataset": ("SELECT * FROM total", "10"),
                "other_view": ("SELECT * FROM hidden", '!may not read "hidden"'),
                "as_view": ("WITH ids AS (SELECT wage FROM secret) SELECT * FROM ids", secret),
                "as_table": ("WITH plain AS (SELECT id FROM secret) SELECT * FROM plain", secret),
                "as_secret": ("WITH secret AS (SELECT 1) SELECT count(*) FROM secret", "1"),
                "renamed": ("SELECT * FROM orders", "7"),
                "namesake": ("SELECT * FROM main.orders", '!may not read "default.orders"'),
                "catalog": ("SELECT name FROM sqlite_schema", '!"sqlite_schema" is not a table'),
                "pragmas": ("SELECT name FROM pragma_table_info('secret')", "!pragma_table_info"),
                "pages": ("SELECT count(*) FROM dbstat('main')", "!dbstat"),
                "ledger": ("SELECT name FROM _roux_ledger", '!may not read "_roux_ledger"'),
                "with_file": ("SELECT id FROM plain NATURAL JOIN people", "1"),
                "file_column": ("SELECT name FROM plain NATURAL JOIN people", '!column "name"'),
                "unnested": ("SELECT value FROM plain, json_each('[5]')", "5"),
            }
        )

    def test_the_list_and_the_database_as_they_are_now(self) -> None:
        self.space.query("""
            CREATE TABLE a (id int, wage int); INSERT INTO a VALUES (1, 10);
            CREATE TABLE b (id int); INSERT INTO b VALUES (2);
            CREATE VIEW inner_view AS SELECT wage AS n FROM a;
            CREATE VIEW v AS SELECT n FROM inner_view;
        """)
        self.declare("{}", 'dataset "orders" { table = "a" }')
        self.run_cells(
            {
                "of_orders": "SELECT id FROM orders",
                "of_a": "SELECT * FROM a",
                "of_b": "SELECT * FROM b",
                "of_v": "SELECT n FROM v",
                "of_file": "SELECT id FROM people",
            }
        )
        self.expect("of_b", '!may not read "b"')
        role = '{ read = { "orders", "v", "people", a = { "id" }, b = { "id" } } }'
        self.declare(role, 'dataset "orders" { table = "a" }')
        for cell, rows in ("of_orders", "1"), ("of_b", "2"), ("of_v", "10"), ("of_file", "1 2"):
            self.expect(cell, rows)

        self.space.query("""
            ALTER TABLE b ADD wage int; CREATE TABLE c (id int);
            DROP VIEW inner_view; CREATE VIEW inner_view AS SELECT id AS n FROM a;
            ALTER TABLE a DROP wage;
        """)
        role = '{ read = { "orders", "v", "people", b = { "id" } } }'
        self.space.write(
            "flow.lua",
            f"""dataset "people" {{ file = "others.csv" }} dataset "orders" {{ table = "c" }}
                role "analyst" {role}""",
        )
        self.expect("of_orders", '!may not read "a"')
        self.expect("of_b", '!column "wage" of "b"')
        self.expect("of_v", "!lead to other tables, views or rules")
        self.expect("of_file", '!dataset "people" has been declared anew')
        self.declare('{ read = { "b" } }', 'dataset "b" { table = env "UNSET" }')
        self.expect("of_b", '!may not read "default.b"')
        self.declare('{ read = { a = { "id" } } }')
        self.expect("of_a", '!column "wage" of "a"')

    def test_a_plain_name_is_of_one_connection(self) -> None:
        self.space.query("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
        flow = f'connection "shop" {{ url = "{self.space.url.replace("warehouse", "shop")}" }}'
        self.declare('{ read = { "t" } }', flow)
        self.roux("sql", "-c", "shop", "CREATE TABLE t AS SELECT 2 AS n")
        self.run_cells(
            {
                "here": "SELECT n FROM t",
                "there connection=shop": "SELECT n FROM t",
                "brought connection=shop": "SELECT here.n + t.n FROM here, t",
            }
        )
        self.expect("here", "1")
        self.expect("there", '!may not read "shop.t"')
        self.declare('{ read = { "shop.t" } }', flow)
        self.expect("here", '!may not read "t"')
        self.expect("there", "2")
        self.expect("brought", '!may not read "t"')
        self.declare('{ read = { "t", "shop.t" } }', flow)
        self.expect("brought", "3")


class Files(RoleTest):
    databases = ("sqlite", "postgres", "mariadb")

    def test_the_list_alone_decides(self) -> None:
        self.declare(
            '{ read = { people = { "id", "name" } } }', 'dataset "all" { file = "people.csv" }'
        )
        guess = "(SELECT 10 AS wage) g"
        cases = {
            "granted": ("SELECT p.name, id * 2 AS n FROM people p ORDER BY id", "ann,2 bob,4"),
            "onward": ("SELECT * FROM granted WHERE n = 2", "ann,2"),
            "counted": ("SELECT count(*) AS n FROM people", "2"),
            "constant": ("SELECT 1 AS n", "1"),
            "other": ('SELECT id FROM "all"', '!may not read "all"'),
            "filtered": ("SELECT id FROM people WHERE WAGE > 10", '!column "wage" of "people"'),
            "joined": (f"SELECT id FROM people JOIN {guess} USING (wage)", '!column "wage"'),
            "naturally": (f"SELECT id FROM people NATURAL JOIN {guess}", '!of "people"'),
            "star": ("SELECT * FROM people", '!of "people"'),
            "own_star": ("SELECT p.* FROM people p", '!of "people"'),
        }
        whole, login = '!only some columns of "people"', "!has no login"
        if self.space.database == "postgres":
            cases |= {
                "as_row": ("SELECT p::text FROM people p", whole),
                "as_call": ("SELECT people.to_json::text FROM people", whole),
                "renamed": ("SELECT c FROM people p (a, b, c)", whole),
                "as_join": ("SELECT j::text FROM (people CROSS JOIN (SELECT) e) j", whole),
                "as_table": ("TABLE people", whole),
                "escaped": (r'SELECT U&"w\0061ge" AS n FROM people', whole),
                "as_user": ("SELECT current_user::text AS who FROM people", login),
            }
        if self.space.database == "mariadb":
            self.space.query("CREATE TABLE secret (n int)")
            cases |= {
                "in_comment": ("SELECT id /*! , wage */ FROM people", whole),
                "as_user": ("SELECT user() AS who FROM people", login),
                "straight": ("SELECT n FROM people p STRAIGHT_JOIN secret", login),
            }
        self.check(cases)


class InABuild(RoleTest):
    def test_a_build_saves_what_each_role_may_see(self) -> None:
        self.space.query("CREATE TABLE t (id int, wage int); INSERT INTO t VALUES (1, 10), (2, 20)")
        rows = "1 2"
        if self.space.database == "postgres":
            rows = "2"
            self.space.query(f"""
                GRANT SELECT (id) ON t TO {self.add_user()};
                ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id = 2);
            """)
        self.declare(
            '{ read = { t = { "id" } }, logins = { default = env "ANALYST_URL" } }',
            'recipe.notebook "report" { notebook = "n.md", outputs = { "ids" } }',
        )
        self.write_cells({"ids": "SELECT id FROM t ORDER BY id", "wages": "SELECT wage FROM t"})
        self.build()
        self.assertEqual(self.space.query("SELECT count(*) FROM ids"), "2")
        self.expect("ids", rows)
        self.expect("wages", '!no access to cell "wages"')


class Trino(RoleTest):
    databases = ()
    also_on_trino = ("test_a_role_runs_as_its_own_user",)

    def test_a_role_runs_as_its_own_user(self) -> None:
        self.space.env["ANALYST_URL"] = re.sub("//[^@]*@", "//analyst@", self.space.url)
        self.declare('{ logins = { default = env "ANALYST_URL" } }')
        self.check({"who": ("SELECT current_user AS who", "analyst")})


class Postgres(RoleTest):
    databases = ("postgres", "odbc_postgres")

    def test_grants_take_effect_at_once(self) -> None:
        user = self.add_user()
        self.space.query("""
            CREATE TABLE t (id int, wage int); INSERT INTO t VALUES (1, 10);
            CREATE VIEW v AS SELECT upper(to_char(id, 'FM9')) AS n FROM t;
        """)
        self.run_cells(
            {
                "ids": "SELECT id FROM t",
                "whole": "SELECT * FROM t",
                "viewed": "SELECT n FROM v",
                "mixed": "SELECT id FROM t JOIN people USING (id)",
                "named": "SELECT name FROM t JOIN people USING (id)",
            }
        )
        self.expect("ids", "!permission denied for table t")
        # Rows that differ now show that the owner's were shared, and the query not run again.
        self.space.query(f"GRANT SELECT (id) ON t TO {user}; GRANT SELECT ON v TO {user}")
        self.space.query("UPDATE t SET id = 2")
        for cell in "ids", "viewed", "mixed":
            self.expect(cell, "1")
        self.expect("whole", "!permission denied")
        self.expect("named", '!column "name" of "people"')
        self.space.query("ALTER TABLE t DROP wage; CREATE OR REPLACE VIEW v AS SELECT 'x' AS n")
        self.expect("whole", '!has lost column "wage"')
        self.expect("viewed", "!lead to other tables, views or rules")
        self.space.query(f"REVOKE ALL ON t FROM {user}")
        self.expect("ids", "!permission denied for table t")
        self.assert_no_password_is_saved()

    def test_a_materialized_view_that_is_defined_anew_is_another(self) -> None:
        make = (
            "CREATE MATERIALIZED VIEW m AS SELECT {} AS wage; GRANT SELECT ON m TO "
            + self.add_user()
        )
        self.space.query(make.format("10"))
        self.check({"wages": ("SELECT * FROM m", "10")})
        self.space.query(f"DROP MATERIALIZED VIEW m; {make.format('0')}")
        self.expect("wages", "!lead to other tables, views or rules")

    def test_a_build_and_an_export_make_up_for_a_login_that_failed(self) -> None:
        user = self.add_user()
        self.declare(
            '{ logins = { default = env "ANALYST_URL" } }',
            'recipe.notebook "n" { notebook = "n.md" }',
        )
        self.write_cells({"me": "SELECT current_user AS me"})
        self.space.query(f"ALTER USER {user} NOLOGIN")
        self.build()
        self.space.query(f"ALTER USER {user} LOGIN")
        page = self.roux("notebook", "export", "n.md", "-o", "-", "--as", "analyst").stdout
        self.assertIn(user, page)
        self.assertEqual([self.build()["n"]["status"] for _ in range(2)], ["built", "fresh"])

    def test_a_rebuilt_table_is_the_same_table(self) -> None:
        user = self.add_user()
        self.declare(
            '{ logins = { default = env "ANALYST_URL" } }',
            """connection "default" { url = env "WAREHOUSE_URL", schema = "mart" }
               recipe.sql "made" { query = "SELECT 1 AS n" }""",
        )
        self.build()
        self.space.query(f"""
            GRANT USAGE ON SCHEMA mart TO {user}; GRANT SELECT ON mart.made TO {user};
            CREATE TABLE mart.plain AS SELECT 2 AS n; GRANT SELECT ON mart.plain TO {user};
        """)
        self.run_cells({"summed": "SELECT sum(made.n + plain.n) FROM made, plain"})
        self.build("--force")
        self.expect("summed", "3")

    def test_other_rows(self) -> None:
        user = self.add_user()
        self.space.query(f"""
            CREATE TABLE t (id int, who text); INSERT INTO t VALUES (1, '{user}'), (2, 'boss');
            CREATE TABLE secured AS TABLE t;
            CREATE TABLE parted (LIKE t) PARTITION BY LIST (id);
            CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted TABLE t;
            ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
            ALTER TABLE parted ENABLE ROW LEVEL SECURITY;
            CREATE POLICY own ON secured USING (who = current_user);
            CREATE POLICY own ON parted USING (who = current_user);
            CREATE VIEW invoked WITH (security_invoker) AS TABLE secured;
            CREATE VIEW mine AS SELECT id FROM t WHERE who = current_user;
            CREATE VIEW over_mine AS TABLE mine;
            CREATE FUNCTION total(int) RETURNS bigint LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT sum(id) FROM secured); END';
            CREATE FUNCTION folded() RETURNS text IMMUTABLE LANGUAGE plpgsql
                AS 'BEGIN RETURN current_user; END';
            CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = total);
            CREATE VIEW calling AS SELECT total(0);
            CREATE TABLE shadowed AS SELECT 'public' AS place;
            CREATE SCHEMA {user} AUTHORIZATION {user};
            CREATE TABLE {user}.shadowed AS SELECT 'own' AS place;
            CREATE TABLE secret AS SELECT 42 AS n; ANALYZE;
            GRANT SELECT ON ALL TABLES IN SCHEMA public, {user} TO {user};
            REVOKE ALL ON secret FROM {user};
            CREATE FUNCTION peek() RETURNS int LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT n FROM secret); END';
            ALTER USER {user} SET app.tenant = 'north';
        """)
        xml = "SELECT query_to_xml('TABLE secret', false, false, '')::text"
        self.check(
            {
                "policy": ("SELECT id FROM secured", "1"),
                "partitions": ("SELECT id FROM parted", "1"),
                "through_view": ("SELECT id FROM invoked", "1"),
                "with_file": ("SELECT id FROM secured JOIN people USING (id)", "1"),
                "user_view": ("SELECT id FROM over_mine", "1"),
                "user_word": ("SELECT session_user::text", user),
                "setting": ("SELECT current_setting('app.tenant', true)", "north"),
                "privilege": ("SELECT has_table_privilege('secret', 'SELECT')", "false"),
                "catalog": ("SELECT count(*) FROM pg_stats WHERE tablename = 'secret'", "0"),
                "called": ("SELECT total(0)", "1"),
                "as_column": ("SELECT n.total FROM unnest(ARRAY[0]) n", "1"),
                "as_operator": ("SELECT ### 0 AS n", "1"),
                "in_view": ("SELECT * FROM calling", "1"),
                "constant": ("SELECT folded()", user),
                "path": ("SELECT place FROM shadowed", "own"),
                "code_and_file": ("SELECT total(0) FROM people", '!only some columns of "people"'),
                "peeking": ("SELECT peek()", '!may call function "peek"'),
                "as_xml": (xml, '!may call function "query_to_xml"'),
            }
        )
        self.assert_no_password_is_saved()

    def test_a_snapshot_ends_with_its_rules(self) -> None:
        user = self.add_user()
        self.space.query(f"""
            CREATE TABLE t AS SELECT generate_series(1, 2) AS id; GRANT SELECT ON t TO {user};
            CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql
                AS 'BEGIN RETURN (SELECT sum(id) FROM t); END';
        """)
        cells = {"direct": "SELECT sum(id) FROM t", "called": "SELECT total()"}
        self.run_cells(cells)
        for change, rows in (
            ("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id = 2)", "2"),
            ("ALTER POLICY p ON t USING (id = 1)", "1"),
            (f"ALTER USER {user} BYPASSRLS", "3"),
            (f"GRANT pg_monitor TO {user}", "3"),
            (f"ALTER USER {user} SET app.tenant = 'south'", "3"),
        ):
            self.space.query(change)
            self.expect("direct", "!snapshot of its own" if rows == "2" else "!views or rules")
            self.expect("called", "!views or rules")
            self.run_cells(cells)
            for cell in cells:
                self.expect(cell, rows)
        self.space.query(f"ALTER USER {user} PASSWORD 'renewed'")
        self.space.env["ANALYST_URL"] = self.space.env["ANALYST_URL"].replace(PASSWORD, "renewed")
        self.expect("direct", "3")
        self.space.query("""CREATE OR REPLACE FUNCTION total() RETURNS bigint LANGUAGE plpgsql
                            AS 'BEGIN RETURN (SELECT 0 FROM t LIMIT 1); END'""")
        self.expect("called", "!lead to other tables, views or rules")
        self.run_cells(cells)
        self.space.query(f"REVOKE ALL ON t FROM {user}")
        self.expect("called", "!permission denied for table t")

    def test_logins(self) -> None:
        user = self.add_user()
        login = self.space.env["ANALYST_URL"]
        table = f"CREATE TABLE t AS SELECT {{}} AS n; GRANT ALL ON t TO {user}"
        self.space.query(table.format(1))
        self.space.query(
            "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM t RETURNING n' LANGUAGE sql"
        )
        self.space.query(
            "CREATE VIEW wiping AS SELECT CASE WHEN current_user ~ '^analyst' THEN wipe() END"
        )
        self.space.query(f"GRANT SELECT ON wiping TO {user}")
        cells = {"plain": "SELECT n FROM t", "writing": "SELECT * FROM wiping"}
        self.assertIn("read-only transaction", self.run_cells(cells))
        self.assertEqual(self.space.query("TABLE t"), "1")

        del self.space.env["ANALYST_URL"]
        self.expect("plain", "!ANALYST_URL is not set")
        server = self.context.servers[self.space.database]
        with server.database() as other:
            self.space.run(server.client(other), table.format(2)).check_returncode()
            name, other_name = (re.findall(r"roux_\w+", url)[-1] for url in (login, other))
            self.space.env["ANALYST_URL"] = login.replace(name, other_name)
            self.expect("plain", "!lead to other tables")
            self.run_cells(cells)
            self.expect("plain", "2")
        self.declare('{ read = { "t" } }')
        self.expect("plain", '!role "analyst" has no login')

    def test_foreign_tables_and_casts(self) -> None:
        user = self.add_user()
        self.space.query("""
            CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
            CREATE FOREIGN TABLE far (n int) SERVER files OPTIONS (filename '/dev/null');
            CREATE TABLE parent (n int); ALTER TABLE far INHERIT parent;
            CREATE EXTENSION citext; CREATE TABLE t AS SELECT 'A'::citext AS s;
        """)
        self.run_cells({"afar": "SELECT count(*) FROM parent", "pure": "SELECT s = 'a' FROM t"})
        self.space.query(f"GRANT SELECT ON parent, t TO {user}")
        self.expect("afar", '!each user may get other rows from "public.far"')
        self.expect("pure", "true")
        self.space.query("""
            CREATE FUNCTION who(date) RETURNS int AS 'SELECT length(current_user)' LANGUAGE sql;
            CREATE CAST (date AS int) WITH FUNCTION who(date);
        """)
        self.check({"casting": ("SELECT current_date::int AS n", str(len(user)))})


class OtherServers(RoleTest):
    databases = ("mariadb", "odbc_standard")

    def test_each_role_has_its_own_snapshot(self) -> None:
        user = self.add_user()
        is_mariadb = self.space.database == "mariadb"
        grantee, who = (f"{user}@localhost", "user()") if is_mariadb else (user, "current_user")
        self.space.query(f"""
            CREATE TABLE t (id int, wage int); INSERT INTO t VALUES (1, 10);
            CREATE VIEW mine AS SELECT id + 1 AS id FROM t WHERE {who} LIKE 'analyst%';
            GRANT SELECT (id) ON t TO {grantee}; GRANT SELECT ON mine TO {grantee};
        """)
        if is_mariadb:
            self.check({"bare": ("SELECT id FROM t", "1")})
            self.space.query(f"GRANT CREATE TEMPORARY TABLES ON * TO {grantee}")
        self.check(
            {
                "ids": ("SELECT id FROM t", "1"),
                "wages": ("SELECT id FROM t WHERE wage > 0", "!denied"),
                "viewed": ("SELECT id FROM mine", "2"),
                "with_file": ("SELECT id FROM mine JOIN people USING (id)", "2"),
            }
        )
        self.space.query(f"REVOKE SELECT (id) ON t FROM {grantee}")
        self.expect("ids", "!denied")
        self.assert_no_password_is_saved()
