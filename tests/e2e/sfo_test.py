"""The main job: datasets/sfo turns a landings file into its pivot, in three ways."""

import csv
import json
import shutil
from collections import Counter, defaultdict
from pathlib import Path

from harness.case import DATABASES, ROOT
from harness.e2e import ProductTest, statuses

PIVOTS = ("sfo_pivot", "sfo_pivot_in_memory", "sfo_pivot_builtin")
RECIPES = ("sfo_prepared", *PIVOTS, "sfo_chart")
SAMPLE = "landings_made_up.csv"


def pivot_of(landings: Path, top_n: int) -> list[list[str]]:
    """The right answer, worked out without SQL: the header, then the rows."""
    with landings.open(newline="") as file:
        records = list(csv.DictReader(file))
    counts: Counter[str] = Counter()
    groups = defaultdict(list)
    for record in records:
        counts[record["Aircraft Manufacturer"]] += int(record["Landing Count"])
        groups[record["Activity Period"], record["Operating Airline"]].append(record)
    makers = sorted(counts, key=lambda maker: (-counts[maker], maker))[:top_n]

    header = ["Activity Period", "Operating Airline", "airline_count"]
    rows = [header + [f"weight_{maker}" for maker in makers]]
    for key, group in groups.items():
        weights: Counter[str] = Counter()
        for record in group:
            weights[record["Aircraft Manufacturer"]] += int(record["Total Landed Weight"])
        rows.append([*key, str(len(group)), *(str(weights[maker]) for maker in makers)])
    return rows


class SfoTest(ProductTest):
    databases = (*DATABASES, "mariadb", "odbc_postgres", "odbc_sqlite")
    also_on_trino = ("test_the_real_file_gives_the_expected_pivot",)

    def setUp(self) -> None:
        self.space.copy_in(ROOT / "datasets" / "sfo")
        self.sample = self.space.folder / SAMPLE

    def assert_pivots_are(self, expected: list[list[str]]) -> None:
        for name in PIVOTS:
            header, *rows = csv.reader(self.roux("show", name, "--format=csv").stdout.splitlines())
            self.assertEqual(header, expected[0], name)
            self.assertEqual(len(rows), len(expected) - 1, name)
            for row, wanted in zip(sorted(rows), sorted(expected[1:]), strict=True):
                self.assertEqual(row, wanted, name)

    def test_the_real_file_gives_the_expected_pivot(self) -> None:
        landings = f"landings={self.real_data('sfo/landings_200507_201709.csv')}"
        expected = self.real_data("sfo/expected_pivot.csv").read_text()

        recipes = self.build("--var", landings)
        self.assertEqual(statuses(recipes), dict.fromkeys(RECIPES, "built"))
        self.assertEqual(recipes["sfo_prepared"]["outputs"][0]["rows"], 20168)
        self.assertEqual(recipes["sfo_pivot"]["rows_fetched"], 5)
        self.assertEqual(recipes["sfo_pivot_builtin"]["rows_fetched"], 5)
        self.assertEqual(recipes["sfo_pivot_in_memory"]["rows_fetched"], 5 + 7086)

        for name in PIVOTS:
            self.assertEqual(recipes[name]["outputs"], [{"name": name, "rows": 7086}])
            shown = self.roux("sql", "--format=csv", f"SELECT * FROM {name} ORDER BY 1, 2").stdout
            for line, wanted in zip(shown.split("\n"), expected.split("\n"), strict=True):
                self.assertEqual(line, wanted, name)
            stored = self.space.query(f"SELECT * FROM {name} ORDER BY 1, 2").splitlines()
            self.assertTrue(stored == ["|".join(r) for r in csv.reader(expected.splitlines())][1:])

        schema = json.loads(self.roux("schema", "sfo_prepared", "--json").stdout)
        self.assertEqual(len(schema), 14)
        self.assertEqual(
            {column["name"]: column["type"] for column in schema if column["type"] != "text"},
            dict.fromkeys(["Activity Period", "Landing Count", "Total Landed Weight"], "integer"),
        )
        self.assertEqual(statuses(self.build("--var", landings)), dict.fromkeys(RECIPES, "fresh"))

    def test_the_sample_gives_its_pivot(self) -> None:
        self.build()
        header, *rows = pivot = pivot_of(self.sample, 5)
        self.assert_pivots_are(pivot)

        weights: Counter[tuple[str, str]] = Counter()
        for row in rows:
            for column, weight in zip(header[3:], row[3:], strict=True):
                weights[row[1], column.removeprefix("weight_")] += int(weight)
        drawn = self.roux("notebook", "show", "weights.md", "weights", "--format=csv").stdout
        bars = list(csv.reader(drawn.splitlines()))[1:]
        self.assertEqual({(airline, maker): int(n) for airline, maker, n in bars}, dict(weights))

    def test_a_second_build_does_nothing(self) -> None:
        self.build()
        ledger = self.space.query("SELECT * FROM _roux_ledger ORDER BY 1")
        self.sample.touch()

        recipes = self.build()
        self.assertEqual(statuses(recipes), dict.fromkeys(RECIPES, "fresh"))
        self.assertEqual([recipe["rows_fetched"] for recipe in recipes.values()], [0] * 5)
        self.assertEqual(self.space.query("SELECT * FROM _roux_ledger ORDER BY 1"), ledger)

    def test_the_state_lives_with_the_data(self) -> None:
        self.build()
        shutil.rmtree(self.space.folder / ".roux")
        expected = dict.fromkeys(RECIPES, "fresh") | {
            "sfo_chart": "built"
        }  # its snapshots were there
        self.assertEqual(statuses(self.build()), expected)

    def test_top_n_rebuilds_only_what_read_it_and_says_why(self) -> None:
        self.build()
        self.assertIn("variable top_n changed", self.roux("status", "--var", "top_n=3").stdout)

        recipes = self.build("--var", "top_n=3")
        self.assertEqual(
            statuses(recipes), dict.fromkeys(RECIPES, "built") | {"sfo_prepared": "fresh"}
        )
        for name in PIVOTS:
            self.assertIn("top", recipes[name]["reason"], name)
        self.assertEqual(recipes["sfo_pivot"]["reason"], "variable top_n changed")
        self.assertEqual(recipes["sfo_pivot"]["rows_fetched"], 3)
        self.assert_pivots_are(pivot_of(self.sample, 3))

    def test_a_changed_module_rebuilds_the_scripts_that_require_it(self) -> None:
        self.build()
        with (self.space.folder / "weights.lua").open("a") as module:
            module.write("-- edited\n")

        recipes = self.build()
        built = {name for name, status in statuses(recipes).items() if status == "built"}
        self.assertEqual(built, {"sfo_pivot", "sfo_pivot_in_memory", "sfo_chart"})
        self.assertIn("weights", recipes["sfo_pivot"]["reason"])

    def test_a_new_leader_in_the_file_changes_the_columns(self) -> None:
        self.build()
        with self.sample.open("a") as file:
            file.write(
                '202504,Moth,Q7,Moth,Q7,Domestic,US,Passenger,Wide Body,"D\'Arc ""50%""",1,,'
            )
            file.write("9000,1234\n")

        self.assertEqual(statuses(self.build()), dict.fromkeys(RECIPES, "built"))
        expected = pivot_of(self.sample, 5)
        self.assertEqual(expected[0][3], 'weight_D\'Arc "50%"')
        self.assert_pivots_are(expected)
