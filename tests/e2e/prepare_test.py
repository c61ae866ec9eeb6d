"""Prepare steps give the same rows in SQL and streamed, from a file and from a table."""

import csv
import os
import random
import re
from collections.abc import Callable, Iterable

from e2e.prepare_cases import CASES
from harness.case import DATABASES
from harness.e2e import ProductTest

MakeText = Callable[[random.Random], str]

# How rows reach the steps: the input, and a step to put first. Steps after a Lua step are streamed.
ROUTES = {
    "file": ("file", ""),
    "table": ("table", ""),
    "stream": ("file", "step.lua(function(row) return row end), "),
}
MARK = "next result"
LIST_TYPES = """
local roux, rows = require "roux", {}
for name in roux.vars.names:gmatch "%S+" do
  for _, column in ipairs(roux.dataset(name):schema()) do
    rows[#rows + 1] = { name, column.name .. ":" .. column.type:gsub(",", ";") }
  end
end
local frame = roux.frame { columns = { "dataset", "field" }, rows = rows }
roux.dataset("types"):write_with_schema(frame)
"""


def split_header(table: str) -> tuple[list[str], str]:
    header, _, rows = table.partition("\n")
    return next(csv.reader([header])), rows


def lua_text(text: str) -> str:
    return f"[==[{text}]==]"


def prepare(name: str, source: str, steps: str, options: str = "") -> str:
    return f'recipe.prepare "{name}" {{ input = "{source}", steps = {{ {steps} }}, {options} }}\n'


class StepsTest(ProductTest):
    databases = (*DATABASES, "mariadb", "odbc_postgres", "odbc_sqlite")
    also_on_trino = ("test_cases", "test_sql_agrees_with_c_on_random_values")

    def is_cluster(self) -> bool:
        """It is slow to make a table, and keeps no rows in order."""
        return self.space.database == "trino"

    def declare_input(self, name: str, table: str) -> str:
        fields, rows = split_header(table)
        columns = [field.replace(";", ",").rpartition(":") for field in fields]
        header = ",".join('"' + column.replace('"', '""') + '"' for column, _, _ in columns)
        self.space.write(f"{name}.csv", f"{header}\n{rows}\n")
        types = ", ".join(f"[ {lua_text(column)} ] = '{kind}'" for column, _, kind in columns)
        return (
            f'dataset "{name}_file" {{ file = "{name}.csv", types = {{ {types} }} }}\n'
            f'recipe.sync "{name}_table" {{ input = "{name}_file" }}\n'
        )

    def select_all(self, queries: Iterable[str]) -> list[list[str]]:
        """The lines of each result, without its header."""
        sql = "".join(f"SELECT '{MARK}' AS mark; {query};" for query in queries)
        results = re.split(
            f"\n*mark\n{MARK}\n+", self.roux("sql", "--format", "csv", stdin=sql).stdout
        )
        return [result.rstrip("\n").split("\n")[1:] for result in results[1:]]

    def test_cases(self) -> None:
        flow, names = 'local null = require("roux").null\n', []
        for index, (name, case) in enumerate(CASES.items()):
            if self.is_cluster() and os.environ.get("CI") and index % 2:
                continue  # CI has time for only half of them on Trino
            flow += self.declare_input(name, case.given)
            for route, (source, first) in ROUTES.items():
                if self.is_cluster() and route != "table" and index % 20:
                    continue  # the routes differ in how rows reach the steps, not in the steps' SQL
                names.append(f"{name}_by_{route}")
                flow += prepare(names[-1], f"{name}_{source}", first + case.steps)
        flow += f'variables {{ names = "{" ".join(names)}" }}\n'
        inputs = ", ".join(f'"{name}"' for name in names)
        flow += f'recipe.lua "types" {{ script = "types.lua", inputs = {{ {inputs} }} }}\n'
        self.space.write("types.lua", LIST_TYPES)
        self.space.write("flow.lua", flow)
        self.build()

        types = list(csv.reader(self.roux("show", "types", "--format", "csv").stdout.splitlines()))
        results = self.select_all(f"SELECT * FROM {name}" for name in names)
        for name, lines in zip(names, results, strict=True):
            case_name, _, route = name.rpartition("_by_")
            fields, rows = split_header(CASES[case_name].wanted)
            wanted = rows.rstrip("\n").splitlines()
            if route == "table" or self.is_cluster():  # whose rows have no order
                lines, wanted = sorted(filter(None, lines)), sorted(filter(None, wanted))
            with self.subTest(name):
                self.assertEqual([field for dataset, field in types if dataset == name], fields)
                self.assertEqual(lines, wanted)

    def test_sql_agrees_with_c_on_random_values(self) -> None:
        seed = 20260115
        chance = random.Random(seed)
        n_trials = 1 if self.is_cluster() else 4
        trials = [(step, make) for step, make in RANDOM_STEPS for _ in range(n_trials)]
        rows = [
            f'{trial},{row},"{make(chance)}"'
            for trial, (_, make) in enumerate(trials)
            for row in range(12)
        ]
        flow = self.declare_input("all", "\n".join(["trial:integer,n:integer,s:text", *rows]))
        options = "max_rejects = 99"
        if self.is_cluster():  # the steps still run there
            flow += 'connection "aside" { url = "sqlite:aside.db" }\n'
            options += ', connection = "aside"'
        for trial, (step, _) in enumerate(trials):
            for route in ("table", "stream"):
                steps = f'step.filter "trial = {trial}", {ROUTES[route][1]}{step}'
                flow += prepare(f"{route}_{trial}", "all_table", steps, options)
        self.space.write("flow.lua", flow)
        notices = self.roux("build").stderr

        self.assertLess(notices.count("is streamed"), len(trials) / 2)
        queries = ["SELECT * FROM {}_{} ORDER BY n", "SELECT reason FROM {}_{}_rejects ORDER BY 1"]
        in_sql, in_c = (
            self.select_all(
                query.format(route, trial) for trial in range(len(trials)) for query in queries
            )
            for route in ("table", "stream")
        )
        for index, (got, wanted) in enumerate(zip(in_sql, in_c, strict=True)):
            with self.subTest(trials[index // 2][0], seed=seed):
                self.assertEqual(
                    *([re.sub(r"step \d", "", line) for line in lines] for lines in (got, wanted))
                )


def damaged(make: MakeText) -> MakeText:
    """Now and then, with one character changed, added or lost."""

    def make_damaged(chance: random.Random) -> str:
        text = make(chance)
        at = chance.randrange(len(text))
        if chance.random() < 0.15:
            new: str = chance.choice(["", *"0139.,-_ x"])
            return text[:at] + new + text[at + chance.randrange(2) :]
        return text

    return make_damaged


def number(chance: random.Random, thousands: str = "") -> str:
    whole = chance.randrange(10 ** chance.randrange(1, 9))
    fraction = chance.choice(["", ".5", ".005", ".995", f".{chance.randrange(10**6):06}"])
    return f"{chance.choice(['', '-'])}{whole:{thousands}}{fraction}"


def day(chance: random.Random, pattern: str) -> str:
    return pattern.format(
        chance.randrange(1890, 2110),
        chance.randrange(1, 13),
        chance.randrange(1, 32),
        chance.randrange(25),
    )


def letters(chance: random.Random) -> str:
    return "".join(chance.choices("aab-. 1", k=chance.randrange(8)))


def iso_day(chance: random.Random) -> str:
    return day(chance, "{0}-{1:02}-{2:02}")


RANDOM_STEPS: list[tuple[str, MakeText]] = [
    ('step.cast { s = "integer" }', damaged(lambda chance: str(chance.randrange(-999, 10**17)))),
    ('step.cast { s = "double" }', damaged(number)),
    ('step.cast { s = "decimal(8,2)" }', damaged(number)),
    ('step.cast { s = "date" }', damaged(iso_day)),
    ('step.cast { s = "timestamp" }', damaged(lambda c: day(c, "{0}-{1:02}-{2:02} {3:02}:59:00"))),
    ('step.round { "s", digits = 2 }', number),
    ('step.round { "s", digits = -1 }', number),
    ('step.parse_number { "s", thousands = "," }', damaged(lambda chance: number(chance, ","))),
    ('step.parse_number { "s", decimal = "," }', damaged(lambda c: number(c).replace(".", ","))),
    (
        'step.parse_date { "s", format = "%d/%m/%Y" }',
        damaged(lambda c: day(c, "{2:02}/{1:02}/{0}")),
    ),
    (
        'step.parse_date { "s", format = "%Y%m%d%H" }',
        damaged(lambda c: day(c, "{0}{1:02}{2:02}{3:02}")),
    ),
    (
        'step.date_part { "s", part = "week" }',
        lambda c: day(c, c.choice(["{0}-01-0{1}", "{0}-12-{2:02}"])),
    ),
    ('step.format_date { "s", format = "%A %e %b" }', iso_day),
    ('step.split { "s", separator = "ab", into = { "x", "y", "z" } }', letters),
    ('step.extract { "s", pattern = "(a?[ab]?)(b*.)", into = { "x", "y" } }', letters),
    (r'step.replace { "s", pattern = [[a*([^a]\s?)]], with = "<$1>" }', letters),
]
