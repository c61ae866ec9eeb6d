"""Alerts in a lasting scheduler, by URL, and through the API."""

import json
from typing import Any

from e2e.schedule_test import ENDLESS, SECRET, alert_server
from harness.browser import browser
from harness.e2e import PATIENCE_S, ProductTest
from harness.served import served

FLOW = """
connection "live" { url = "events:store" }
dataset "t" { connection = "live" }
role "guest" {}
alert "sum" {
  query = "SELECT host, sum(n) FROM t GROUP BY 1", above = 10, every = "1s",
  notify = { url = env "PAGER_URL", command = { "sh", "-c", "cat >>told", env "PAGER_URL" } },
}
"""


class AlertTest(ProductTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.space.write("told", "")
        self.add(11)

    def add(self, n: int) -> None:
        self.roux("events", "ingest", "t", stdin=json.dumps({"time": 1, "host": "a", "n": n}))

    def once(self, second: int, status: int = 0) -> str:
        now = f"2027-01-01T00:00:{second:02}Z"
        return self.roux("schedule", "run", "--once", "--now", now, status=status).stderr

    def told(self) -> list[Any]:
        lines = (self.space.folder / "told").read_text().splitlines(keepends=True)
        return [json.loads(line) for line in lines if line.endswith("\n")]

    def test_a_url_that_is_down_gets_its_messages_later_and_holds_up_no_command(self) -> None:
        with alert_server(503, 503, 200) as (self.space.env["PAGER_URL"], requests):
            log = self.once(0, status=1)
            self.add(-5)
            log += self.once(1, status=1)
            self.assertEqual([message["status"] for message in self.told()], ["firing", "cleared"])
            log += self.once(1) + self.once(2)
        firing, cleared = self.told()
        self.assertEqual([body for _, _, body in requests], [firing, firing, firing, cleared])
        self.assertIn("notify's URL: the server answered with status 503", log)
        kept = [file.read_text() for file in (self.space.folder / ".roux/schedules").iterdir()]
        self.assertNotIn(SECRET, "".join([log, *kept]))

    def test_two_schedulers_tell_once_beside_an_alert_that_never_ends(self) -> None:
        slow = f'alert "slow" {{ query = "{ENDLESS}", above = 0, timeout = "1h" }}'
        self.space.write("flow.lua", slow + FLOW)
        with (
            alert_server(200) as (self.space.env["PAGER_URL"], requests),
            self.start("schedule", "run") as first,
            self.start("schedule", "run") as second,
        ):
            self.wait_until(lambda: requests, "it fires")
            self.add(-5)
            self.wait_until(lambda: len(requests) > 1, "it clears")
            for scheduler in first, second:
                scheduler.terminate()
                self.assertEqual(scheduler.wait(PATIENCE_S), 0)
        self.assertEqual([body["status"] for _, _, body in requests], ["firing", "cleared"])
        self.assertEqual(self.told(), [body for _, _, body in requests])

    def test_the_server_checks_alerts_and_shows_values_only_to_builders(self) -> None:
        with alert_server(200) as (self.space.env["PAGER_URL"], told), served(self.space) as server:
            self.wait_until(lambda: told, "it fires")
            (whole,) = server.ask("GET", "alerts")["alerts"]
            (bare,) = server.ask("GET", "alerts", token=server.add_user("gus", "guest"))["alerts"]
            with browser(self.space) as page:
                page.load(server.sign_in_link(path="/schedules"))
                page.wait_for("[aria-label=Alerts] td", "host=a: 11")
                self.assertEqual(page.errors(), [])
        (group,) = whole["groups"]
        self.assertEqual(
            (whole["state"], group["key"], group["value"]), ("firing", {"host": "a"}, 11)
        )
        self.assertEqual((bare["state"], bare["groups"]), ("firing", []))
