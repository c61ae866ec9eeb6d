"""Merging recent changes, with checks and the daily periods that follow, against a full rebuild."""

from collections.abc import Iterator
from datetime import date, timedelta

from bench.measure import Bench, Cost, Figure, measure, measure_build, memory, ratio, require_equal
from harness.servers import Database
from harness.workspace import Workspace, workspace

ROWS, CHANGED, DAYS, RECENT_DAYS = 10_000_000, 10_000, 365, 3
TARGET = 0.05
FIRST_DAY = date(2025, 1, 1)
NOW = f"--now={FIRST_DAY + timedelta(DAYS - 1)}T23:00:00Z"
DAY_OF = {
    "sqlite": "date('{first}', '+' || {n} || ' days')",
    "postgres": "DATE '{first}' + {n}::int",
}
SOURCE = """
    CREATE TABLE orders
        (id bigint, day date, customer bigint, status text, amount bigint, version bigint);
    INSERT INTO orders
    WITH RECURSIVE g(id) AS
        (SELECT CAST(0 AS bigint) UNION ALL SELECT id + 1 FROM g WHERE id < {rows} - 1)
    SELECT id, {day}, id * 7919 % 100003, 'placed', id % 977, id FROM g;
    CREATE INDEX by_version ON orders (version);
    CREATE INDEX by_id ON orders (id);
    ANALYZE;
"""
CHANGE = """
    UPDATE orders SET amount = amount + 1, status = 'paid', version = version + {rows}
    WHERE id >= {first} AND id % {step} = 0
"""
FLOW = f"""
recipe.sql "orders_now" {{
  query = "SELECT * FROM orders", write = "merge", key = {{ "id" }}, cursor = "version",
  indexes = {{ "day" }}, checks = {{ check.not_null "id", check.unique "id" }},
}}
recipe.sql "daily" {{
  partition = {{ column = "day", by = "day", since = "{FIRST_DAY}",
                follows = {{ orders_now = "day" }} }},
  query = [[SELECT day, COUNT(*) AS n, SUM(amount) AS total FROM orders_now
            WHERE day >= :partition_start AND day < :partition_end GROUP BY day]],
}}
"""
# The same tables by the quickest way that Roux has: replaced whole, with one query each.
PLAIN_FLOW = """
recipe.sql "whole" {
  query = "SELECT * FROM orders", indexes = { "id", "day" },
  checks = { check.not_null "id", check.unique "id" },
}
recipe.sql "whole_daily" {
  query = "SELECT day, COUNT(*) AS n, SUM(amount) AS total FROM whole GROUP BY day",
}
"""


def one_round(space: Workspace, change: str) -> dict[str, Cost]:
    space.query(change)
    costs = {"merge": measure_build(space, NOW, "daily")}
    costs["whole"] = measure_build(space, NOW, "whole_daily")
    for ours, theirs in (("daily", "whole_daily"), ("orders_now", "whole")):
        sql = (
            "SELECT * FROM {} ORDER BY 1"
            if ours == "daily"
            else "SELECT count(*), sum(version) FROM {}"
        )
        require_equal(ours, space.query(sql.format(ours)), space.query(sql.format(theirs)))
    return costs


def against_rebuild(bench: Bench, database: Database) -> Iterator[Figure]:
    rows, changed = bench.size(ROWS), bench.size(CHANGED)
    step = max(rows * RECENT_DAYS // DAYS // changed, 1)
    change = CHANGE.format(rows=rows, first=rows - changed * step, step=step)
    day = DAY_OF[database].format(first=FIRST_DAY, n=f"(id * {DAYS} / {rows})")
    with workspace(bench.context, database) as space:
        measure(space, space.client(), SOURCE.format(rows=rows, day=day))
        space.write("flow.lua", FLOW + PLAIN_FLOW)
        measure_build(space, NOW, "daily")
        costs = bench.medians(lambda: one_round(space, change))
    yield ratio(f"{changed:,} into {rows:,} / rebuild", costs["merge"], costs["whole"], TARGET)
    yield memory(f"{changed:,} into {rows:,}, peak memory", costs["merge"])
