"""Made-up workloads, the same on every run: generate.py landings|events|models N writes one out."""

import json
import random
import sys
from collections.abc import Iterator

SEED = 1
MAKERS: dict[str, float] = {
    "Boeing": 50,
    "Airbus": 25,
    "McDonnell Douglas": 8,
    "Bombardier": 6,
    "Embraer": 5,
    **dict.fromkeys(["Beechcraft", "Cessna", "DeHavilland"], 1),
    **dict.fromkeys(["Fokker", "Gulfstream", "Lockheed"], 0.5),
    **dict.fromkeys(["Learjet", "Ilyushin", "Antonov", "Dassault", "Tupolev"], 0.3),
}
REGIONS = (
    "US",
    "Asia",
    "Europe",
    "Canada",
    "Mexico",
    "Middle East",
    "Australia / Oceania",
    "Central America",
)
COUNTRIES = {
    "US": 30,
    "DE": 8,
    "IN": 15,
    "BR": 9,
    "JP": 6,
    "GB": 6,
    "FR": 5,
    "CA": 4,
    "MX": 4,
    "ID": 6,
    "NG": 4,
    "AU": 3,
}
STATUSES = {200: 85, 201: 4, 304: 5, 404: 4, 500: 1.5, 503: 0.5}
ENDPOINTS = {f"/api/v{1 + i % 3}/r{i}": 1 / (i + 1) for i in range(200)}
NEW_YEAR_2026 = 1767225600
LANDINGS_COLUMNS = {
    "Activity Period": "bigint",
    "Landed On": "date",
    "Operating Airline": "text",
    "IATA Code": "text",
    "GEO Region": "text",
    "Landing Aircraft Type": "text",
    "Aircraft Manufacturer": "text",
    "Aircraft Model": "text",
    "Landing Count": "bigint",
    "Total Landed Weight": "bigint",
    "Fee": "double precision",
}


def landings(n: int) -> Iterator[str]:
    """The lines of a CSV file: monthly landings by airline and aircraft."""
    rng = random.Random(SEED)
    airlines = [f"Airline {i}" if i % 9 else f'"Airline {i}, Inc."' for i in range(110)]
    yield ",".join(LANDINGS_COLUMNS) + "\n"
    for i, maker in enumerate(rng.choices(list(MAKERS), list(MAKERS.values()), k=n)):
        year, month = 2005 + i * 11 // n, rng.randrange(1, 13)
        a, count = rng.randrange(110), rng.randrange(1, 400)
        yield (
            f"{year}{month:02},{year}-{month:02}-{rng.randrange(1, 29):02},{airlines[a]},"
            f"{chr(65 + a % 26)}{chr(65 + a // 26)},{REGIONS[a % 8]},"
            f"{'Passenger' if rng.random() < 0.85 else 'Freighter'},{maker},"
            f"M{rng.randrange(90)},{count},{count * rng.randrange(40000, 800000)},"
            f"{rng.randrange(10000, 999999) / 100:.2f}\n"
        )


def events(n: int) -> Iterator[str]:
    """JSON lines: one day of web requests, nearly in time order."""
    rng = random.Random(SEED)
    endpoints = rng.choices(list(ENDPOINTS), list(ENDPOINTS.values()), k=n)
    countries = rng.choices(list(COUNTRIES), list(COUNTRIES.values()), k=n)
    statuses = rng.choices(list(STATUSES), list(STATUSES.values()), k=n)
    for i in range(n):
        yield (
            f'{{"time":{NEW_YEAR_2026 + i * 86400 // n + rng.randrange(3)},'
            f'"host":"web{rng.randrange(500):03}","endpoint":"{endpoints[i]}",'
            f'"country":"{countries[i]}","status":{statuses[i]},'
            f'"latency_ms":{int(rng.lognormvariate(4, 1))},"bytes":{rng.randrange(200, 60000)},'
            f'"user_id":{rng.randrange(1000000)}}}\n'
        )


def models(n: int) -> Iterator[tuple[str, str]]:
    """The name and query of each table in a DAG of 100-row tables, in dependency order."""
    rng = random.Random(SEED)
    for i in range(n):
        if i < 10:
            query = (
                "WITH RECURSIVE g(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM g WHERE id < 100) "
                f"SELECT id, id * {i + 1} AS v FROM g"
            )
        else:
            a, b = rng.sample(range(max(0, i - 50), i), 2)
            query = f"SELECT a.id, (a.v + b.v) % 1000 AS v FROM m{a} a JOIN m{b} b ON a.id = b.id"
        yield f"m{i}", query


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["landings", size]:
            sys.stdout.writelines(landings(int(size)))
        case ["events", size]:
            sys.stdout.writelines(events(int(size)))
        case ["models", size]:
            for name, query in models(int(size)):
                print(json.dumps({"name": name, "query": query}))
        case _:
            sys.exit(__doc__)
