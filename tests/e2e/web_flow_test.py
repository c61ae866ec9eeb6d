"""The Flow and Runs screens, in Chromium."""

from harness.browser import Browser, browser
from harness.case import ROOT
from harness.e2e import ProductTest
from harness.served import served

SELECTED = ".node[aria-selected=true] .name"
SLOW = """
dataset "slow_notes" { file = "notes.csv" }
recipe.lua "slow" { inputs = { "sfo_pivot" }, script = "slow.lua" }
"""


class FlowScreen(ProductTest):
    databases = ("sqlite",)

    def test_build_look_and_cancel(self) -> None:
        self.space.copy_in(ROOT / "datasets" / "sfo")
        with served(self.space) as server, browser(self.space) as page:
            page.resize(1280)
            page.load(server.sign_in_link(path="/flow"))
            self.build_all(page)
            self.look_at_the_pivot(page)
            self.edit_the_flow(page)
            self.cancel_a_slow_build(page)
            self.assertEqual(page.errors(), [])

    def build_all(self, page: Browser) -> None:
        page.wait_for(".state-filter", "5 stale")
        page.click("button", "Build all")
        page.wait_for(".run-bar", "5 built")
        page.wait_for(".state-filter", "5 fresh")
        page.click(".run-bar a", "Run 1")
        page.wait_for(".timeline", "sfo_pivot_builtin")
        self.assertEqual(len(page.each(".timeline .bar")), 5)
        page.click("nav a", "Flow")

    def look_at_the_pivot(self, page: Browser) -> None:
        page.click(".node", "sfo_pivot: fresh")
        page.wait_for(".details .data-table thead", "Operating Airline")
        rows = self.roux("show", "sfo_pivot", "--format", "csv").stdout.splitlines()
        first = page.each(".details tbody tr:first-child td")
        self.assertEqual(first[:3], rows[1].split(",")[:3])
        page.press("ArrowLeft")
        page.wait_for(SELECTED, "sfo_prepared")
        page.press("u")
        page.wait_until("document.querySelectorAll('.node').length === 2")
        page.click("[role=tab]", "Profile")
        page.wait_for(".profile .bars")
        page.click("[role=tab]", "Source")
        page.wait_for(".details .editor", 'recipe.prepare "sfo_prepared"')
        page.click("button", "upstream of sfo_prepared")

    def edit_the_flow(self, page: Browser) -> None:
        flow = (self.space.folder / "flow.lua").read_text()
        self.space.write("flow.lua", f"\n\n= 1\n{flow}")
        page.wait_for(".error-box", "flow.lua:3")
        self.space.write("slow.lua", 'print("<b>started</b>") while true do end')
        self.space.write("flow.lua", flow + SLOW)
        page.wait_for(".node", "slow: stale, never built")
        self.assertEqual(page.each(".error-box"), [])

    def cancel_a_slow_build(self, page: Browser) -> None:
        page.fill("input[type=search]", "slow")
        page.wait_for("[role=status]", "2 found")
        page.press("Enter")
        page.wait_for(SELECTED, "slow")
        self.assertEqual(page.each(SELECTED), ["slow"])
        page.click(".details button", "Build")
        page.wait_for(".node", "slow: running")
        page.click(".run-bar a", "Run 2")
        page.wait_for(".run-log", "<b>started</b>")
        page.click("button", "Cancel")
        page.wait_for("header [role=status]", "cancelled")
        page.click("nav a", "Runs")
        page.wait_for(".listing tr", "1 cancelled")
