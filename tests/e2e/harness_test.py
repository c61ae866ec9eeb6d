"""The harness itself: what is wrong must fail."""

from harness import docs, programs, transcript
from harness.e2e import ProductTest


class HarnessTest(ProductTest):
    databases = ("sqlite",)

    def verdict(self, text: str, *, update: bool = False) -> str:
        file = self.space.folder / "expected.txt"
        file.write_text(text)
        lines = transcript.read_lines(file)
        commands = transcript.parse(lines, range(len(lines)))
        return transcript.check(file, commands, self.space, update=update).status

    def test_transcripts_that_hold(self) -> None:
        for text in (
            "# why\n$ export A=1\n\n# and then\n$ echo $A\n1\n",
            "$ cat <<END\n> a\n>\n> b\n> END\na\n\nb\n",
            "$ seq 5; false\n1\n...\n5\n[exit 1]\n",
            "$ echo 'built in 0.25 s'\nbuilt in 3 ms\n",
        ):
            with self.subTest(text):
                self.assertEqual(self.verdict(text), "passed")

    def test_transcripts_that_do_not(self) -> None:
        for text in (
            "# no command\n",
            "$ echo a\n",
            "$ echo 'a '\na\n",
            "$ printf 'a\\r\\n'\na\n",
            "$ printf a\na\n",
            "$ echo a >&2\n",
            "$ false\n...\n",
            "$ true\n[exit 1]\n",
            "$ echo 5 rows\n6 rows\n",
        ):
            with self.subTest(text):
                self.assertEqual(self.verdict(text), "failed")

    def test_update_rewrites_only_what_differs(self) -> None:
        self.verdict("$ seq 3\n...\n\n# kept\n$ echo new; false\nold\n\n$ echo b\n", update=True)
        self.assertEqual(
            (self.space.folder / "expected.txt").read_text(),
            "$ seq 3\n...\n\n# kept\n$ echo new; false\nnew\n[exit 1]\n\n$ echo b\nb\n",
        )

    def test_a_page_writes_its_files_and_runs_only_its_consoles(self) -> None:
        page = (
            "`in/a.csv`:\n\n```csv\nit's\n```\n```sh\n$ false\n```\n```console\n$ cat in/a.csv\n```"
        )
        commands = list(docs.commands_of(page.split("\n")))
        self.assertEqual(transcript.play(commands, self.space), [[], ["it's"]])

    def test_a_c_program_fails_unless_it_ends_well(self) -> None:
        for report, exit_status, expected in (
            ("1..2\nok 1 /a\nok 2 /b # SKIP no data\n", 0, ["passed", "skipped"]),
            ("1..2\nok 1 /a\nBail out!\n", -6, ["passed", "failed"]),
            ("1..2\nok 1 /a\n", 0, ["passed", "failed"]),
            ("1..1\nok 1 /a\n", 99, ["passed", "failed"]),
            ("1..0\n", 0, ["failed"]),
        ):
            with self.subTest(report):
                outcomes = programs.outcomes(report, exit_status)
                self.assertEqual([outcome.status for outcome in outcomes], expected)
