"""On a terminal: colour, live progress and a prompt. Elsewhere: plain lines."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from harness.e2e import ProductTest, is_asleep
from harness.terminal import Terminal, terminal

CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"
GREEN, RED = r"\x1b\[[\d;]*32m", r"\x1b\[[\d;]*31m"
COLOUR = r"\x1b\[[\d;]*m"
ENDLESS = "WITH RECURSIVE c(i) AS (SELECT 1.0 UNION ALL SELECT i + 1 FROM c) SELECT max(i) FROM c"
FLOW = """
recipe.sql "fruit" { query = "SELECT 'fig' AS name, 1200 AS n UNION ALL SELECT '西瓜', 7" }
recipe.sql "broken" { query = "SELECT colour FROM fruit" }
recipe.lua "endless" { inputs = { "fruit" }, script = "endless.lua" }
"""
ENDLESS_SCRIPT = """
local roux = require "roux"
roux.executor("default"):query_to_df [[
  WITH RECURSIVE g(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM g WHERE i < 50000) SELECT i FROM g]]
while true do end
"""


class TerminalTest(ProductTest):
    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.space.write("endless.lua", ENDLESS_SCRIPT)

    def watch(self, *arguments: str, status: int = 0) -> Terminal:
        with terminal(self.space, self.command(*arguments)) as screen:
            self.assertEqual(screen.wait(), status, screen.text)
        return screen


class OutputTest(TerminalTest):
    def test_colour_is_for_terminals_that_want_it(self) -> None:
        screen = self.watch("build", "broken", status=1)
        self.assertRegex(screen.raw, GREEN + "built")
        self.assertRegex(screen.raw, RED + "failed")

        piped = self.roux("build", "broken", "--force", status=1)
        self.assertEqual(piped.stdout, "")
        self.assertNotRegex(piped.stderr, "[\x1b\r]")

        self.space.env["NO_COLOR"] = "1"
        self.assertNotRegex(self.watch("build", "broken", "--force", status=1).raw, COLOUR)
        self.space.env["TERM"] = "dumb"
        self.assertNotIn("\x1b", self.watch("build", "broken", "--force", status=1).raw)

    def test_a_table_is_aligned_by_the_width_of_its_characters(self) -> None:
        self.build("fruit")
        lines = self.watch("sql", "SELECT * FROM fruit ORDER BY n DESC").text.splitlines()
        self.assertEqual(lines[:4], ["name     n", "----  ----", "fig   1200", "西瓜     7"])

    def test_progress_shows_rows_and_rate_until_ctrl_c(self) -> None:
        with terminal(self.space, self.command("build", "endless")) as screen:
            screen.expect(r"running endless: 50,000 rows, [\d,]+ rows/s")
            screen.expect(r"1 of 2 recipes done")
            screen.expect(r"running endless")
            screen.type(CTRL_C)
            self.assertEqual(screen.wait(), 1)
        after_last_erasure = screen.raw.rpartition("\x1b[J")[2]
        self.assertIn("1 built, 1 cancelled", after_last_erasure)
        self.assertNotIn("running", after_last_erasure)

    def test_progress_never_wraps(self) -> None:
        with terminal(self.space, self.command("build", "endless"), columns=24) as screen:
            line = screen.expect(r"(running endless: 50,.*)\n")[1]
        self.assertLess(len(line), 24)

    def test_text_from_a_table_cannot_drive_the_terminal(self) -> None:
        screen = self.watch("sql", "SELECT 'a\x1b]0;title\x07b' AS text")
        self.assertNotRegex(screen.raw, "\x1b\\]|\x07")


class PromptTest(TerminalTest):
    @contextmanager
    def prompt(self) -> Iterator[Terminal]:
        self.build("fruit")
        with terminal(self.space, self.command("sql", "--format", "csv")) as screen:
            screen.expect("roux> ")
            yield screen

    def ask(self, screen: Terminal, keys: str, answer: str) -> None:
        screen.type(keys)
        screen.expect(re.escape(answer))
        screen.expect("> ")

    def test_statements_over_several_lines_errors_and_recall(self) -> None:
        with self.prompt() as screen:
            self.ask(screen, "SELECT sum(n) AS total, ';\n", "...")
            self.ask(screen, "' AS odd FROM fruit;\n", 'total,odd\n1207,";\n"\n')
            self.ask(screen, "SELECT nmae FROM fruit;\n", "error")
            self.ask(screen, "SELECT n * 6 AS m FROM fruit WHERE name = '西瓜';\n", "m\n42\n")
            self.ask(screen, UP + "\n", "m\n42\n")
            screen.type(CTRL_D)
            self.assertEqual(screen.wait(), 0)

    def test_a_session_keeps_its_temporary_tables(self) -> None:
        with self.prompt() as screen:
            self.ask(screen, "CREATE TEMP TABLE kept AS SELECT n FROM fruit;\n", "\n")
            self.ask(screen, "SELECT oops;\n", "error")
            self.ask(screen, "SELECT min(n) AS least FROM kept;\n", "least\n7\n")

    def test_ctrl_c_drops_the_line_or_the_query_but_not_the_session(self) -> None:
        with self.prompt() as screen:
            self.ask(screen, "SELECT never\n", "...")
            self.wait_until(lambda: is_asleep(screen.process), "the prompt waits for a key")
            self.ask(screen, CTRL_C, "roux")

            screen.type(f"{ENDLESS};\n")
            self.wait_until_querying(screen.process)
            self.ask(screen, CTRL_C, "cancelled")
            self.assertEqual(self.queries_on_server(), 0)

            self.ask(screen, "SELECT count(*) AS n FROM fruit;\n", "n\n2\n")
            screen.type("\\q\n")
            self.assertEqual(screen.wait(), 0)
