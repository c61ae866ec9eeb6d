"""A SQLite file in the test's own folder."""

from contextlib import AbstractContextManager, nullcontext


class Sqlite:
    def database(self) -> AbstractContextManager[str]:
        return nullcontext("sqlite:warehouse.db")

    def client(self, url: str) -> list[str]:
        return ["sqlite3", "-bail", "-cmd", ".timeout 60000", url.removeprefix("sqlite:")]

    def close(self) -> None:
        pass
