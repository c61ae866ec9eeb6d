"""The databases that tests run on. A server starts when a test first needs it."""

import os
from contextlib import AbstractContextManager, ExitStack
from typing import Literal, Protocol, get_args

from harness.mariadb import MariaDb
from harness.odbc import AS_UNKNOWN, OdbcPostgres, OdbcSqlite
from harness.postgres import Postgres
from harness.sqlite import Sqlite
from harness.trino import Trino

Database = Literal[
    "sqlite", "postgres", "mariadb", "odbc_postgres", "odbc_sqlite", "odbc_standard", "trino"
]
ALL_DATABASES: tuple[Database, ...] = get_args(Database)


class Server(Protocol):
    def database(self) -> AbstractContextManager[str]:
        """The URL of a new, empty database, which is dropped afterwards."""

    def client(self, url: str) -> list[str]:
        """A command that runs the SQL on its standard input, and prints each row as a|b."""

    def close(self) -> None: ...


class Servers:
    """A durable server has its default settings, and is never one that the user runs."""

    def __init__(self, *, durable: bool = False) -> None:
        given = None if durable else os.environ.get("ROUX_TEST_POSTGRES_URL")
        postgres = Postgres(given, durable=durable)
        self._servers: dict[Database, Server] = {
            "sqlite": Sqlite(),
            "postgres": postgres,
            "mariadb": MariaDb(durable=durable),
            "odbc_postgres": OdbcPostgres(postgres),
            "odbc_sqlite": OdbcSqlite(),
            "odbc_standard": OdbcPostgres(postgres, AS_UNKNOWN),
            "trino": Trino(None if durable else os.environ.get("TRINO_URL"), brief=not durable),
        }

    def __getitem__(self, database: Database) -> Server:
        return self._servers[database]

    def close(self) -> None:
        with ExitStack() as stack:
            for server in self._servers.values():
                stack.callback(server.close)
