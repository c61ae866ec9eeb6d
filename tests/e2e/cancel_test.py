"""Ctrl-C, timeouts and kills stop the query in the database, and publish nothing."""

import signal
from typing import Any

from harness.e2e import ProductTest, recipes_in, statuses
from harness.workspace import finish

ENDLESS = 10**15
COUNTING = (
    "WITH RECURSIVE counting(i) AS "
    "(SELECT CAST(1 AS bigint) UNION ALL SELECT i + 1 FROM counting WHERE i < :up_to) "
    "SELECT max(i) AS n FROM counting"
)
FLOW = f"""
variables {{ up_to = 3, seconds = 600 }}
recipe.sql "first" {{ query = "SELECT 1 AS n", always = true }}
recipe.lua "in_lua" {{ inputs = {{ "first" }}, script = "count.lua", timeout = vars.seconds }}
recipe.lua "spins" {{ inputs = {{ "first" }}, script = "spin.lua", timeout = vars.seconds }}
recipe.sql "in_sql" {{ query = "{COUNTING} WHERE EXISTS (SELECT 1 FROM first)",
                      timeout = vars.seconds }}
recipe.sql "after" {{ query = "SELECT n FROM in_sql" }}
"""
COUNT_SCRIPT = f"""
local roux = require "roux"
local executor = roux.executor("default")
roux.dataset("in_lua"):write_with_schema(executor:query_to_df("{COUNTING}"))
"""
SPIN_SCRIPT = """
local roux = require "roux"
local n = 0
while n < roux.vars.up_to do
  pcall(function() for _ = 1, roux.vars.up_to do n = n + 1 end end)
end
roux.dataset("spins"):write_with_schema(roux.frame { columns = { "n" }, rows = { { n } } })
"""
PROMPTLY_S = 20


class CancelTest(ProductTest):
    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.space.write("count.lua", COUNT_SCRIPT)
        self.space.write("spin.lua", SPIN_SCRIPT)
        self.build()

    def interrupt(self, target: str, signal_number: int) -> tuple[int, str]:
        """Signals a build that is stuck in an endless recipe. Gives its status and its report."""
        with self.start("build", target, "--json", "--var", f"up_to={ENDLESS}") as process:
            if target == "spins":
                self.wait_until_busy(process)
            else:
                self.wait_until_querying(process)
            process.send_signal(signal_number)
            result = finish(process, timeout_s=PROMPTLY_S)
        return result.returncode, result.stdout

    def time_out(self, target: str) -> dict[str, Any]:
        return self.build(target, "--var", f"up_to={ENDLESS}", "--var", "seconds=1", status=1)

    def assert_nothing_is_left_of(self, name: str) -> None:
        self.assertEqual(self.queries_on_server(), 0)
        self.assertEqual(self.space.query(f"SELECT n FROM {name}"), "3")
        self.build(name, "--var", "up_to=4")
        self.assertEqual(self.space.query(f"SELECT n FROM {name}"), "4")

    def test_ctrl_c_cancels_a_sql_recipe(self) -> None:
        status, report = self.interrupt("after", signal.SIGINT)
        self.assertEqual(status, 1)
        recipes = statuses(recipes_in(report))
        self.assertEqual((recipes["first"], recipes["in_sql"]), ("built", "cancelled"))
        self.assertIn(recipes["after"], ("cancelled", "skipped"))
        self.assert_nothing_is_left_of("in_sql")

    def test_ctrl_c_cancels_a_query_from_lua(self) -> None:
        status, report = self.interrupt("in_lua", signal.SIGINT)
        self.assertEqual(status, 1)
        self.assertEqual(recipes_in(report)["in_lua"]["status"], "cancelled")
        self.assert_nothing_is_left_of("in_lua")

    def test_sigterm_stops_a_lua_loop_despite_pcall(self) -> None:
        status, report = self.interrupt("spins", signal.SIGTERM)
        self.assertEqual(status, 1)
        self.assertEqual(recipes_in(report)["spins"]["status"], "cancelled")
        self.assert_nothing_is_left_of("spins")

    def test_the_query_of_a_killed_build_ends_too(self) -> None:
        self.assertEqual(self.interrupt("in_sql", signal.SIGKILL)[0], -signal.SIGKILL)
        self.wait_until(lambda: self.queries_on_server() == 0, "the server notices")
        self.assert_nothing_is_left_of("in_sql")

    def test_a_timeout_fails_the_recipe_and_skips_what_follows(self) -> None:
        recipes = self.time_out("after")
        self.assertEqual(
            statuses(recipes), {"first": "built", "in_sql": "failed", "after": "skipped"}
        )
        self.assertIn("timeout", str(recipes["in_sql"]["error"]))
        self.assert_nothing_is_left_of("in_sql")

    def test_a_timeout_stops_lua(self) -> None:
        for name in ("in_lua", "spins"):
            recipe = self.time_out(name)[name]
            self.assertEqual(recipe["status"], "failed")
            self.assertIn("timeout", str(recipe["error"]))
            self.assert_nothing_is_left_of(name)
