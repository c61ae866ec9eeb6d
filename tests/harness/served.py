"""Runs "roux serve" on a free port of 127.0.0.1, and calls its API."""

import json
import re
import signal
import ssl
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPConnection, HTTPMessage, HTTPSConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

from harness import json_schema
from harness.workspace import Workspace

OWNER_TOKEN = "the-owner-s-token-in-tests"
PATIENCE_S = 120


def path_of(route: str) -> str:
    return route if route.startswith("/") else f"/api/v1/{route}"


@dataclass(frozen=True)
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:  # noqa: ANN401
        return json.loads(self.body)


@dataclass
class Served:
    space: Workspace
    process: "subprocess.Popen[bytes]"
    url: str
    tls: ssl.SSLContext | None = None

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1", urlsplit(self.url).port or 0

    def connect(self) -> HTTPConnection:
        if self.tls:
            return HTTPSConnection(*self.address, timeout=PATIENCE_S, context=self.tls)
        return HTTPConnection(*self.address, timeout=PATIENCE_S)

    def fetch(
        self, method: str, path: str, body: bytes | Iterable[bytes] | None = None, **headers: str
    ) -> Reply:
        """Just what is given. A header's name has _ for -."""
        with closing(self.connect()) as connection:
            spelt = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, path, body, spelt)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    @cached_property
    def description(self) -> dict[str, Any]:
        return dict(self.fetch("GET", "/api/v1/openapi.json").json)

    def check_against_description(self, method: str, path: str, reply: Reply) -> None:
        responses = next(
            methods[method.lower()]["responses"]
            for pattern, methods in self.description["paths"].items()
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", pattern), path)
            and method.lower() in methods
        )
        content = responses["200" if reply.status == 200 else "default"]["content"]
        if schema := content[reply.headers["Content-Type"]].get("schema"):
            schemas = self.description["components"]["schemas"]
            faults = list(json_schema.faults(reply.json, schema, schemas))
            assert not faults, f"{method} {path} is not as described: {faults[:5]}"

    def call(
        self, method: str, route: str, /, *, token: str = OWNER_TOKEN, **params: object
    ) -> Reply:
        """A route under /api/v1/, whose answer must be as the server describes it."""
        path, bearer = path_of(route), f"Bearer {token}"
        if method == "GET":
            texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in params.items()}
            reply = self.fetch(method, f"{path}?{urlencode(texts)}", Authorization=bearer)
        else:
            reply = self.fetch(method, path, json.dumps(params).encode(), Authorization=bearer)
        self.check_against_description(method, path.partition("?")[0], reply)
        return reply

    def ask(
        self,
        method: str,
        route: str,
        /,
        *,
        status: int = 200,
        token: str = OWNER_TOKEN,
        **params: object,
    ) -> Any:  # noqa: ANN401
        """The same, giving the JSON of an answer with that status."""
        reply = self.call(method, route, token=token, **params)
        assert reply.status == status, f"{method} {route}: {reply.status} {reply.body[:2000]!r}"
        return reply.json

    def add_user(self, name: str, role: str, password: str = "") -> str:
        """Gives their token."""
        command = [self.space.env["ROUX"], "user", "add", name, "--role", role]
        result = self.space.run(command + ["--password-stdin"] * bool(password), password)
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def sign_in_link(self, token: str = OWNER_TOKEN, path: str = "/") -> str:
        return f"{self.url}{path}#token={token}"

    def log(self) -> str:
        return (self.space.folder.parent / "serve.log").read_text(errors="replace")


@contextmanager
def served(space: Workspace, *flags: str, token: str = OWNER_TOKEN) -> Iterator[Served]:
    """On leaving, the server must still be running, and stop cleanly when it is told to."""
    command = ["env", f"ROUX_TOKEN={token}", space.env["ROUX"], "serve", "--port", "0", *flags]
    log_path = space.folder.parent / "serve.log"
    with log_path.open("wb") as log, space.start(command, stderr=log.fileno()) as process:
        assert process.stdout
        greeting = process.stdout.readline().decode()
        assert greeting, log_path.read_text()
        server = Served(space, process, greeting.split()[-1])
        yield server
        assert process.poll() is None, server.log()
        process.send_signal(signal.SIGTERM)
        assert process.wait(PATIENCE_S) == 0, server.log()
