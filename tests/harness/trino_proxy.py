"""A proxy on 127.0.0.1 in front of the tests' Trino, through which a test spoils some answers."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from harness.trino_client import TIMEOUT_S

HOP_HEADERS = ("connection", "content-length", "transfer-encoding")


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)
    cut_short: bool = False  # the connection ends halfway through the body


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    sql: str  # of the statement that it starts, or goes on with
    forward: Callable[[], Answer]


# None hangs up without an answer.
Tamper = Callable[[Request], Answer | None]


class Proxy(ThreadingHTTPServer):
    def __init__(self, trino_url: str, tamper: Tamper) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.trino = urlsplit(trino_url)
        self.url = self.trino._replace(
            netloc=f"{self.trino.username}@127.0.0.1:{self.server_port}"
        ).geturl()
        self.tamper = tamper
        self.requests: list[Request] = []
        self.statements: dict[str, str] = {}  # by query id


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client that was killed
            super().handle()

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        known = (self.server.statements.get(part) for part in self.path.split("/"))
        sql = next(filter(None, known), body.decode())
        request = Request(self.command, self.path, sql, lambda: self.forward(body))
        self.server.requests.append(request)
        answer = self.server.tamper(request)
        self.close_connection = not answer or answer.cut_short
        if answer:
            self.send_response_only(answer.status)
            for name, value in [*answer.headers, ("Content-Length", str(len(answer.body)))]:
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(answer.body[: len(answer.body) // (2 if answer.cut_short else 1)])

    do_GET = do_POST = do_DELETE = relay  # noqa: N815

    def forward(self, body: bytes) -> Answer:
        """The Host header goes on unchanged, so Trino's links lead back to the proxy."""
        trino = self.server.trino
        with closing(HTTPConnection(trino.hostname or "", trino.port, TIMEOUT_S)) as upstream:
            upstream.putrequest(self.command, self.path, skip_host=True, skip_accept_encoding=True)
            for name, value in self.headers.items():
                upstream.putheader(name, value)
            upstream.endheaders(body)
            response = upstream.getresponse()
            headers = [pair for pair in response.getheaders() if pair[0].lower() not in HOP_HEADERS]
            answer = Answer(response.status, response.read(), headers)
        if body and answer.status == 200:
            self.server.statements[json.loads(answer.body)["id"]] = body.decode()
        return answer


@contextmanager
def proxy(trino_url: str, tamper: Tamper = lambda request: request.forward()) -> Iterator[Proxy]:
    with Proxy(trino_url, tamper) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
