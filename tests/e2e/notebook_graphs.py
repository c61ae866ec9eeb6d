"""Random graphs of cells, each with SQL that builds the same rows table by table."""

import random
from dataclasses import dataclass

TABLES = ("t", "u", "order")
# The dataset "d" is the table "u", so a cell or CTE named like either could capture it.
DATASETS = {"d": "u"}
NAMES = (*TABLES, *DATASETS, "a", "b", "c", "left", "t_cell", "u_cte")
SETUP = "".join(
    f'CREATE TABLE "{table}" (k integer, v integer); INSERT INTO "{table}" VALUES '
    + ", ".join(f"({i % 4}, {i * (7 + n) % 23})" for i in range(9))
    + ";\n"
    for n, table in enumerate(TABLES)
)
FLOW = "".join(f'dataset "{name}" {{ table = "{table}" }}\n' for name, table in DATASETS.items())

# {x}, {y} and {z} are what the cell reads, and {w} is its own CTE, which {z} never is.
SELECTS = (
    "SELECT k, v + {n} AS v FROM {x}",
    "SELECT {x}.k, {x}.v FROM {x} WHERE {x}.v % 5 <> {n}",
    "SELECT k, MAX(v) AS v\nFROM {x} p -- FROM {y}\nGROUP BY k",
    "SELECT p.k, MAX(p.v * q.v % 97) AS v FROM {x} p JOIN {y} AS q ON p.k = q.k GROUP BY p.k",
    "SELECT k, v FROM {x} UNION SELECT v % 4, k + {n} FROM {y}",
    "SELECT k, v FROM {x} WHERE k IN (SELECT v % 4 FROM {y}) AND '{y}' <> ';'",
    "SELECT k, v FROM (SELECT k, v + length('\n') AS v FROM {x}) s",
)
WITHS = (
    "WITH {w} AS (SELECT k, v * 2 AS v FROM {x}) SELECT {w}.k, {w}.v FROM {w}",
    "WITH {w}(k, v) AS (SELECT k, v + 1 FROM {x}) SELECT * FROM {w} UNION SELECT * FROM {z}",
    "WITH RECURSIVE {w}(k, v) AS (SELECT k, v FROM {z} UNION ALL "
    "SELECT k + 2, v + {n} FROM {w} WHERE k < 3)\nSELECT k, MAX(v) AS v FROM {w} GROUP BY k",
    "SELECT k, v FROM (WITH {w} AS (SELECT k, v + 3 AS v FROM {x}) SELECT * FROM {w}) s",
)
ORDERS = ("", "", " ORDER BY 2 DESC, 1", "\nORDER BY 2 DESC, 1 LIMIT 3")
ENDINGS = ("", ";", " -- done", "; -- done", " /* ; */ ;\n")


@dataclass(frozen=True)
class Cell:
    name: str
    text: str
    table: str  # that the plain query is to fill
    plain: str  # with no name that two things share
    is_ordered: bool


def spelt(name: str, chance: random.Random) -> str:
    return f'"{name}"' if name in ("order", "left") or chance.random() < 0.2 else name


def random_cell(name: str, table: str, sources: dict[str, str], chance: random.Random) -> Cell:
    """`sources` has the table behind each name that the cell may read."""
    x, y = chance.choices(list(sources), k=2)
    own = chance.choice(NAMES)
    others = [source for source in sources if source != own]
    z = chance.choice(others or [x])
    shape = chance.choice(SELECTS + (WITHS if others else ()))
    order, n = chance.choice(ORDERS), chance.randrange(5)

    def fill(names: list[str]) -> str:
        return shape.format(n=n, **dict(zip("xyzw", names, strict=True))) + order

    text = fill([spelt(word, chance) for word in (x, y, z, own)]) + chance.choice(ENDINGS)
    plain = fill([*(f'"{sources[word]}"' for word in (x, y, z)), "own"])
    return Cell(name, text, table, plain, bool(order))


def random_cells(seed: int) -> list[Cell]:
    """Each after those that it reads."""
    chance = random.Random(seed)
    base = {table: table for table in TABLES} | DATASETS
    first = chance.choice(list(base))  # which can read the table that it hides
    names = [first, *chance.sample([name for name in NAMES if name != first], chance.randint(3, 8))]
    cells: list[Cell] = []
    for name in names:
        sources = {word: table for word, table in base.items() if word == name or word not in names}
        sources |= {cell.name: cell.table for cell in cells}
        cells.append(random_cell(name, f"built_{seed}_{len(cells)}", sources, chance))
    return cells


def notebook_of(cells: dict[str, str]) -> str:
    return "".join(f"```sql {name}\n{text}\n```\n" for name, text in cells.items())


def ladder(n_diamonds: int) -> dict[str, str]:
    """Diamonds on top of one another, in which the last cell has 2 ** n ways to the first."""
    cells = {"d0": "SELECT 0 AS v"}
    for i in range(1, n_diamonds + 1):
        cells[f"l{i}"] = f"SELECT MAX(v) + 1 AS v FROM d{i - 1}"
        cells[f"r{i}"] = f"SELECT MIN(v) - 1 AS v FROM d{i - 1}"
        cells[f"d{i}"] = (
            f"SELECT MAX(v) AS v FROM (SELECT v FROM l{i} UNION ALL SELECT v FROM r{i}) s"
        )
    return cells


def chain(n_cells: int, first: str) -> dict[str, str]:
    rest = {
        f"c{i}": f"SELECT k, v + 1 AS v FROM c{i - 1} WHERE k <> {-i}"
        for i in range(2, n_cells + 1)
    }
    return {"c1": first} | rest
