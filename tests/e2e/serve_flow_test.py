"""The API of the flow and its runs, and the journal that lets any build be watched."""

import json
import os
import uuid
from typing import Any
from urllib.parse import urlsplit

from harness.e2e import ProductTest
from harness.served import Served, served
from harness.workspace import finish

PEOPLE = "id,name,wage\n1,Ann,4100\n2,Bob,3900\n3,Bob,7777\n"
FLOW = """
dataset "people_file" { file = "people.csv" }
recipe.prepare "people" {
  input = "people_file",
  checks = { check.unique "id", check.range { "wage", max = 5000, severity = "warn" } },
}
recipe.lua "talker" { inputs = { "people" }, script = "talker.lua" }
recipe.sql "after" { query = "SELECT * FROM talker" }
recipe.sql "kept" { query = "SELECT 1 AS n", protected = true }
local some = { "id", "name" }
role "viewer" {
  read = { people = some, people_file = some },
  logins = { default = env("VIEWER_URL", "") },
}
role "builder" { can = { "build" } }
"""
WRITE = 'roux.dataset("talker"):write_with_schema(roux.dataset("people"):get_dataframe())'
TALKER = 'local roux = require "roux"\nprint("wage 7777")\n%s\n'


class FlowTest(ProductTest):
    def write_flow(self, ending: str = WRITE) -> None:
        self.space.write("people.csv", PEOPLE)
        self.space.write("flow.lua", FLOW)
        self.space.write("talker.lua", TALKER % ending)


def states(server: Served, **params: Any) -> dict[str, Any]:  # noqa: ANN401
    recipes = server.ask("GET", "flow/states", **params)["recipes"]
    return {recipe["name"]: (recipe["state"], recipe["reason"]) for recipe in recipes}


class Datasets(FlowTest):
    def give_viewer_a_login(self) -> None:
        user, url = f"viewer_{uuid.uuid4().hex[:8]}", urlsplit(self.space.url)
        self.space.query(
            f"CREATE USER {user} PASSWORD 'x'; GRANT SELECT (id, name) ON people TO {user}"
        )
        self.addCleanup(self.space.query, f"DROP OWNED BY {user}; DROP USER {user}")
        login = url._replace(netloc=f"{user}:x@{url.netloc.rpartition('@')[2]}")
        self.space.env["VIEWER_URL"] = login.geturl()

    def test_profiles_and_checks_obey_the_role(self) -> None:
        self.write_flow()
        self.build()
        if self.space.database == "postgres":
            self.give_viewer_a_login()
        with served(self.space) as server:
            viewer = server.add_user("vic", "viewer")
            for name in ("people", "people_file"):
                whole = json.loads(self.roux("schema", name, "--profile", "--json").stdout)
                route = f"datasets/{name}/profile"
                profile = {"columns": whole, "is_partial": False, "coverage": 1}
                self.assertEqual(server.ask("GET", route), profile)
                self.assertEqual(server.ask("GET", route, token=viewer)["columns"], whole[:2])
            server.ask("GET", "datasets/talker/profile", token=viewer, status=404)
            server.ask("GET", "datasets/nothing/profile", status=404)

            self.build()  # in which no check runs
            checks = server.ask("GET", "datasets/people/checks")
            self.assertEqual(checks["run"], 1)
            results = [(c["check"], c["status"], bool(c["message"])) for c in checks["checks"]]
            self.assertEqual(
                results, [("unique id", "passed", False), ("range wage", "warned", True)]
            )
            seen = server.ask("GET", "datasets/people/checks", token=viewer)["checks"]
            self.assertEqual(
                [(c["check"], c["message"]) for c in seen], [("unique id", None), ("range", None)]
            )

    def test_a_viewer_is_shown_no_folders(self) -> None:
        self.space.write("flow.lua", 'dataset "a" { file = "/srv/layoffs/a.csv" } role "viewer" {}')
        with served(self.space) as server:
            viewer = server.add_user("vic", "viewer")
            self.assertEqual(server.ask("GET", "flow")["datasets"][0]["file"], "/srv/layoffs/a.csv")
            self.assertEqual(
                server.ask("GET", "flow", token=viewer)["datasets"][0]["file"], "a.csv"
            )


class Recipes(FlowTest):
    databases = ("sqlite",)

    def test_states_follow_edits_and_builds(self) -> None:
        self.write_flow('error("wage " .. 7777)')
        with served(self.space) as server:
            self.assertEqual(
                server.ask("GET", "flow"), json.loads(self.roux("graph", "--json").stdout)
            )
            self.assertEqual(states(server)["people"], ("stale", "never built"))
            self.build(status=1)
            expected = {
                "people": ("fresh", None),
                "talker": ("failed", "wage 7777"),
                "after": ("stale", "never built"),
                "kept": ("protected", "never built"),
            }
            self.assertEqual(states(server), expected)
            self.build("people")
            self.assertEqual(states(server), expected)

            pulse = server.ask("GET", "flow/pulse")
            self.assertEqual(
                server.ask("GET", "flow/pulse"), pulse | {"last_run": 2, "running": []}
            )
            self.write_flow()
            self.assertNotEqual(server.ask("GET", "flow/pulse")["version"], pulse["version"])
            self.build()
            self.assertEqual(states(server)["talker"], ("fresh", None))
            last = server.ask("GET", "recipes/after")["last"]
            self.assertEqual((last["run"], last["sql"]), (3, "SELECT * FROM talker"))

    def test_only_builders_see_what_may_quote_data(self) -> None:
        self.space.env["MY_TOKEN"] = "hunter2"
        self.write_flow('error("wage 7777, hunter2")')
        self.build(status=1)
        with served(self.space) as server:
            viewer, builder = server.add_user("vic", "viewer"), server.add_user("bea", "builder")
            for route in ("runs/1", "flow/states"):
                told = json.dumps(server.ask("GET", route, token=builder))
                self.assertIn("wage 7777, ***", told)
                self.assertNotIn("hunter2", told)
                seen = json.dumps(server.ask("GET", route, token=viewer))
                self.assertIn('"failed"', seen)
                self.assertNotRegex(seen, r'wage|never built|"rows": \d|"people": \d')
            server.ask("GET", "recipes/talker", token=viewer, status=403)
            server.ask("POST", "runs/1/cancel", token=viewer, status=403)

    def test_a_source_is_only_the_recipe_s_own(self) -> None:
        own = {
            "a": 'recipe.sql "a" {\n  query = "SELECT \'})\' AS t", -- }\n}',
            "b": 'recipe.sql("b", { query = "SELECT \'" .. env "MY_TOKEN" .. "\' AS t" })',
            "c1": 'recipe.sql("c" .. i) { script = "c.sql" }',
            "book": 'recipe.notebook "book" { notebook = "book.md" }',
        }
        self.space.env["MY_TOKEN"] = "hunter2"
        self.space.write("c.sql", "SELECT 1 AS n")
        self.space.write("book.md", "```sql one\nSELECT 1 AS n\n```\n")
        self.space.write(
            "flow.lua",
            f"local before = 'private' {own['a']} {own['b']} local after = {{ 'private' }}\n"
            f"for i = 1, 2 do {own['c1']} end\n{own['book']}\n"
            "local sql = recipe.sql\nsql 'alias' { query = 'SELECT 1 AS n' }\n"
            'role "builder" { can = { "build" } }',
        )
        self.build("b")
        with served(self.space) as server:
            found = {name: server.ask("GET", f"recipes/{name}") for name in (*own, "alias")}
            texts = {name: recipe["declaration"]["text"] for name, recipe in found.items()}
            self.assertEqual(texts, own | {"alias": None})
            self.assertEqual(found["b"]["last"]["sql"], "SELECT '***' AS t")
            self.assertEqual(found["c1"]["script"], {"file": "c.sql", "text": "SELECT 1 AS n"})
            self.assertEqual(found["book"]["script"]["file"], "book.md")
            builder = server.add_user("bea", "builder")
            self.assertIsNone(server.ask("GET", "recipes/book", token=builder)["script"])


class Runs(FlowTest):
    databases = ("sqlite",)

    def test_a_build_from_the_command_line_is_watched_and_cancelled(self) -> None:
        self.write_flow("while true do end")
        with served(self.space) as server, self.start("build", "after") as build:
            self.wait_until(lambda: b"wage 7777" in server.call("GET", "runs/1").body, "it prints")
            self.assertEqual(states(server)["talker"][0], "running")
            self.assertEqual(server.ask("GET", "flow/pulse")["running"], [1])
            self.wait_until(lambda: b'"progress"' in server.call("GET", "runs/1").body, "it ticks")
            early = server.ask("GET", "runs/1")
            self.assertEqual(early["status"], "running")

            self.space.write("flow.lua", "broken(")
            server.ask("POST", "runs/1/cancel")
            finish(build)
            self.assertEqual(build.returncode, 1)
            late = server.ask("GET", "runs/1", **{"from": early["next"]})
            self.assertEqual(
                (late["status"], late["counts"]), ("cancelled", {"built": 1, "cancelled": 2})
            )
            self.assertEqual(
                early["events"] + late["events"], server.ask("GET", "runs/1")["events"]
            )
            self.assertIn("cancelled by owner", [event.get("text") for event in late["events"]])
            server.ask("POST", "runs/1/cancel", status=409)
            server.ask("POST", "runs/2/cancel", status=404)

    def test_a_journal_is_bounded_and_goes_with_its_run(self) -> None:
        self.space.env["MY_TOKEN"] = "hunter2"
        self.write_flow(f'print("hunter2") for _ = 1, 400 do print(("é"):rep(5000)) end {WRITE}')
        self.build()
        runs = self.space.folder / ".roux" / "runs"
        journal = (runs / "000001.jsonl").read_text()
        self.assertLess(len(journal.encode()), 1.1 * 2**20)
        self.assertEqual(journal.count("the log is full"), 1)
        self.assertNotIn("hunter2", journal)
        self.assertIn('"recipe":"after","status":"built"', journal)
        self.build()
        os.utime(runs / "000001.json", (0, 0))
        self.build()
        self.assertEqual({file.name for file in runs.iterdir()}, {"000002.json", "000003.json"})

        with served(self.space) as server:
            first = server.ask("GET", "runs", limit=1)
            rest = server.ask("GET", "runs", before=3)
            pages = [
                ([run["run"] for run in page["runs"]], page["has_more"]) for page in (first, rest)
            ]
            self.assertEqual(pages, [([3], True), ([2], False)])
            idle = server.ask("GET", "runs/2")
            self.assertEqual((idle["events"], len(idle["recipes"])), ([], 4))

    def test_schedules_tell_their_next_firings(self) -> None:
        self.space.write(
            "flow.lua",
            'recipe.sql "one" { query = "SELECT 1 AS n" }\n'
            'schedule "yearly" { cron = "30 2 1 1 *" }\nschedule "then" { after = "yearly" }',
        )
        self.roux("schedule", "run", "--once", "--now", "2030-01-01T02:30:00Z")
        with served(self.space, "--now", "2030-06-01T00:00:00Z") as server:
            yearly, then = server.ask("GET", "schedules")["schedules"]
        self.assertEqual(yearly["firings"], [f"{y}-01-01T02:30:00Z" for y in range(2031, 2036)])
        self.assertEqual((yearly["last_run"], then["firings"]), ({"run": 1, "status": "ok"}, []))
