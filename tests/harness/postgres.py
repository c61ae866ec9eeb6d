"""A PostgreSQL server that belongs to one run of the tests."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

START_TIMEOUT_S = 60


def program(name: str) -> str:
    """One of PostgreSQL's programs. Debian keeps the server's off PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if path := str(installed[-1]) if installed else shutil.which(name):
        return path
    raise FileNotFoundError(f"PostgreSQL's {name} is not installed; ./dev test installs it")


def psql_command(url: str) -> list[str]:
    """Prints rows as sqlite3 does: no header, values between bars."""
    return [program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", url]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Postgres:
    """Starts when first asked for its URL, unless it was given the URL of a running server."""

    def __init__(self, url: str | None = None, *, durable: bool = False) -> None:
        self._url = url
        self._durable = durable
        self._lock = threading.Lock()
        self._cleanup = ExitStack()

    def url(self) -> str:
        """A superuser's."""
        with self._lock:
            self._url = self._url or self._start()
            return self._url

    @contextmanager
    def database(self) -> Iterator[str]:
        """The URL of a new, empty database, which is dropped afterwards."""
        name = f"roux_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(self.url())._replace(path=f"/{name}").geturl()
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def client(self, url: str) -> list[str]:
        return psql_command(url)

    def execute(self, sql: str) -> None:
        subprocess.run([*psql_command(self.url()), "-c", sql], check=True)

    def close(self) -> None:
        self._cleanup.close()

    def _start(self) -> str:
        folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="roux-pg-")))
        as_owner = []
        if os.geteuid() == 0:  # the server refuses to run as root
            shutil.chown(folder, "postgres", "postgres")
            as_owner = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"]

        initdb = [program("initdb"), "-D", "data", "-U", "postgres", "-A", "trust", "--no-sync"]
        initdb += ["-E", "UTF8", "--locale=C.UTF-8"]
        subprocess.run([*as_owner, *initdb], cwd=folder, stdout=subprocess.DEVNULL, check=True)

        port = free_port()
        command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        if not self._durable:
            command += ["-c", "fsync=off", "-c", "full_page_writes=off"]
        log = folder / "log"
        with log.open("wb") as output:
            # In a session of its own, so that Ctrl-C leaves it up while the cases clean up.
            server = subprocess.Popen(
                [*as_owner, *command],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._cleanup.callback(server.wait)
        self._cleanup.callback(server.send_signal, signal.SIGQUIT)

        url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
        deadline = time.monotonic() + START_TIMEOUT_S
        while subprocess.run([program("pg_isready"), "-q", "-d", url], check=False).returncode:
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
            time.sleep(0.05)
        return url
