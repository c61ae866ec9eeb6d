"""Signing in to the web app, and its Query screen, in Chromium."""

from harness.browser import Browser, browser
from harness.e2e import ProductTest
from harness.served import served

HOSTILE = "<img src=x onerror=document.title=1>"
FLOW = """
dataset "notes" { file = "notes.csv", types = { price = "decimal(6,2)" } }
role "analyst" { read = { notes = { "id" } } }
"""
COUNTING = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT {} FROM c"
EDITOR = ".cm-content"


def run(tab: Browser, sql: str) -> None:
    tab.fill(EDITOR, sql)
    tab.press("Control+Enter")


class QueryScreen(ProductTest):
    databases = ("sqlite",)

    def test_signing_in_and_querying(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.space.write("notes.csv", f"id,price,{HOSTILE}\n9007199254740993,12.50,{HOSTILE}\n")
        with served(self.space) as server, browser(self.space) as tab:
            server.add_user("ann", "analyst", "a long enough password")
            tab.resize(1200)
            tab.load(server.sign_in_link(path="/query"))
            tab.wait_for(".tables-pane", "notes")
            self.assertEqual(tab.evaluate("location.href"), f"{server.url}/query")
            self.show_rows(tab)
            self.edit(tab)
            self.change_user(tab)
            self.assertEqual(tab.errors(), [])

    def show_rows(self, tab: Browser) -> None:
        run(tab, "SELECT *, NULL AS absent FROM notes")
        tab.wait_for(".data-table", "absent")
        self.assertEqual(tab.each("tbody td"), ["9007199254740993", "12.50", HOSTILE, "NULL"])
        self.assertEqual(tab.each("img"), [])

        folder = self.space.folder
        tab.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        tab.click("button", "CSV")
        self.wait_until((folder / "query.csv").exists, "the rows are saved")
        self.wait_until(
            lambda: "993,12.50," in (folder / "query.csv").read_text(), "they are whole"
        )

        run(tab, COUNTING.format("n"))
        tab.wait_for(".query-summary", "First 1,000 rows")
        scroll = "document.querySelector('.data-table').scrollBy(0, 1e6)"
        tab.wait_until(f"{scroll}, document.querySelectorAll('tbody tr').length == 1000")

        run(tab, COUNTING.format("count(*)"))
        tab.click("button", "Cancel")
        tab.wait_for(".empty", "Cancelled")

        run(tab, "SELECT 'é',\nprize FROM notes")
        tab.wait_for(".error-box", "line 2")
        self.assertEqual(tab.each(".cm-lintRange-error"), ["prize"])

    def edit(self, tab: Browser) -> None:
        tab.fill(EDITOR, "select :a,'<b>' from t where ds>'<DATEID-7>' and n=<DATEID-7> -- as  is")
        tab.click("button", "Format")
        tab.wait_for(".cm-line", "  and n = <DATEID-7> -- as  is")
        self.assertEqual(tab.each(".cm-line")[:3], ["select", "  :a,", "  '<b>'"])

        tab.fill(EDITOR, "SELECT 1 FROM notes WHERE pri")
        tab.press("Control+ ")
        tab.click(".cm-tooltip-autocomplete li", "price")
        tab.wait_for(EDITOR, "WHERE price")

        tab.press("Escape", "Tab", "?")
        tab.wait_for("dialog", "Keyboard shortcuts")
        tab.press("Escape")
        tab.wait_until("!document.querySelector('dialog')")

    def change_user(self, tab: Browser) -> None:
        tab.click("[aria-label='Sign out']")
        tab.fill("[name=name]", "ann")
        tab.fill("[name=password]", "a wrong password")
        tab.press("Enter")
        tab.wait_for(".error-box")
        tab.fill("[name=password]", "a long enough password")
        tab.press("Enter")
        tab.click(".table-row button", "notes")
        tab.wait_for(".table-column")
        self.assertEqual(tab.each(".table-column span"), ["id"])
        self.assertEqual(tab.each(".cm-placeholder"), ["SELECT …"])
        tab.click("[aria-label='Sample of notes']")
        tab.wait_for("dialog td", "9007199254740993")
