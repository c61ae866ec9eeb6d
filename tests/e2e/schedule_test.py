"""The scheduler as a lasting process: signals, kills, edits, a second one, and alerts by URL."""

import json
import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from harness.e2e import PATIENCE_S, ProductTest

ENDLESS = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT max(i) n FROM c"
FLOW = f"""
dataset "feed" {{ file = "feed.csv" }}
recipe.sync "loaded" {{ input = "feed" }}
recipe.sql "endless" {{ query = "{ENDLESS}" }}
recipe.sql "wrong" {{ query = "SELECT * FROM nowhere" }}
for name, options in pairs(require "schedules") do
  options.on_failure = options.on_failure or {{ command = {{ "sh", "-c", "cat >>alerts.jsonl" }} }}
  schedule(name, options)
end
"""
STUCK = 'stuck = { cron = "@daily", build = "endless" }'
WATCH = 'watch = { on_change = "feed", poll = "100ms", build = "loaded" }'
SECRET = "token-that-is-secret"


def noon(day: int) -> tuple[str, str]:
    """Hours from any firing, so that no test depends on how long it takes."""
    return "--now", f"2027-01-{day:02}T12:00:00Z"


def child_of(scheduler: "subprocess.Popen[bytes]", argument: bytes) -> int | None:
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            parent = int((process / "stat").read_text().rpartition(")")[2].split()[1])
            if parent == scheduler.pid and argument in (process / "cmdline").read_bytes():
                return int(process.name)
    return None


def handles_sigterm(process: "subprocess.Popen[bytes]") -> bool:
    caught = Path(f"/proc/{process.pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return bool(int(caught, 16) >> (signal.SIGTERM - 1) & 1)


@contextmanager
def alert_server(*statuses: int) -> Iterator[tuple[str, list[tuple[str, str, Any]]]]:
    """Answers with each status in turn, and from then on with the last.

    Gives its URL, and the path, content type and body of each request.
    """
    requests: list[tuple[str, str, Any]] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Content-Type"], body))
            self.send_response(statuses[min(len(requests), len(statuses)) - 1])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(self.path.encode())

        def log_message(self, *_: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{SECRET}", requests
        finally:
            server.shutdown()


class ScheduleTest(ProductTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        self.replace("flow.lua", FLOW)
        self.replace("feed.csv", "n\n1\n")
        self.space.write("alerts.jsonl", "")

    def replace(self, name: str, text: str) -> None:
        """So that the scheduler never sees half of it."""
        self.space.write("new", text)
        (self.space.folder / "new").replace(self.space.folder / name)

    def declare(self, *schedules: str) -> None:
        self.replace("schedules.lua", f"return {{ {', '.join(schedules)} }}")

    def once(self, day: int, status: int = 0) -> "subprocess.CompletedProcess[str]":
        return self.roux(
            "schedule", "run", "--once", "--load-timeout=5m", *noon(day), status=status
        )

    @contextmanager
    def scheduler(self, *arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
        command = self.command("schedule", "run", "--load-timeout=5m", *arguments)
        with (
            (self.space.folder / "log").open("ab") as log,
            self.space.start(command, stderr=log.fileno()) as process,
        ):
            yield process

    @contextmanager
    def stuck_in_a_run(self) -> Iterator["subprocess.Popen[bytes]"]:
        self.declare(STUCK)
        self.once(1)
        with self.scheduler(*noon(2)) as process:
            self.wait_for_runs("running")
            yield process

    def stop(self, process: "subprocess.Popen[bytes]") -> None:
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_S), 0)

    def runs(self) -> list[Any]:
        return list(reversed(json.loads(self.roux("history", "--json").stdout)))

    def wait_for_runs(self, *statuses: str) -> None:
        self.wait_until(
            lambda: tuple(run["status"] for run in self.runs()) == statuses, f"runs are {statuses}"
        )

    def wait_for_log(self, text: str) -> None:
        log = self.space.folder / "log"
        self.wait_until(lambda: text in log.read_text(), f"the log says {text}")

    def assert_one_run_ended(self, status: str, cause: str) -> None:
        """And that a restart neither runs it again nor sends a second alert."""
        self.once(2)
        (run,) = self.runs()
        self.assertEqual(run["status"], status)
        self.assertIn(cause, run["error"])
        alerts = (self.space.folder / "alerts.jsonl").read_text().splitlines()
        self.assertEqual([json.loads(line) for line in alerts], [run | {"schedule": "stuck"}])

    def test_sigterm_cancels_the_run(self) -> None:
        with self.stuck_in_a_run() as process:
            self.stop(process)
        self.assert_one_run_ended("cancelled", "the scheduler was stopped")

    def test_a_crashed_build_is_a_failed_run(self) -> None:
        with self.stuck_in_a_run() as process:
            build = child_of(process, b"--trigger")
            assert build
            os.kill(build, signal.SIGKILL)
            self.wait_for_log("next at 2027-01-03")
            self.stop(process)
        self.assert_one_run_ended("failed", "killed by signal 9")

    def test_a_killed_scheduler_takes_its_build_along(self) -> None:
        with self.stuck_in_a_run() as process:
            process.kill()
            process.wait()
            self.wait_for_runs("interrupted")
        self.once(2, status=1)
        self.assert_one_run_ended("interrupted", "the scheduler was killed")

    def test_a_run_holds_up_its_own_schedule_and_no_other(self) -> None:
        with self.stuck_in_a_run() as process:
            self.assertIn("stuck: another scheduler is busy", self.once(3).stderr)
            self.assertEqual(len(self.runs()), 1)
            self.declare(STUCK, WATCH)
            self.wait_for_log("watch: waiting")
            self.replace("feed.csv", "n\n2\n")
            self.wait_until(lambda: len(self.runs()) == 2, "both run")
            self.assertEqual(self.runs()[0]["status"], "running")
            self.stop(process)

    def test_two_schedulers_share_the_runs(self) -> None:
        self.declare('daily = { cron = "@daily", catch_up = "all", build = "loaded" }')
        self.once(1)
        with self.scheduler(*noon(5)) as one, self.scheduler(*noon(5)) as other:
            self.wait_for_runs("ok", "ok", "ok", "ok")
            self.wait_until(lambda: handles_sigterm(one) and handles_sigterm(other), "both are up")
            self.stop(one)
            self.stop(other)
        self.assertEqual([run["started_at"][8:10] for run in self.runs()], ["02", "03", "04", "05"])

    def test_the_clock_runs_on_from_now(self) -> None:
        self.declare('daily = { cron = "@daily", build = "loaded" }')
        self.once(1)
        with self.scheduler("--now", "2027-01-01T23:59:59Z") as process:
            self.wait_for_runs("ok")
            self.stop(process)
        self.assertEqual(self.runs()[0]["started_at"], "2027-01-02T00:00:00Z")

    def test_it_follows_edits_through_a_broken_flow(self) -> None:
        self.declare()
        with self.scheduler(*noon(1)) as process:
            self.wait_for_log("the flow has no schedules")
            self.replace("flow.lua", FLOW + 'require "later"')
            self.wait_for_log("the flow does not load")
            self.declare(WATCH, 'then_on = { after = "watch", build = "loaded" }')
            self.replace("later.lua", "")
            self.wait_for_log("watch: waiting")
            self.replace("feed.csv", "n\n2\n")
            self.wait_for_runs("ok", "ok")
            self.stop(process)
        self.assertEqual(
            [run["trigger"] for run in self.runs()],
            ["schedule watch (feed changed)", "schedule then_on (after watch)"],
        )

    def test_it_outlives_an_endless_flow(self) -> None:
        self.declare(WATCH)
        self.once(1)
        self.replace("flow.lua", "while true do end")
        with self.scheduler("--load-timeout=200ms", *noon(1)) as process:
            self.wait_for_log("the flow does not load: stopped at its timeout")
            self.wait_for_log("watch: waiting")
            self.stop(process)

    def test_an_endless_flow_that_is_mended_costs_no_run(self) -> None:
        self.declare('daily = { cron = "@daily", build = "loaded" }')
        self.once(1)
        self.replace("flow.lua", "while true do end")
        with self.scheduler(*noon(2)) as process:
            self.wait_until(lambda: child_of(process, b"manifest"), "the flow is being read")
            self.replace("flow.lua", FLOW)
            self.wait_for_runs("ok")
            self.stop(process)

    def test_an_alert_by_url_is_sent_once_and_its_url_is_kept_secret(self) -> None:
        self.declare('s = { cron = "@daily", build = "wrong", on_failure = { url = env "URL" } }')
        self.once(1)
        log = ""
        for day, status in enumerate((200, 307, 500), 2):
            with alert_server(status) as (self.space.env["URL"], requests):
                result = self.once(day, status=1)
                self.once(day)
            report = self.runs()[-1] | {"schedule": "s"}
            self.assertEqual(requests, [(f"/{SECRET}", "application/json", report)])
            self.assertEqual(f"answered with status {status}" in result.stderr, status != 200)
            log += result.stdout + result.stderr
        log += self.roux("graph", "--json").stdout + self.roux("schedule", "list", "--json").stdout
        with alert_server(200) as (self.space.env["URL"], requests):
            self.replace("schedules.lua", 'return "' + self.space.env["URL"])
            log += self.once(5, status=2).stderr
        self.assertEqual(len(requests), 1)
        self.assertIn("unfinished string", log)
        log += "".join(file.read_text() for file in self.space.folder.glob(".roux/*/*.json"))
        self.assertNotIn(SECRET, log)
