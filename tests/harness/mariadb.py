"""A MariaDB server that belongs to one run of the tests, reached through its ODBC driver."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.odbc import keywords_of
from harness.postgres import START_TIMEOUT_S, free_port

SERVER = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
CLIENT = Path(__file__).with_name("bin") / "mariadb-rows"


class MariaDb:
    """Its defaults are left as they are, latin1 and all."""

    def __init__(self, *, durable: bool = False) -> None:
        self._durable = durable
        self._port = 0
        self._lock = threading.Lock()
        self._cleanup = ExitStack()

    def port(self) -> int:
        with self._lock:
            self._port = self._port or self._start()
            return self._port

    @contextmanager
    def database(self) -> Iterator[str]:
        name = f"roux_{uuid.uuid4().hex[:12]}"
        self._execute(self.port(), f"CREATE DATABASE {name}").check_returncode()
        try:
            yield (
                "odbc:Driver={MariaDB Unicode};Server=127.0.0.1;"
                f"Port={self.port()};Database={name};UID=root"
            )
        finally:
            self._execute(self.port(), f"DROP DATABASE {name}").check_returncode()

    def client(self, url: str) -> list[str]:
        keywords = keywords_of(url)
        return [str(CLIENT), keywords["Port"], keywords["Database"]]

    def close(self) -> None:
        self._cleanup.close()

    @staticmethod
    def _execute(port: int, sql: str) -> "subprocess.CompletedProcess[bytes]":
        command = [str(CLIENT), str(port), "mysql"]
        return subprocess.run(command, input=sql.encode(), capture_output=True, check=False)

    def _start(self) -> int:
        folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="roux-my-")))
        options = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}"]
        if os.geteuid() == 0:  # the server refuses to run as root
            shutil.chown(folder, "mysql", "mysql")
            options.append("--user=mysql")
        install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"]
        subprocess.run([*install, "--skip-test-db"], capture_output=True, check=True)

        port = free_port()
        options += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        if not self._durable:
            options += ["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"]
            options += ["--innodb-file-per-table=0", "--innodb-doublewrite=0"]
        log = folder / "log"
        with log.open("wb") as output:
            server = subprocess.Popen(
                [SERVER, *options],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._cleanup.callback(server.wait)
        self._cleanup.callback(server.kill)

        deadline = time.monotonic() + START_TIMEOUT_S
        while self._execute(port, "SELECT 1").returncode:
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"MariaDB did not start:\n{log.read_text()}")
            time.sleep(0.05)
        return port
