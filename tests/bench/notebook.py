"""Compiling cells, against planning their statement; and running one, against hand-written SQL."""

import statistics
import time
from collections.abc import Iterator

from bench.measure import SCALING_TARGET, Bench, Cost, Figure, measure, ratio, require_equal
from e2e.notebook_graphs import chain, ladder, notebook_of
from harness.servers import Database
from harness.workspace import Workspace, workspace

CHAIN, DIAMONDS, ROWS = 200, 20, 3_000_000
RUN_TARGET = 1.05
# These commands take milliseconds, most of them to start a process.
QUICK_ROUNDS = 101
SALES = """
    CREATE TABLE sales (day integer, company integer, sale integer);
    INSERT INTO sales
    WITH RECURSIVE g(i) AS (SELECT CAST(1 AS bigint) UNION ALL SELECT i + 1 FROM g WHERE i < {rows})
    SELECT i % 30, i * 7919 % 1009, i * 31 % 977 FROM g;
    ANALYZE;
"""
CELLS = {
    "revenue": "SELECT day, company, SUM(sale) AS revenue FROM sales WHERE day >= 3 GROUP BY 1, 2",
    "ranked": "SELECT *, RANK() OVER (PARTITION BY day ORDER BY revenue DESC) AS place "
    "FROM revenue",
    "top3": "SELECT * FROM ranked WHERE place <= 3 ORDER BY day, place, company",
}
BY_HAND = """
    SELECT * FROM (
      SELECT day, company, SUM(sale) AS revenue,
             RANK() OVER (PARTITION BY day ORDER BY SUM(sale) DESC) AS place
      FROM sales WHERE day >= 3 GROUP BY 1, 2) r
    WHERE place <= 3 ORDER BY day, place, company
"""
Command = tuple[list[str], str]


def extra_time(space: Workspace, command: Command, bare: Command) -> Cost:
    """How much longer a command takes than the same program with next to nothing to do."""

    def seconds(arguments: list[str], stdin: str) -> float:
        started = time.perf_counter()
        result = space.run(arguments, stdin)
        require_equal(" ".join(arguments), result.stderr, "")
        return time.perf_counter() - started

    return Cost(
        statistics.median(seconds(*command) - seconds(*bare) for _ in range(QUICK_ROUNDS)), 0
    )


def write_notebook(space: Workspace, name: str, cells: dict[str, str], action: str) -> list[str]:
    """Gives the command for its last cell."""
    space.write(name, notebook_of(cells))
    return [space.env["ROUX"], "notebook", action, name, list(cells)[-1]]


def compiling(space: Workspace, cells: dict[str, str]) -> Cost:
    command = write_notebook(space, "many.md", cells, "sql")
    bare = write_notebook(space, "one.md", {"one": "SELECT 1"}, "sql")
    return extra_time(space, (command, ""), (bare, ""))


def chain_against_planning(space: Workspace, n_cells: int) -> Figure:
    cells = chain(n_cells, "SELECT day AS k, sale AS v FROM sales")
    ours = compiling(space, cells)
    sql = space.run(write_notebook(space, "many.md", cells, "sql")).stdout
    explain = "EXPLAIN QUERY PLAN" if space.database == "sqlite" else "EXPLAIN"
    client = space.client()
    theirs = extra_time(space, (client, f"{explain} {sql};"), (client, f"{explain} SELECT 1;"))
    detail = f"{ours.seconds * 1000:.1f} ms against {theirs.seconds * 1000:.1f} ms"
    what = f"compiling {n_cells} cells / planning them"
    return Figure(what, ours.seconds / theirs.seconds, "x", 1, detail)


def diamonds(bench: Bench, space: Workspace, n: int) -> Iterator[Figure]:
    few, many = ladder(n), ladder(10 * n)
    what = f"{10 * n} diamonds / {n}"
    sizes = [len(space.run(write_notebook(space, "d.md", c, "sql")).stdout) for c in (many, few)]
    detail = f"{sizes[0]:,} bytes against {sizes[1]:,}"
    yield Figure(f"{what}, the SQL's length", sizes[0] / sizes[1], "x", SCALING_TARGET, detail)
    runs = {"few": few, "many": many}
    commands = {key: write_notebook(space, f"{key}.md", runs[key], "run") for key in runs}
    require_equal(what, space.run(commands["many"]).stdout.split()[-1], str(10 * n))
    costs = bench.medians(lambda: {key: measure(space, commands[key]) for key in runs})
    yield ratio(f"{what}, running", costs["many"], costs["few"], SCALING_TARGET)


def against_hand_written(bench: Bench, database: Database) -> Iterator[Figure]:
    with workspace(bench.context, database) as space:
        space.write("flow.lua", "")
        measure(space, space.client(), SALES.format(rows=bench.size(ROWS)))
        yield chain_against_planning(space, CHAIN)
        yield from diamonds(bench, space, DIAMONDS)

        commands = {
            "cell": [*write_notebook(space, "top.md", CELLS, "run"), "--format=csv"],
            "hand": [space.env["ROUX"], "sql", "--format=csv", BY_HAND],
        }
        require_equal("top3", *(space.run(command).stdout for command in commands.values()))
        costs = Bench(bench.context, bench.scale, 3 * bench.repeat).medians(
            lambda: {name: measure(space, command) for name, command in commands.items()}
        )
    yield ratio("a compiled cell / written by hand", costs["cell"], costs["hand"], RUN_TARGET)
