"""A Trino cluster, of a coordinator and one worker, that belongs to one run of the tests."""

import base64
import hashlib
import hmac
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import SkipTest
from urllib.parse import urlsplit

from harness import trino_client

START_TIMEOUT_S = 600
USER = "roux"
PASSWORD = "s3cret/p@ss word"
PLUGINS = ("iceberg", "hive", "tpch", "password-authenticators")
JVM_FLAGS = [
    "-Xmx2G",
    "-XX:+ExitOnOutOfMemoryError",
    "-Djdk.attach.allowAttachSelf=true",
    "-Dfile.encoding=UTF-8",
    # Or the Hive and Iceberg plugins would ask a cloud's metadata service who they are.
    "-Dcom.amazonaws.sdk.disableEc2Metadata=true",
    "-Daws.disableEc2Metadata=true",
]
# Tests run small queries for minutes, which never repays an optimizing compiler.
BRIEF_JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256M", "-Xverify:none"]
BRIEF_JVM_FLAGS += ["-XX:+UseSerialGC", "-Xms1G", "-XX:MetaspaceSize=512M"]
BRIEF_JVM_FLAGS += ["-XX:+UseTransparentHugePages", "-Djol.skipHotspotSAAttach=true"]
BRIEF_SETTINGS: dict[str, object] = {
    "task.concurrency": 1,
    # A node goes through all that it remembers, several times a second; by default, 15 minutes.
    "task.info.max-age": "20s",
    "query.min-expire-age": "2m",
    # With one worker, a stage that spreads rows among writers has nothing to do.
    "redistribute-writes": "false",
    "scale-writers": "false",
    "task.scale-writers.enabled": "false",
}


def installation() -> Path:
    """The conda environment that holds the server and its Java."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    home = Path(os.environ.get("ROUX_TRINO_HOME") or cache / "roux" / "trino")
    if not (home / "opt" / "trino-server").is_dir():
        raise SkipTest(f"{home} has no Trino; put micromamba on PATH, and ./dev test installs it")
    return home


def write_properties(path: Path, properties: dict[str, object]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))


def reserve_port() -> socket.socket:
    """Java takes long to get to its ports. Until then, this keeps others off but lets it bind."""
    reservation = socket.socket()
    reservation.bind(("127.0.0.1", 0))
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    return reservation


def base64_url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Cluster:
    """Has the catalogs iceberg, hive and tpch. Over HTTP anyone may be any user; over HTTPS it
    takes PASSWORD or a token."""

    def __init__(self, folder: Path, *, brief: bool) -> None:
        self.folder = folder
        self._reservations = [reserve_port() for _ in range(3)]
        self.port, self.tls_port, self._worker_port = (
            reservation.getsockname()[1] for reservation in self._reservations
        )
        self.certificate = folder / "certificate.pem"
        self.url = f"trino://{USER}@127.0.0.1:{self.port}/iceberg"
        self._brief = brief
        self._key = secrets.token_bytes(32)
        self._nodes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        (self.folder / "plugin").mkdir()
        for name in PLUGINS:
            (self.folder / "plugin" / name).symlink_to(
                installation() / "opt" / "trino-server" / "plugin" / name
            )
        self._start_node("coordinator", self._coordinator_settings())
        self.start_worker()

    def start_worker(self) -> None:
        self._start_node(
            "worker", {"coordinator": "false", "http-server.http.port": self._worker_port}
        )
        deadline = time.monotonic() + START_TIMEOUT_S
        while not self._runs_queries():
            for name, node in self._nodes.items():
                if node.poll() is not None or time.monotonic() > deadline:
                    log = (self.folder / name / "log").read_text()
                    raise RuntimeError(f"Trino's {name} did not start:\n{log[-4000:]}")
            time.sleep(0.25)

    def kill(self, name: str) -> None:
        node = self._nodes.pop(name)
        node.kill()
        node.wait()

    def close(self) -> None:
        for name in list(self._nodes):
            self.kill(name)
        for reservation in self._reservations:
            reservation.close()

    def token(self) -> str:
        """A JSON Web Token for USER."""
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": USER})
        signed = ".".join(base64_url(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{base64_url(hmac.digest(self._key, signed.encode(), 'sha256'))}"

    def _runs_queries(self) -> bool:
        with suppress(OSError, trino_client.QueryError):
            # A worker that takes another's place is sent tasks before it is ready for them all.
            if all(map(trino_client.has_started, (self.port, self._worker_port))):
                return bool(trino_client.run(self.url, "SELECT max(name) FROM tpch.tiny.region"))
        return False

    def _coordinator_settings(self) -> dict[str, object]:
        key = self.folder / "key.pem"
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=roux"]
        request += ["-addext", "subjectAltName=IP:127.0.0.1"]
        request += ["-keyout", str(key), "-out", str(self.certificate)]
        subprocess.run(request, capture_output=True, check=True)
        key.write_text(key.read_text() + self.certificate.read_text())

        salt = secrets.token_bytes(16)
        digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, 1000)
        (self.folder / "passwords").write_text(f"{USER}:1000:{salt.hex()}:{digest.hex()}\n")
        write_properties(
            self.folder / "coordinator" / "etc" / "password-authenticator.properties",
            {
                "password-authenticator.name": "file",
                "file.password-file": self.folder / "passwords",
            },
        )
        (self.folder / "token.key").write_bytes(base64.b64encode(self._key))
        return {
            "coordinator": "true",
            "node-scheduler.include-coordinator": "false",
            "http-server.http.port": self.port,
            "http-server.https.enabled": "true",
            "http-server.https.port": self.tls_port,
            "http-server.https.keystore.path": key,
            "http-server.authentication.type": "PASSWORD,JWT",
            "http-server.authentication.jwt.key-file": self.folder / "token.key",
            "http-server.authentication.allow-insecure-over-http": "true",
            "web-ui.enabled": "false",
        }

    def _write_catalogs(self, etc: Path) -> None:
        catalogs: dict[str, dict[str, object]] = {
            "iceberg": {
                "iceberg.catalog.type": "TESTING_FILE_METASTORE",
                "iceberg.extended-statistics.collect-on-write": not self._brief,
                "iceberg.table-statistics-enabled": not self._brief,
            },
            "hive": {"hive.metastore": "file", "hive.security": "allow-all"},
            "tpch": {},
        }
        for name, settings in catalogs.items():
            if settings:
                settings["hive.metastore.catalog.dir"] = (self.folder / name).as_uri()
            write_properties(
                etc / "catalog" / f"{name}.properties", {"connector.name": name} | settings
            )

    def _start_node(self, name: str, settings: dict[str, object]) -> None:
        home = self.folder / name
        self._write_catalogs(home / "etc")
        shared = {
            "node.environment": "test",
            "node.id": name,
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "plugin.dir": self.folder / "plugin",
            "discovery.uri": f"http://127.0.0.1:{self.port}",
            "internal-communication.shared-secret": self._key.hex(),
            "http-server.log.enabled": "false",
        }
        if self._brief:
            shared |= BRIEF_SETTINGS
        write_properties(home / "etc" / "config.properties", shared | settings)
        command = [str(installation() / "bin" / "java"), *JVM_FLAGS]
        command += BRIEF_JVM_FLAGS if self._brief else []
        command += ["-cp", f"{installation()}/opt/trino-server/lib/*"]
        command += ["-Dconfig=etc/config.properties", "io.trino.server.TrinoServer"]
        with (home / "log").open("wb") as log:
            # In a session of its own, so that Ctrl-C leaves it up while the cases clean up.
            self._nodes[name] = subprocess.Popen(
                command,
                cwd=home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


class Trino:
    """Starts when first asked for its URL, unless it was given the URL of a running cluster."""

    def __init__(self, url: str | None = None, *, brief: bool = True) -> None:
        self._url = url
        self._brief = brief
        self._cluster: Cluster | None = None
        self._lock = threading.Lock()
        self._cleanup = ExitStack()
        self._users = threading.Condition()
        self._n_users = 0

    def cluster(self) -> Cluster:
        """One that the tests started, for what they cannot ask of somebody else's."""
        with self._lock:
            if not self._cluster:
                folder = tempfile.TemporaryDirectory(prefix="roux-trino-")
                cluster = Cluster(Path(self._cleanup.enter_context(folder)), brief=self._brief)
                self._cleanup.callback(cluster.close)
                cluster.start()
                self._cluster = cluster
            return self._cluster

    @contextmanager
    def database(self) -> Iterator[str]:
        """The URL of a new, empty schema, which is dropped afterwards."""
        server = urlsplit(self._url or self.cluster().url)
        schema = f"roux_{uuid.uuid4().hex[:12]}"
        url = server._replace(path=f"/{server.path.split('/')[1]}/{schema}").geturl()
        with self._users:
            trino_client.run(url, f"CREATE SCHEMA {schema}")
            self._n_users += 1
        try:
            yield url
        finally:
            with self._users:
                self._n_users -= 1
                self._users.notify_all()
            if self._url:  # the tests' own cluster goes as a whole
                trino_client.run(url, f"DROP SCHEMA {schema} CASCADE")

    @contextmanager
    def alone(self) -> Iterator[Cluster]:
        """For a test that has a database, and harms the cluster: no other has one meanwhile."""
        with self._users:
            self._users.wait_for(lambda: self._n_users == 1)
            yield self.cluster()

    def client(self, url: str) -> list[str]:
        return [sys.executable, trino_client.__file__, url]

    def close(self) -> None:
        self._cleanup.close()
