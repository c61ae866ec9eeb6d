"""Notebooks whose cells are too many, or too random, for a transcript."""

import json
import random
import signal

from e2e.notebook_graphs import FLOW, SETUP, chain, ladder, notebook_of, random_cells
from harness.case import DATABASES, ROOT
from harness.e2e import ProductTest
from harness.workspace import finish

N_GRAPHS = 25


class NotebookTest(ProductTest):
    databases = (*DATABASES, "mariadb")
    also_on_trino = ("test_a_recursive_cell_reads_plain_ones",)

    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)

    def rows_of(self, cell: str, cells: dict[str, str]) -> list[str]:
        self.space.write("book.md", notebook_of(cells))
        return self.roux("notebook", "run", "book.md", cell, "--format=csv").stdout.splitlines()[1:]

    def test_random_graphs_give_the_rows_that_tables_built_one_by_one_give(self) -> None:
        self.space.query(SETUP)
        for seed in range(N_GRAPHS):
            cells = random_cells(seed)
            expected = self.space.query(
                "".join(
                    f"CREATE TABLE {cell.table} AS {cell.plain};\n"
                    f"SELECT k, v FROM {cell.table} ORDER BY 2 DESC, 1; SELECT 'end';\n"
                    for cell in cells
                )
            ).split("end")[:-1]
            shuffled = random.Random(seed).sample(cells, len(cells))
            text = notebook_of({cell.name: cell.text for cell in shuffled})
            self.space.write("book.md", text)
            report = json.loads(self.roux("notebook", "run", "book.md", "--format=json").stdout)
            for cell, lines in zip(cells, expected, strict=True):
                rows = [(row["k"], row["v"]) for row in report[cell.name]]
                if not cell.is_ordered:
                    rows.sort(key=lambda row: (-row[1], row[0]))
                actual = [f"{k}|{v}" for k, v in rows]
                self.assertEqual(actual, lines.split(), f"seed {seed}, cell {cell.name}\n{text}")

    def test_diamonds_do_not_blow_up(self) -> None:
        cells = ladder(40)
        self.assertEqual(self.rows_of("d40", cells), ["40"])
        sql = self.roux("notebook", "sql", "book.md", "d40").stdout
        self.assertEqual([sql.count(f"{text}\n") for text in cells.values()], [1] * len(cells))

    def test_a_long_chain_runs(self) -> None:
        self.assertEqual(self.rows_of("c200", chain(200, "SELECT 0 AS k, 1 AS v")), ["0,200"])

    def test_a_recursive_cell_reads_plain_ones(self) -> None:
        cells = {
            "lim": "SELECT 3 AS n -- rows",
            "counted": "WITH RECURSIVE lim2(n) AS (SELECT n FROM lim), c(i) AS (SELECT 1 UNION ALL "
            "SELECT i + 1 FROM c, lim2 WHERE i < n) SELECT i FROM c ORDER BY i DESC",
            "nested": "WITH two AS (SELECT * FROM counted ORDER BY i LIMIT 2) "
            "SELECT SUM(i) FROM two;",
        }
        self.assertEqual(self.rows_of("counted", cells), ["3", "2", "1"])
        self.assertEqual(self.rows_of("nested", cells), ["3"])

    def test_names_too_long_for_the_database_stay_apart(self) -> None:
        first, second = "n" * 70 + "1", "n" * 70 + "2"
        both = f"SELECT a.v, b.v FROM {first} a, {second} b"
        cells = {first: "SELECT 1 AS v", second: "SELECT 2 AS v", "both": both}
        self.assertEqual(self.rows_of("both", cells), ["1,2"])


class NotebookRunTest(ProductTest):
    def test_the_example_ranks_each_days_companies(self) -> None:
        self.space.copy_in(ROOT / "datasets" / "companies")
        now = "--now=2026-03-03T12:00:00Z"
        self.build(now)
        totals: dict[str, dict[str, int]] = {}
        for line in self.space.query("SELECT * FROM sales WHERE day > '2026-02-24'").splitlines():
            day, company, sale = line.split("|")
            totals.setdefault(day, {}).setdefault(company, 0)
            totals[day][company] += int(sale)
        expected = [
            f"{day}|{company}"
            for day, revenues in sorted(totals.items())
            for company in sorted(revenues, key=revenues.__getitem__, reverse=True)[:3]
        ]
        kept = self.space.query("SELECT day, company FROM top_companies ORDER BY day, place")
        self.assertEqual((len(expected), kept.splitlines()), (21, expected))

    def test_formulas_do_not_multiply_along_a_chain(self) -> None:
        step = "SELECT CASE WHEN v % 2 = 0 THEN v / 2 ELSE 3 * v + 1 END AS v FROM c{}"
        cells = {"c0": "SELECT v FROM start"} | {f"c{i + 1}": step.format(i) for i in range(111)}
        self.space.query("CREATE TABLE start (v integer); INSERT INTO start VALUES (27)")
        self.space.write("flow.lua", "")
        self.space.write("book.md", notebook_of(cells))
        shown = self.roux("notebook", "run", "book.md", "c111", "--format=csv").stdout
        self.assertEqual(shown, "v\n1\n")

    def test_ctrl_c_stops_a_report(self) -> None:
        endless = (
            "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT MAX(i) FROM c"
        )
        self.space.write("flow.lua", "")
        self.space.write("book.md", notebook_of({"slow": endless, "next": "SELECT 1"}))
        with self.start("notebook", "run", "book.md") as process:
            self.wait_until_querying(process)
            process.send_signal(signal.SIGINT)
            result = finish(process)
        self.assertEqual(result.returncode, 1)
        self.assertIn("cancelled", result.stderr)
        self.assertNotIn("[next]", result.stdout)
        self.wait_until(lambda: not self.queries_on_server(), "the server has stopped")
