"""The man page, the completions and the notices, as they are installed."""

import re

from harness.case import ROOT
from harness.installed import InstalledTest

# Readline calls the function with the command and the word under the cursor.
BASH = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
[[ $(complete -p roux) =~ -F\\ ([^ ]+) ]] && "${BASH_REMATCH[1]}" roux "${*: -1}"
echo "${COMPREPLY[@]}"
"""


class HelpTest(InstalledTest):
    def completions(self, line: str) -> list[str]:
        """Of the line's last word, in Bash."""
        script = self.installed.prefix / "share/bash-completion/completions/roux"
        return self.output_of("bash", "-c", BASH, "bash", script, *line.split(" ")).split()

    def commands(self) -> list[str]:
        """From the source, so that one which the help leaves out is noticed."""
        sources = "".join(file.read_text() for file in ROOT.glob("engine/cli/*.c"))
        found = re.findall(r"^const RouxCommand roux_(\w+)_command = ", sources, re.MULTILINE)
        self.assertIn("events_ingest", found)
        return [name.replace("_", " ") for name in found]

    def flags(self, command: str) -> set[str]:
        text = self.roux(*command.split(), "--help").stdout
        return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", text, re.MULTILINE))

    def test_man_page_has_every_command_and_flag(self) -> None:
        self.space.env["MANWIDTH"] = "200"
        result = self.space.run(["man", "--warnings", "roux"])  # found through PATH
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn(self.roux("--version").stdout.strip(), result.stdout)
        common, *sections = re.split(r"^   roux ", result.stdout, flags=re.MULTILINE)
        for command in self.commands():
            section = next((text for text in sections if re.match(rf"{command}\s", text)), None)
            self.assertIsNotNone(section, command)
            for flag in self.flags(command):
                self.assertRegex(f"{common}{section}", rf"(?m)^ +(-\w, )?{flag}\b", command)

    def test_completes_every_command_and_flag(self) -> None:
        for command in self.commands():
            self.assertIn(command.split()[-1], self.completions(f"roux {command[:-1]}"))
            self.assertEqual(set(self.completions(f"roux {command} --")), self.flags(command))

    def test_completes_actions_and_names(self) -> None:
        self.roux("init")
        self.roux("init", "other")
        self.space.write(
            "other/flow.lua",
            'recipe.sql "answer" { query = "SELECT 42" } schedule "daily" { cron = "@daily" }',
        )
        for line, expected in {
            "roux schedule ": ["list", "next", "run"],
            "roux help sc": ["schedule", "schema"],
            "roux build -j 2 totals b": ["by_product"],
            "roux build --var top_n = 3 t": ["totals"],
            "roux show sa": ["sales", "sales.csv", "sales_file"],
            "roux -C other build ": ["answer"],
            "roux status --directory = other ": ["answer"],
            "roux -C other schedule next ": ["daily"],
            "roux show --format ": ["csv", "json", "jsonl", "table"],
            # With none, the shell offers files.
            "roux build --tag ": [],
            "roux notebook run ": [],
            "roux show totals ": [],
        }.items():
            self.assertEqual(self.completions(line), expected, line)
        self.assertEqual(list(self.space.folder.glob("**/.roux")), [])

    def test_completion_outlasts_a_bad_flow(self) -> None:
        for flow in ("error('$(touch made)')", "print('$(touch made)')", "while true do end"):
            self.space.write("flow.lua", flow)
            self.assertEqual(self.completions("roux build "), [])
        self.assertFalse((self.space.folder / "made").exists())

    def test_the_manual_links_only_to_what_is_installed(self) -> None:
        pages = list((self.installed.prefix / "share/doc/roux").glob("**/*.md"))
        self.assertIn("tutorial.md", [page.name for page in pages])
        self.output_of("python3", ROOT / "scripts/check_links.py", *pages)

    def test_notices_name_what_is_bundled(self) -> None:
        notices = (self.installed.prefix / "share/doc/roux/web-notices.txt").read_text()
        headings = re.findall(r"^((?:[@\w/.-]+, )*[@\w/.-]+):$", notices, re.MULTILINE)
        packages = set(", ".join(headings).split(", "))
        self.assertLessEqual({"vega-lite", "d3-scale", "preact", "@codemirror/view"}, packages)
        self.assertNotIn("eslint", packages)
        self.assertIn("Permission is hereby granted", notices)
