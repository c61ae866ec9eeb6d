"""A client for Trino that shares nothing with Roux's. As a program, it runs the statements on its
standard input at the URL in its argument, and prints rows as sqlite3 does."""

import json
import sys
from typing import Any
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

TIMEOUT_S = 120


class QueryError(Exception):
    pass


def run(url: str, sql: str) -> list[list[Any]]:
    parts = urlsplit(url)
    headers = {"X-Trino-User": parts.username or "roux", "X-Trino-Time-Zone": "UTC"}
    headers["X-Trino-Client-Capabilities"] = "PARAMETRIC_DATETIME"
    headers |= zip(("X-Trino-Catalog", "X-Trino-Schema"), parts.path.split("/")[1:], strict=False)
    request = Request(f"http://{parts.hostname}:{parts.port}/v1/statement", sql.encode(), headers)
    opener = build_opener(ProxyHandler({}))
    rows = []
    while True:
        with opener.open(request, timeout=TIMEOUT_S) as response:
            page = json.load(response)
        if "error" in page:
            raise QueryError(page["error"]["message"])
        rows += [] if "updateType" in page else page.get("data", [])
        if "nextUri" not in page:
            return rows
        request = Request(page["nextUri"], headers=headers)


def has_started(port: int) -> bool:
    """Whether the node on that port has loaded all its catalogs."""
    opener = build_opener(ProxyHandler({}))
    with opener.open(f"http://127.0.0.1:{port}/v1/info", timeout=TIMEOUT_S) as response:
        return not json.load(response)["starting"]


def main() -> None:
    for statement in filter(str.strip, f"{sys.stdin.read()}\n".split(";\n")):
        try:
            rows = run(sys.argv[1], statement)
        except QueryError as error:
            sys.exit(str(error))
        for row in rows:
            print(*("" if value is None else value for value in row), sep="|")


if __name__ == "__main__":
    main()
