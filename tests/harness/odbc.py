"""PostgreSQL and SQLite again, through their ODBC drivers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from urllib.parse import urlsplit

from harness.postgres import Postgres
from harness.sqlite import Sqlite

# As a database of which Roux knows nothing, whose user has set the driver up.
AS_UNKNOWN = ";RouxDialect=standard;BoolsAsChar=0;ConnSettings=SET TimeZone TO UTC"


def keywords_of(url: str) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in url.removeprefix("odbc:").split(";"))


class OdbcPostgres:
    def __init__(self, postgres: Postgres, options: str = "") -> None:
        self._postgres = postgres
        self._options = options

    @contextmanager
    def database(self) -> Iterator[str]:
        with self._postgres.database() as native:
            url = urlsplit(native)
            password = f";PWD={url.password}" if url.password else ""
            yield (
                f"odbc:Driver={{PostgreSQL Unicode}};Servername={url.hostname};"
                f"Port={url.port or 5432};Database={url.path[1:]};UID={url.username}"
                f"{password}{self._options}"
            )

    def client(self, url: str) -> list[str]:
        native = urlsplit(self._postgres.url())._replace(path="/" + keywords_of(url)["Database"])
        return self._postgres.client(native.geturl())

    def close(self) -> None:
        pass


class OdbcSqlite(Sqlite):
    def database(self) -> AbstractContextManager[str]:
        return nullcontext("odbc:Driver={SQLite3};Database=warehouse.db")

    def client(self, url: str) -> list[str]:
        return super().client(keywords_of(url)["Database"])
