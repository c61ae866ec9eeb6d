"""The suite "e2e": what a transcript cannot say, such as signals, races and terminals."""

import importlib
import json
import os
import subprocess
import time
import unittest
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from harness.case import DATABASES, REAL_DATA, ROOT, Case, Context, Outcome
from harness.servers import Database
from harness.workspace import Workspace, workspace

PATIENCE_S = 60
BUSY_S = 0.4
RECURSING = """
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
    AND pid <> pg_backend_pid() AND state = 'active' AND query LIKE '%WITH RECURSIVE c%'
    AND clock_timestamp() > query_start + interval '200 ms'
"""


class ProductTest(unittest.TestCase):
    """Each test runs once for each of `databases`, in a workspace of its own."""

    databases: ClassVar[tuple[Database, ...]] = DATABASES
    # A cluster takes a second for each table, so only the tests named here run on it as well.
    also_on_trino: ClassVar[tuple[str, ...]] = ()
    space: Workspace
    context: Context

    def command(self, *arguments: str) -> list[str]:
        return [self.space.env["ROUX"], *arguments]

    def roux(
        self, *arguments: str, status: int = 0, stdin: str = ""
    ) -> "subprocess.CompletedProcess[str]":
        result = self.space.run(self.command(*arguments), stdin)
        self.assertEqual(result.returncode, status, f"roux {' '.join(arguments)}\n{result.stderr}")
        return result

    def start(self, *arguments: str) -> AbstractContextManager["subprocess.Popen[bytes]"]:
        return self.space.start(self.command(*arguments))

    def build(self, *arguments: str, status: int = 0) -> dict[str, Any]:
        """What "roux build --json" reports of each recipe, by name."""
        return recipes_in(self.roux("build", "--json", *arguments, status=status).stdout)

    def real_data(self, name: str) -> Path:
        if not (REAL_DATA / name).exists():
            self.skipTest(f"{REAL_DATA / name} is absent; set ROUX_TEST_DATA")
        return REAL_DATA / name

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting until {what}")
            time.sleep(0.02)

    def wait_until_busy(self, process: "subprocess.Popen[bytes]") -> None:
        """Until it has computed for far longer than it takes to start, whatever the load."""
        already_s = cpu_seconds(process)
        self.wait_until(lambda: cpu_seconds(process) > already_s + BUSY_S, "roux is busy")

    def wait_until_querying(self, process: "subprocess.Popen[bytes]") -> None:
        if self.space.database == "postgres":
            self.wait_until(self.queries_on_server, "the query runs")
        else:
            self.wait_until_busy(process)

    def queries_on_server(self) -> int:
        """How many recursive queries, the tests' way to take for ever, are under way."""
        return int(self.space.query(RECURSING)) if self.space.database == "postgres" else 0


def process_status(process: "subprocess.Popen[bytes]") -> list[str]:
    """The fields of proc(5)'s stat that follow the program's name."""
    return Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()


def cpu_seconds(process: "subprocess.Popen[bytes]") -> float:
    user_ticks, system_ticks = process_status(process)[11:13]
    return (int(user_ticks) + int(system_ticks)) / os.sysconf("SC_CLK_TCK")


def is_asleep(process: "subprocess.Popen[bytes]") -> bool:
    return process_status(process)[0] == "S"


def recipes_in(report: str) -> dict[str, Any]:
    return {recipe["name"]: recipe for recipe in json.loads(report)["recipes"]}


def statuses(recipes: dict[str, Any]) -> dict[str, str]:
    return {name: recipe["status"] for name, recipe in recipes.items()}


def cases(suite: str) -> Iterator[Case]:
    for file in sorted((ROOT / "tests" / suite).glob("*_test.py")):
        for kind in vars(importlib.import_module(f"{suite}.{file.stem}")).values():
            if isinstance(kind, type) and issubclass(kind, ProductTest):
                for method in unittest.defaultTestLoader.getTestCaseNames(kind):
                    more: tuple[Database, ...] = ("trino",) if method in kind.also_on_trino else ()
                    for database in (*kind.databases, *more):
                        name = f"{suite}/{file.stem}/{method}/{database}"
                        yield Case(name, partial(run, kind, method, database))


def run(
    kind: type[ProductTest], method: str, database: Database, context: Context
) -> Iterator[Outcome]:
    test, result = kind(method), unittest.TestResult()
    test.context = context
    with workspace(context, database) as test.space:
        test.run(result)
        if faults := result.errors + result.failures:
            yield Outcome("failed", "\n".join(traceback for _, traceback in faults))
        elif result.skipped:
            yield Outcome("skipped", result.skipped[0][1])
        else:
            yield Outcome("passed")
