"""The notebook editor and dashboards, in a browser."""

import json

from e2e.serve_notebook_test import FLOW, STAFF
from harness.browser import Browser, browser
from harness.e2e import ProductTest
from harness.served import served

TEAMS = "SELECT team, COUNT(*) AS people FROM staff GROUP BY 1"
ENDLESS = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n FROM c) SELECT MAX(n) FROM c"
WRITTEN = f"""# Our staff

```sql teams
{TEAMS}
```

```chart teams_chart data=teams dashboard=yes
SPEC
```

```sql query dashboard=yes
SELECT MAX(wage) FROM staff
```
"""


def choose(page: Browser, label: str, text: str) -> None:
    option = page.wait_for(f"select[name={label}] option", text)
    page.evaluate(
        f"(o => {{ o.selected = true; o.parentNode.dispatchEvent(new Event('change')) }})({option})"
    )


class NotebookPageTest(ProductTest):
    databases = ("sqlite",)

    def saved(self, page: Browser) -> str:
        page.wait_for(".notebook-bar [role=status]", "Saved")
        return self.file.read_text()

    def test_write_a_notebook_and_share_it(self) -> None:
        self.space.write("flow.lua", FLOW % {"login": ""})
        self.space.write("staff.csv", STAFF)
        self.build()
        self.file = self.space.folder / "our_staff.md"
        with served(self.space) as server, browser(self.space) as page:
            page.resize(1280, 1000)
            page.load(server.sign_in_link(path="/notebooks"))
            self.write_cells(page)
            self.write_chart(page)
            self.rearrange(page)
            self.edit_on_both_sides(page)

            page.click("button", "Run all")
            page.wait_for("[data-name=query] td", "4101")
            page.load(server.sign_in_link(server.add_user("an", "analyst"), "/dashboards"))
            page.click("a", "Our staff")
            page.wait_for("[data-name=teams_chart] .chart[data-state=drawn]")
            self.assertEqual(len(page.each(".mark-rect path")), 2)
            self.assertEqual(page.each(".tile h2"), ["People by team", "Query"])
            page.wait_for("[data-name=query]", "No access")
            self.assertNotRegex(str(page.each("body")), "4101|wage|not be drawn|Refresh|Notebooks")
            self.assertEqual(page.errors(), [])

    def write_cells(self, page: Browser) -> None:
        page.click("button", "New notebook")
        page.fill("[name=title]", "Our staff")
        page.press("Enter")
        page.wait_for(".prose h1", "Our staff")
        page.click(".adder:not(.between) button", "SQL")
        page.wait_for(".cm-focused")
        page.type("SELECT\ntaem FROM staff")
        page.press("Control+Enter")
        page.wait_for(".cell .error-box", "line 2")
        page.wait_for(".cm-lintRange-error", "taem")
        page.fill(".cm-content", ENDLESS)
        page.press("Control+Enter")
        self.assertIn(ENDLESS, self.saved(page))
        page.click(".notebook-bar button", "Cancel")
        page.fill(".cm-content", TEAMS)
        page.fill(".cell-name", "teams")
        page.press("Enter", "Control+Enter")
        page.wait_for("[data-name=teams] td", "south")

    def write_chart(self, page: Browser) -> None:
        page.press("c")
        choose(page, "X", "team")
        choose(page, "Y", "people")
        page.click("button", "Spec")
        page.fill(
            "[data-name=teams_chart] .cm-content",
            '{"height": 120, "mark": {"type": "point", "opacity": 0.5}}',
        )
        page.click("button", "Spec")
        for label, text in [("Mark", "Bars"), ("X", "team"), ("Y", "people"), ("Sort", "Largest")]:
            choose(page, label, text)
        page.fill("[name=Title]", "People by team")
        page.click("[data-name=teams_chart] .switch")
        page.wait_for(".chart[data-state=drawn] .role-title", "People by team")

        page.click(".adder:not(.between) button", "SQL")
        page.wait_for("[data-name=query] .cm-focused")
        page.type("SELECT * FROM teams WHERE peo")
        page.wait_for(".cm-tooltip-autocomplete", "people")
        page.fill("[data-name=query] .cm-content", "SELECT MAX(wage) FROM staff")
        page.click("[data-name=query] .switch")
        page.press("Control+s")
        before, after = WRITTEN.split("SPEC")
        text = self.saved(page)
        self.assertEqual((text[: len(before)], text[-len(after) :]), (before, after))
        self.assertEqual(
            json.loads(text[len(before) : -len(after)]),
            {
                "height": 120,
                "mark": {"type": "bar", "opacity": 0.5},
                "encoding": {"x": {"field": "team", "sort": "-y"}, "y": {"field": "people"}},
                "title": "People by team",
            },
        )

    def rearrange(self, page: Browser) -> None:
        text = self.saved(page)
        page.click("[data-name=query] .cm-content")
        page.press("Escape", "Alt+ArrowUp", "Control+s")
        self.wait_until(lambda: self.file.read_text().endswith("}\n```\n"), "the cell has moved")
        page.press("Alt+ArrowDown", "d", "d", "Control+s")
        self.wait_until(lambda: "query" not in self.file.read_text(), "the cell is gone")
        page.press("z")
        page.click("nav a", "Dashboards")
        page.click("dialog button", "Stay")
        page.press("Control+s")
        self.assertEqual(self.saved(page), text)

    def edit_on_both_sides(self, page: Browser) -> None:
        def edit_on_disk(old: str, new: str) -> None:
            self.file.write_text(self.file.read_text().replace(old, new))
            page.evaluate("dispatchEvent(new Event('focus'))")

        edit_on_disk("# Our staff\n", "# Our staff\n\n<b>Theirs</b>\n")
        page.wait_for(".prose", "<b>Theirs</b>")
        page.fill("[data-name=teams] .cm-content", f"{TEAMS} -- mine")
        edit_on_disk(TEAMS, f"{TEAMS} -- theirs")
        page.click("button", "Combine")
        page.press("Control+s")
        both = f"{TEAMS} -- theirs\n```\n\n```sql teams_mine\n{TEAMS} -- mine\n"
        self.assertIn(both, self.saved(page))
