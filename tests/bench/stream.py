"""Memory while a large table streams: to the other database, to a file and back, and into Lua."""

from collections.abc import Iterator

from bench.measure import Bench, Figure, measure, measure_build, memory, require_equal
from harness.servers import Database
from harness.workspace import workspace

ROWS = 20_000_000
SOURCE = """
    CREATE TABLE source (id bigint, amount bigint, label text);
    INSERT INTO source
    WITH RECURSIVE g(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM g WHERE i < 299),
        ids(id) AS (SELECT (a.i * 300 + b.i) * 300 + c.i + 1 FROM g a, g b, g c)
    SELECT id, id % 1000, 'customer ' || (id % 9973) FROM ids WHERE id <= {rows};
"""
TOTALS = "SELECT count(*), sum(id), sum(amount), sum(length(label)) FROM {table}"
FLOW = """
connection "other" { url = env "OTHER_URL" }
dataset "big" { table = "source" }
dataset "exported" { file = "exported.csv" }
recipe.sync "copied" { input = "big", connection = "other" }
recipe.sync "exported" { input = "big" }
recipe.sync "imported" { input = "exported" }
recipe.lua "summed" { inputs = { "big" }, script = "sum.lua" }
"""
SUM_SCRIPT = """
local roux = require "roux"
local n, ids, amounts, letters = 0, 0, 0, 0
for row in roux.executor(roux.dataset "big"):query_to_iter("SELECT * FROM big") do
  n, ids, amounts, letters = n + 1, ids + row.id, amounts + row.amount, letters + #row.label
end
roux.dataset("summed"):write_with_schema(roux.frame {
  columns = { "n", "ids", "amounts", "letters" }, rows = { { n, ids, amounts, letters } },
})
"""


def peak_memory(bench: Bench, database: Database) -> Iterator[Figure]:
    rows = bench.size(ROWS)
    other_database: Database = "postgres" if database == "sqlite" else "sqlite"
    with (
        workspace(bench.context, database) as space,
        workspace(bench.context, other_database) as other,
    ):
        measure(space, space.client(), SOURCE.format(rows=rows))
        expected = space.query(TOTALS.format(table="source"))
        space.env["OTHER_URL"] = other.url.replace("sqlite:", f"sqlite:{other.folder}/")
        space.write("flow.lua", FLOW)
        space.write("sum.lua", SUM_SCRIPT)

        for recipe, what in (
            ("copied", f"sync to {other_database}"),
            ("exported", "sync to a file"),
            ("imported", "sync from that file"),
            ("summed", "query_to_iter"),
        ):
            yield memory(f"{rows:,} rows, {what}", measure_build(space, "--only", recipe))

        require_equal("the copy", other.query(TOTALS.format(table="copied")), expected)
        require_equal("the file", space.query(TOTALS.format(table="imported")), expected)
        require_equal("the sum in Lua", space.query("SELECT * FROM summed"), expected)
