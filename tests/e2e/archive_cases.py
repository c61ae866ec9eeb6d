"""Seeded events and queries, for comparing a table that has an archive with one that has none."""

import json
import random
from typing import Any

from harness.served import OWNER_TOKEN, Served

START_S = 1767225600  # 2026-01-01
DAY_S = 86400
LONG_NAME = "a_name_that_is_longer_than_the_sixty_three_bytes_which_postgresql_keeps_"

FIELDS: dict[str, list[Any]] = {
    "host": ["web", "Web", "web ", "wéb", "", "o'hara\\", "Z"],
    "status": [200, 200, 404, 500, "500", "n/a", True],
    "tags": [["a"], ["a", "b"], [], ["\0", '"'], "a", [1, 2]],
    "big": [2**62, -(2**62), 2**63 - 1, -(2**63), 2**53 + 1],
    "ok": [True, False],
    "Host": ["upper", "nul\0byte"],
    "http": [{"path": "/a"}, {"path": "/b"}],
    "http_path": [1, 2],
    "xmin": [7],
    "_roux_us": [3],
    'é"; --': ["odd"],
    LONG_NAME + "1": [1],
    LONG_NAME + "2": [2],
    "sample_rate": [1, 10, 10, 1000],
}

KEYS = [
    *("host", "status", "tags", "ok", '"Host"', "http.path", "http_path", "lower(host)", "late"),
    *("n > 10", "n / 7", "time_bucket(20, ms)", "sample_rate", "absent", "extract(dow FROM time)"),
    *(f"date_trunc('{unit}', time)" for unit in ("day", "week", "month")),
    "time_bucket(INTERVAL '7 hours', time)",
    "date(time)",
]
NUMBERS = ["n", "ms", "status", "n * 2", "late", "ok"]
AGGREGATES = [
    *("count(*)", "samples()", "samples(ms)", "count(tags)", "min(time)", "max(time)", "max(host)"),
    *("min(big)", "max(big)", "avg(big / 4503599627370496)", "count(DISTINCT host)", "max(tags)"),
    *("histogram(status)", "approx_count_distinct(n)", "margin(count(*))", "count_if(n >= 0)"),
    *("sum(n) FILTER (WHERE ms < 50)", "samples() FILTER (WHERE host = 'web')", "samples() / 2"),
    *(f"{name}({x})" for name in ("sum", "avg", "min", "max", "median") for x in NUMBERS),
]
CONDITIONS = [
    *("host = 'web'", "host > 'Z'", "host IN ('Web', 'o''hara\\', '')", "host LIKE 'w%'"),
    *("status = 500", "status = '500'", "status >= 404", "status <> 200", "status IS NULL"),
    *("n < 0", "5 <= n", "ms > 40", "ms <= 12.25", "n IS 3", "big > 9007199254740992", "ok"),
    *("ok = 1", "any(tags, 'b')", "late > 1", "n BETWEEN -3 AND 20", "absent = 1"),
    *(f"time {op} '2026-01-0{day} 12:00'" for op in ("<", ">=") for day in (2, 5, 8)),
    "time < TIMESTAMP '2026-01-09' - INTERVAL '4 days'",
    "n IN (SELECT n FROM {table} WHERE status = 404)",
]
WHOLE = [
    "SELECT * FROM {table} ORDER BY id",
    "SELECT id FROM {table} ORDER BY time, id DESC LIMIT 9 OFFSET 2",
    "SELECT id FROM {table} WHERE host LIKE 'z' ORDER BY time DESC, id LIMIT 40",
    "SELECT samples() FROM (SELECT id FROM {table} WHERE n < 0) HAVING samples() > 5",
    "SELECT a.id, b.id FROM {table} a JOIN {table} b ON a.id = b.n ORDER BY 1, 2",
    "SELECT ok, sum(count(*)) OVER (ORDER BY ok) FROM {table} GROUP BY 1 ORDER BY 1",
    "SELECT big, sum(big), avg(big) FROM {table} WHERE big = 9007199254740993 AND n > 25"
    " AND sample_rate IS NULL GROUP BY 1",
    "SELECT avg(big) FROM {table}",
    "SELECT max(time) FROM {table} WHERE id < 20",
]
OBSERVED = [
    "SELECT time, observed_time FROM {table} ORDER BY 1, 2",
    "SELECT min(observed_time), max(observed_time), count(observed_time) FROM {table}",
    "SELECT observed_time, count(*) FROM {table} GROUP BY 1 ORDER BY 1",
    "SELECT date_trunc('day', observed_time), count(*) FROM {table} GROUP BY 1 ORDER BY 1",
    "SELECT count(*) FROM {table} WHERE observed_time > '2026-01-01 00:00:06'",
    f"SELECT count(*) FROM {{table}} WHERE observed_time < {START_S + 6}",
]


def send_observed_logs(server: Served, table: str, connection: str = "live") -> None:
    """Four, of which three have an observed_time."""
    start_ns = START_S * 10**9
    records = [{"timeUnixNano": str(start_ns + i * 10**9)} for i in range(4)]
    for record, late_us in zip(records, (5_000_001, 5_000_001, DAY_S * 10**6), strict=False):
        record["observedTimeUnixNano"] = str(start_ns + late_us * 1000)
    reply = server.fetch(
        "POST",
        f"/api/v1/otlp/{connection}/{table}/v1/logs",
        json.dumps({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}).encode(),
        Authorization=f"Bearer {OWNER_TOKEN}",
        Content_Type="application/json",
    )
    assert reply.status == 200, reply.body


def events(rng: random.Random, ids: range, last_day: int) -> str:
    """Lines of any day up to the last, so that most come late. Many share a time."""
    lines = []
    for each in ids:
        event = {name: rng.choice(some) for name, some in FIELDS.items() if rng.random() < 0.6}
        event |= {"id": each, "time": START_S + rng.randrange(last_day * 8) * DAY_S // 8}
        event["n"] = rng.choice([None, rng.randint(-30, 30), rng.randint(-30, 30)])
        event["ms"] = rng.choice([None, rng.randrange(100), rng.randrange(400) / 4 + 0.125])
        if ids.start:
            event["late"] = rng.choice([1, 2, 2.5, "x"])
        lines.append(json.dumps(event) + "\n")
    return "".join(lines)


def condition(rng: random.Random, depth: int = 2) -> str:
    if not depth or rng.random() < 0.5:
        return rng.choice(CONDITIONS)
    form = rng.choice(["({} AND {})", "({} OR {})", "(NOT {} OR {})"])
    return form.format(condition(rng, depth - 1), condition(rng, depth - 1))


def query(rng: random.Random) -> str:
    keys = rng.sample(KEYS, rng.choice([0, 0, 1, 1, 2]))
    columns = ", ".join(keys + rng.sample(AGGREGATES, rng.randint(1, 4)))
    where = f" WHERE {condition(rng)}" if rng.random() < 0.7 else ""
    return f"SELECT {columns} FROM {{table}}{where}{' GROUP BY ALL' if keys else ''}"
