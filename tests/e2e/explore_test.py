"""The explorer: its routes, which hold a role to its rights, and its screen, in Chromium."""

import json
import time
from typing import Any

from harness.browser import Browser, browser
from harness.case import ROOT
from harness.e2e import ProductTest
from harness.served import Served, served

FLOW = """
connection "live" { url = "events:store" }
dataset "hits" { connection = "live", table = "raw_hits" }
role "oncall" { read = { hits = { "time", "status", "host", "hosts" } } }
role "timeless" { read = { hits = { "status" } } }
role "outsider" { read = {} }
"""
HIDDEN = ("customer", "acme", "vault", "host_owner")
HOSTILE = "<img src=x onerror=document.title=1>"
ODD_FIELD = 'a.b "c"'
# Each is in one event more than the next, so that the order of their groups is known.
ODD_VALUES = [
    500,
    "500",
    "it's",
    None,
    "NULL",
    ["x", "y'"],
    HOSTILE,
    "<DATEID>\n```",
    0.1,
    "",
    False,
]
ODD_TOKENS = ["500", "'500'", "it's", "NULL", "'NULL'", '["x","y\'"]', HOSTILE, "<DATEID>\n```"]
ODD_TOKENS += ["0.1", "''", "false"]
ANSWER = ".explore-answer[aria-busy=false]"
OUTLIERS = ".explore-outliers[aria-busy=false]"


class ExploreTest(ProductTest):
    databases = ("sqlite",)

    def ingest(self, table: str, events: list[dict[str, Any]]) -> None:
        self.space.write("events.jsonl", "".join(json.dumps(event) + "\n" for event in events))
        self.roux("events", "ingest", table, "events.jsonl")

    def make_torn_table(self, store: str) -> None:
        """Four fifths of its events are in a block that is gone."""
        self.ingest("torn", [{"n": i % 2} for i in range(40_000)])
        next((self.space.folder / store / "torn").glob("*.block")).unlink()
        self.ingest("torn", [{"n": i % 2} for i in range(10_000)])


class Routes(ExploreTest):
    def setUp(self) -> None:
        super().setUp()
        self.space.write("flow.lua", FLOW)
        bad = {"status": 500, "host": "b", "customer": "acme", "host_owner": 7, "tags": ["x", "y"]}
        good = {"status": 200, "host": "a", "customer": "other", "host_owner": "-", "tags": ["x"]}
        self.ingest(
            "hits", [{"time": 1768435200 + i, **(good if i % 4 else bad)} for i in range(400)]
        )
        self.ingest("vault", [{"time": 1768435200, "combination": 1}])

    def rank(self, server: Served, status: int = 200, **params: Any) -> Any:  # noqa: ANN401
        params = {"table": "hits", "where": "status >= 500"} | params
        return server.ask("POST", "explore/outliers", status=status, **params)

    def test_the_owner_gets_the_command_s_ranking(self) -> None:
        with served(self.space) as server:
            tables = server.ask("GET", "explore/tables")["tables"]
            self.assertEqual([table["name"] for table in tables], ["hits", "vault"])
            self.assertIn({"name": "host_owner", "types": ["integer", "text"]}, tables[0]["fields"])
            before = int(time.time() * 1000)
            self.assertLessEqual(before, server.ask("GET", "explore/clock")["now_ms"])

            found = self.rank(server)
            printed = self.roux("events", "outliers", "hits", "--where", "status >= 500", "--json")
            ranked = [list(row.values()) for row in json.loads(printed.stdout)]
            self.assertEqual([row[:6] for row in found["rows"]], ranked)
            self.assertEqual(
                {row[0]: row[6:] for row in found["rows"]},
                {
                    "host": ["=", "text"],
                    "customer": ["=", "text"],
                    "host_owner": ["=", "integer"],
                    "tags": ["has", "text"],
                },
            )
            self.assertEqual([found["stats"]["chosen"], found["stats"]["others"]], [100, 300])
            self.assertTrue(self.rank(server, limit=1)["has_more"])
            alone = self.rank(server, within="host = 'b'")
            self.assertEqual([alone["rows"], alone["stats"]["others"]], [[], 0])
            self.assertIn("status", self.rank(server, 400, where="statuz = 1")["error"]["hint"])
            self.rank(server, 404, table="nothing")
            self.rank(server, 400, connection="default")
            self.rank(server, 400, limit=-1)

            self.make_torn_table("store")
            partial = self.rank(server, table="torn", where="n = 1")
            self.assertAlmostEqual(partial["stats"]["coverage"], 0.2)
            self.assertRegex(partial["notices"][0], "damaged")

    def test_a_role_gets_only_its_own_fields(self) -> None:
        with served(self.space) as server:
            for role in ("timeless", "outsider"):
                listed = server.ask("GET", "explore/tables", token=server.add_user(role, role))
                self.assertEqual(listed, {"stores": [], "tables": []})
            token = server.add_user("ann", "oncall")
            (table,) = server.ask("GET", "explore/tables", token=token)["tables"]
            self.assertEqual([each["name"] for each in table["fields"]], ["time", "status", "host"])
            found = self.rank(server, token=token, where="STATUS >= 500")
            self.assertEqual([row[:2] for row in found["rows"]], [["host", "b"]])
            figures = server.ask("POST", "query", token=token, sql="SELECT samples() FROM hits")
            self.assertEqual(figures["rows"], [[400]])

            conditions = {
                "hosts IS NULL": 400,
                '"hosts" IS NULL': 200,
                "customer = 'x'": 403,
                "CUSTOMER = 'x'": 403,
                "custome = 'x'": 403,
                "raw_hits.customer = 'x'": 403,
                "status = 500 AND length(upper(customer)) > 1": 403,
                "status IN (SELECT combination FROM vault)": 400,
                "status IN vault": 400,
                "true) UNION SELECT combination FROM vault --": 400,
            }
            attempts = [
                ({name: text}, status)
                for text, status in conditions.items()
                for name in ("where", "within")
            ]
            attempts += [({"table": name}, 403) for name in ("vault", "vaul", "../store/vault")]
            for params, status in attempts:
                with self.subTest(params):
                    said = json.dumps(self.rank(server, status, token=token, **params))
                    for word in (*HIDDEN, str(self.space.folder)):
                        if word not in json.dumps(params).lower():
                            self.assertNotIn(word, said)


def choose(tab: Browser, label: str, value: str) -> None:
    select = tab.wait_for(f"select[aria-label='{label}']")
    tab.wait_until(f"[...{select}.options].some(o => o.value == {json.dumps(value)})")
    change = "dispatchEvent(new Event('change'))"
    tab.evaluate(f"Object.assign({select}, {{value: {json.dumps(value)}}}).{change}")


def drag(tab: Browser, start: tuple[float, float], end: tuple[float, float]) -> None:
    """Between two points of the first chart, each as shares of its width and height."""
    box = tab.each(".plot-area", "e.getBoundingClientRect().toJSON()")[0]
    for kind, (x, y) in (("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)):
        place = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        tab.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)


def rows_of(tab: Browser, section: str) -> list[Any]:
    return tab.each(f"{section} tbody tr", "[...e.cells].map(cell => cell.textContent)")


class Screen(ExploreTest):
    def test_finding_the_incident(self) -> None:
        self.space.copy_in(ROOT / "datasets" / "requests")
        self.build("requests")
        n = len(ODD_VALUES)
        odd = [{ODD_FIELD: value} for i, value in enumerate(ODD_VALUES) for _ in range(n - i)]
        self.ingest("strange", odd)
        with served(self.space) as server, browser(self.space) as tab:
            tab.resize(1280, 900)
            tab.load(server.sign_in_link())
            tab.click("nav a", "Explore")
            self.find_the_build(tab)
            self.walk_the_views(tab)
            self.read_odd_values(tab, server)
            self.take_the_sql_along(tab)
            self.see_what_is_partial(tab, server)
            self.assertEqual(tab.errors(), [])

    def find_the_build(self, tab: Browser) -> None:
        choose(tab, "Time range", "1d")
        tab.wait_for(".explore-sql", "time >= now() - INTERVAL '1 day'")
        tab.click(f"{ANSWER} button", "Go to the latest events")
        tab.wait_for(ANSWER, "2026-01-15 00:00 to 2026-01-16 00:00 UTC, in buckets of 10 minutes")
        choose(tab, "Metric", "p99")
        choose(tab, "Metric of", "latency_ms")
        tab.wait_for(f"{ANSWER} h3", "p99(latency_ms)")
        tab.wait_for(".explore-trust", "Sampled")
        drag(tab, (14.05 / 24, 0.5), (14.6 / 24, 0.5))
        tab.wait_for(OUTLIERS, "2026-01-15 14:00 to 14:40 UTC")
        self.assertEqual(rows_of(tab, OUTLIERS)[0][:2], ["build", "2.4.1"])

        tab.click(f"{OUTLIERS} button", "Group")
        tab.wait_for(".explore-legend", "2.4.1")
        tab.click(f"{OUTLIERS} button", "Zoom in")
        tab.wait_for(ANSWER, "in buckets of 30 seconds")
        tab.click(".explore-legend button", "2.4.1")
        tab.wait_for(".explore-sql", "AND \"build\" = '2.4.1'")
        tab.evaluate("history.back()")
        tab.wait_for(".explore-legend", "2.4.0")

    def walk_the_views(self, tab: Browser) -> None:
        choose(tab, "Compare with", "previous")
        tab.wait_for(ANSWER, "Dashed: 40 minutes earlier")
        tab.click("[role=tab]", "Table")
        tab.wait_for(ANSWER, "2 groups")
        old, new = rows = rows_of(tab, ANSWER)
        self.assertRegex(old[3], r"^-\d")
        self.assertEqual([new[0], *new[2:4]], ["2.4.1", "0", "from 0"])
        tab.load(str(tab.evaluate("location.href")))
        tab.wait_for(ANSWER, "2 groups")
        self.assertEqual(rows_of(tab, ANSWER), rows)

        tab.click("[role=tab]", "Distribution")
        tab.wait_for(ANSWER, "count by latency_ms")
        tab.evaluate("document.querySelector('.plot svg').focus()")
        tab.press("End", *["Shift+ArrowLeft"] * 15, "Enter")
        tab.wait_for(OUTLIERS, "70 events in the region")

        tab.click("[role=tab]", "Heat map")
        tab.wait_for(ANSWER, "latency_ms over time")
        drag(tab, (0.001, 0.001), (0.999, 0.5))
        tab.wait_for(OUTLIERS, "70 events in the region")
        self.assertEqual(rows_of(tab, OUTLIERS)[0][:3], ["status", "503", "70"])
        tab.click(f"{OUTLIERS} button", "Filter")
        tab.click("[role=tab]", "Samples")
        tab.wait_for(ANSWER, "70 stored events")

        choose(tab, "Filter by", "host")
        tab.wait_for("datalist option")
        self.assertEqual(sorted(tab.each("datalist option", "e.value")), ["web-1", "web-2"])
        tab.fill("[aria-label=Value]", "web-2")
        tab.press("Enter")
        tab.wait_for(".explore-sql", "'web-2'")
        self.assertEqual({row[3] for row in rows_of(tab, ANSWER)}, {"web-2"})

    def read_odd_values(self, tab: Browser, server: Served) -> None:
        tab.load(f"{server.url}/explore?table=strange&refresh=1s&range=soon")
        tab.wait_for(".error-box", "range=soon")
        choose(tab, "Group by", ODD_FIELD)
        tab.wait_for(".explore-legend", "(the rest)")
        self.assertEqual(tab.each(".explore-legend button"), ODD_TOKENS[:8])
        tab.click("[role=tab]", "Table")
        tab.wait_for(ANSWER, "11 groups")
        self.ingest("strange", [{ODD_FIELD: False}] * 20)
        tab.wait_for(f"{ANSWER} tbody tr", "false21")
        choose(tab, "Refresh", "")
        groups = rows_of(tab, ".explore-answer")  # a last refresh may be under way
        self.assertEqual(sorted(token for token, _ in groups), sorted(ODD_TOKENS))
        self.assertEqual(tab.each("img"), [])
        for i, (token, count) in enumerate(groups):
            tab.click(f"{ANSWER} tbody tr:nth-child({i + 1}) button")
            tab.wait_until(f"document.querySelectorAll('{ANSWER} tbody td').length == 1")
            self.assertEqual(rows_of(tab, ANSWER), [[count]], token)
            tab.evaluate("history.back()")
            tab.wait_for(ANSWER, "11 groups")

    def take_the_sql_along(self, tab: Browser) -> None:
        tab.click(f"{ANSWER} button", "<DATEID>")
        tab.wait_for(".explore-sql", "DATEID")
        for notebook, cell in (("", "explored"), ("exploration.md", "explored_2")):
            choose(tab, "Notebook", notebook)
            tab.click("button", "Add to notebook")
            tab.wait_for(".cm-content", "now() - INTERVAL '1 hour'")
            self.roux("notebook", "run", "exploration.md")
            shown = self.roux("notebook", "show", "exploration.md", cell, "--format", "csv")
            self.assertEqual(shown.stdout.splitlines()[1], "4,4")
            tab.evaluate("history.back()")
        tab.click("a", "Open in Query")
        tab.click("button", "Run")
        tab.wait_for(".data-table", "stored_events")
        self.assertEqual(tab.each("tbody td"), ["4", "4"])

    def see_what_is_partial(self, tab: Browser, server: Served) -> None:
        self.make_torn_table("events")
        self.space.write(
            "torn.md", "```sql n connection=live dashboard=yes\nSELECT sum(n) FROM torn\n```\n"
        )
        self.roux("notebook", "run", "torn.md")
        tab.load(f"{server.url}/explore?table=torn")
        tab.wait_for(f"{ANSWER} .badge", "Partial: 20%")
        tab.wait_for(".explore-notice", "damaged")
        tab.click("a", "Open in Query")
        tab.click("button", "Run")
        tab.wait_for(".query-summary .badge", "Partial: 20%")
        for screen in ("notebooks", "dashboards"):
            tab.load(f"{server.url}/{screen}/torn.md")
            tab.wait_for(".badge", "partial: 20%")
