"""What "roux serve" refuses, and what it lives through."""

import json
import re
import socket
import ssl
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from harness.e2e import ProductTest
from harness.served import OWNER_TOKEN, Reply, Served, path_of, served
from harness.servers import Database

FLOW = """
recipe.sql "answer" { query = "SELECT 42 AS n" }
role "viewer" { read = { "answer" } }
role "builder" { can = { "build" } }
role "editor" { can = { "edit" } }
role "collector" { can = { "ingest" } }
"""
ENDLESS = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c) SELECT count(*) FROM c"
BEARER = f"Bearer {OWNER_TOKEN}"
PASSWORD = "correct horse é"


def example_of(schema: dict[str, Any]) -> object:
    return {"integer": 1, "boolean": False, "array": []}.get(schema.get("type", ""), "answer")


def requests_in(description: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any], str]]:
    """For each route: its method, a path, the parameters that it needs, and its right."""
    for pattern, methods in description["paths"].items():
        for method, operation in methods.items():
            path, params = pattern.removeprefix("/api/v1/"), {}
            for param in operation.get("parameters", ()):
                if param["in"] == "path":
                    path = path.replace(f"{{{param['name']}}}", str(example_of(param["schema"])))
                elif param["required"]:
                    params[param["name"]] = example_of(param["schema"])
            content = operation.get("requestBody", {}).get("content", {})
            if schema := content.get("application/json", {}).get("schema"):
                params |= {key: example_of(schema["properties"][key]) for key in schema["required"]}
            yield method.upper(), path, params, operation["x-right"]


def children_of(server: Served) -> set[int]:
    tasks = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return {int(pid) for task in tasks for pid in task.read_text().split()}


def is_dropped_while_sending(client: socket.socket) -> bool:
    try:
        client.send(b"x")
    except ConnectionError:
        return True
    return False


class ServeTest(ProductTest):
    databases: ClassVar[tuple[Database, ...]] = ("sqlite",)

    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)

    def sign_in(self, server: Served, status: int = 200, **given: str) -> Reply:
        reply = server.fetch("POST", "/api/v1/session", json.dumps(given).encode())
        self.assertEqual(reply.status, status, reply.body)
        return reply


class SignInTest(ServeTest):
    def test_every_route_checks_who_asks(self) -> None:
        with served(self.space, "--no-schedule") as server:
            roles = ("viewer", "builder", "editor", "collector")
            tokens = {role: server.add_user(role, role) for role in roles}
            allowed: dict[str, set[str]] = {
                "build": {"builder"},
                "edit": {"editor"},
                "ingest": {"collector"},
                "owner": set(),
            }
            routes = list(requests_in(server.description))
            public = {(method, path) for method, path, _, right in routes if right == "public"}
            self.assertEqual(
                public,
                {
                    ("GET", "health"),
                    ("GET", "openapi.json"),
                    ("POST", "session"),
                    ("DELETE", "session"),
                },
            )
            guarded = [route for route in routes if route[:2] not in public]
            for method, path, params, right in guarded:
                self.assertEqual(server.fetch(method, path_of(path)).status, 401, path)
                server.ask(method, path, status=401, token="wrong", **params)
                for role in set(tokens) - allowed.get(right, set(tokens)):
                    refusal = server.ask(method, path, status=403, token=tokens[role], **params)
                    self.assertRegex(refusal["error"]["message"], "may not|only the flow's owner")

            self.assertEqual(server.ask("GET", "session", token=tokens["editor"])["can"], ["edit"])
            self.assertEqual(server.ask("POST", "builds", token=tokens["builder"]), {"run": 1})
            self.space.write("flow.lua", FLOW.replace('role "viewer"', 'role "other"'))
            for method, path, params, _ in guarded:
                server.ask(method, path, status=403, token=tokens["viewer"], **params)

            self.space.write("flow.lua", "error 'hush'")
            self.assertIn("hush", str(server.ask("GET", "flow", status=503)))
            self.assertNotIn(
                "hush", str(server.ask("GET", "flow", status=503, token=tokens["editor"]))
            )

    def test_a_cookie_serves_only_the_app_and_ends_with_the_password(self) -> None:
        self.build()
        with served(self.space, "--allow-host", "Roux.example") as server:
            token = server.add_user("ann", "builder", PASSWORD)
            set_cookie = self.sign_in(server, name="ann", password=PASSWORD).headers["Set-Cookie"]
            self.assertRegex(set_cookie, "; HttpOnly; SameSite=Strict$")
            cookie = set_cookie.partition(";")[0]

            def status(method: str = "POST", path: str = "query", **headers: str) -> int:
                body = b'{"sql": "SELECT 1"}' if method == "POST" else None
                return server.fetch(
                    method, f"/api/v1/{path}", body, Cookie=cookie, **headers
                ).status

            self.assertEqual(status(Origin=server.url), 200)
            self.assertEqual(status(), 403)
            for origin in ("null", "http://evil.example", "http://127.0.0.1:1", server.url + "0"):
                self.assertEqual(status(Origin=origin), 403, origin)
                self.assertEqual(status(path="session", Origin=origin), 403, origin)
            self.assertEqual(status("GET", "session"), 200)
            self.assertEqual(status("GET", "session", Sec_Fetch_Site="same-site"), 403)
            for host in (
                "evil.example",
                "localhost.evil.example",
                "a@localhost",
                "203.0.113.5",
                "",
            ):
                self.assertEqual(status("GET", "session", Host=host), 403, host)
                self.assertEqual(server.fetch("GET", "/", Host=host).status, 403, host)
            for host in ("localhost:9", "[::1]:9", "roux.EXAMPLE"):
                self.assertEqual(status("GET", "session", Host=host), 200, host)

            self.roux("user", "password", "ann", "--password-stdin", stdin="another one\r\n")
            self.assertEqual(status("GET", "session"), 401)
            reply = self.sign_in(server, name="ann", password="another one")
            cookie = reply.headers["Set-Cookie"].partition(";")[0]
            self.assertEqual(status("DELETE", "session", Origin=server.url), 200)
            self.assertEqual(status("GET", "session"), 401)

            stored = (self.space.folder / ".roux/users.json").read_text()
            for secret in (token, OWNER_TOKEN, "another one", cookie.partition("=")[2]):
                self.assertNotIn(secret, stored + server.log())
            self.roux("user", "remove", "ann")
            server.ask("GET", "session", status=401, token=token)

    def test_guessing_is_slowed(self) -> None:
        with served(self.space) as server:
            server.add_user("ann", "viewer", PASSWORD)
            for name in ("ann", "nobody", "owner", "ann"):
                self.sign_in(server, 401, name=name, password="")
            self.sign_in(server, 401, token="guess")
            refusal = self.sign_in(server, 429, name="ann", password=PASSWORD)
            self.assertIn(int(refusal.headers["Retry-After"]), range(1, 61))
            server.ask("GET", "session")

    def test_the_token_is_made_if_need_be_and_kept_from_the_flow(self) -> None:
        self.space.write("flow.lua", 'variables { seen = env("ROUX_TOKEN", "nothing") }')
        with served(self.space) as server:
            self.assertEqual(server.ask("POST", "query", sql="SELECT :seen")["rows"], [["nothing"]])
            taken = self.roux("serve", "--port", str(server.address[1]), status=1)
            self.assertIn("Address already in use", taken.stderr)
        with served(self.space, token="") as server:
            assert server.process.stdout
            link = server.process.stdout.readline().decode()
            server.ask("GET", "session", status=401, token="")
            self.sign_in(server, token=re.findall("/#token=([0-9a-f]{64})$", link)[0])
        self.space.write("flow.lua", "recipe.sql 'a' {")
        self.assertIn("flow.lua:1", self.roux("serve", "--port", "0", status=2).stderr)

    def test_tls(self) -> None:
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=roux"
        make += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        self.assertEqual(self.space.run(make.split()).returncode, 0)
        with served(self.space, "--tls-cert", "cert.pem", "--tls-key", "key.pem") as server:
            self.assertTrue(server.url.startswith("https://"))
            self.assertRaises(ConnectionError, server.fetch, "GET", "/")
            server.tls = ssl.create_default_context(cafile=self.space.folder / "cert.pem")
            self.assertIn("; Secure", self.sign_in(server, token=OWNER_TOKEN).headers["Set-Cookie"])
            self.assertEqual(server.ask("POST", "query", sql="SELECT 1")["rows"], [[1]])
        swapped = "serve --port 0 --tls-cert key.pem --tls-key cert.pem"
        self.assertIn("cannot use the certificate", self.roux(*swapped.split(), status=2).stderr)


class ClientTest(ServeTest):
    def test_bad_requests_are_refused_by_name(self) -> None:
        with served(self.space) as server:

            def refusal(method: str, path: str, body: bytes | Iterable[bytes] | None = None) -> str:
                reply = server.fetch(method, f"/api/v1/{path}", body, Authorization=BEARER)
                return f"{reply.status} {reply.json['error']['message']}"

            self.assertRegex(refusal("POST", "query", b'{"sql": '), "400 the body is not JSON")
            self.assertRegex(refusal("POST", "query", b"[]"), "400 .* not a JSON object")
            self.assertRegex(refusal("POST", "query", b'{"sql": 1}'), '400 .*"sql"')
            self.assertRegex(refusal("POST", "query", b"[" * 100000), "400")
            self.assertRegex(
                refusal("POST", "builds", b'{"targets": ["--force"]}'), "400 there is no"
            )
            self.assertRegex(refusal("GET", "flow?a=%ff"), "400 .* not UTF-8")
            self.assertRegex(refusal("GET", "query"), "405")
            self.assertRegex(refusal("GET", "../../flow.lua"), "404")
            huge = b" " * (17 << 20)
            self.assertRegex(refusal("POST", "query", huge), "413")
            self.assertRegex(refusal("POST", "query", iter([huge])), "413")  # of no stated length
            self.assertEqual(server.fetch("POST", "/api/v1/session", b" " * 5000).status, 413)

            page = server.fetch("GET", "/../flow.lua")
            self.assertNotIn(b"recipe.sql", page.body)
            policy = page.headers["Content-Security-Policy"]
            self.assertIn("default-src 'none'; script-src 'self';", policy)
            self.assertNotIn("unsafe", policy)
            tag = server.fetch("GET", "/app.js").headers["ETag"]
            self.assertEqual(server.fetch("GET", "/app.js", If_None_Match=tag).status, 304)

    def test_slow_clients_are_dropped(self) -> None:
        head = f"POST /api/v1/query HTTP/1.1\r\nHost: localhost\r\nAuthorization: {BEARER}\r\n"
        with served(self.space, "--patience", "1s") as server, ExitStack() as stack:
            for opening in ("", head + "X-Slow: ", head + "Content-Length: 99999\r\n\r\n"):
                client = stack.enter_context(socket.create_connection(server.address))
                client.sendall(opening.encode())
                self.assertEqual(server.fetch("GET", "/api/v1/health").status, 200)
                self.wait_until(partial(is_dropped_while_sending, client), "it is dropped")


class RunawayTest(ServeTest):
    databases = ("sqlite", "postgres")

    def test_an_endless_query_is_stopped_while_others_are_answered(self) -> None:
        with served(self.space, "--timeout", "3s") as server, ThreadPoolExecutor() as pool:
            endless = pool.submit(server.ask, "POST", "query", status=504, sql=ENDLESS)
            self.assertEqual(server.ask("POST", "query", sql="SELECT 1")["rows"], [[1]])
            self.assertIn("limit of 3 s", endless.result()["error"]["message"])
            self.wait_until(lambda: not self.queries_on_server(), "the database has stopped")

    def test_a_query_ends_with_its_client(self) -> None:
        with served(self.space, "--no-schedule", "--timeout", "1h") as server:
            server.ask("GET", "session")
            workers = children_of(server)
            with closing(server.connect()) as connection:
                body = json.dumps({"sql": ENDLESS})
                connection.request("POST", "/api/v1/query", body, {"Authorization": BEARER})
                if self.space.database == "postgres":
                    self.wait_until(self.queries_on_server, "the query runs")
            self.wait_until(lambda: not workers <= children_of(server), "its worker has ended")
            self.wait_until(lambda: not self.queries_on_server(), "the database has stopped")


class LimitTest(ServeTest):
    def test_code_that_will_not_stop_or_hogs_memory_is_killed(self) -> None:
        with served(self.space, "--no-schedule", "--timeout", "2s") as server:
            self.space.write("flow.lua", 'string.rep("a", 9999):match("(.-)(.-)(.-)(.-)b")')
            server.ask("GET", "flow", status=504)
        self.space.write("flow.lua", FLOW)
        with served(self.space, "--no-schedule", "--memory", "200") as server:
            hog = ENDLESS.replace("count(*)", "group_concat(zeroblob(9999) || i)")
            self.assertIn(
                "200 MB", server.ask("POST", "query", status=422, sql=hog)["error"]["message"]
            )
            cell = "local t = {} for i = 1, 400 do t[i] = ('x'):rep(1e6) end while true do end"
            self.space.write("n.md", f"```lua hog memory=2GB timeout=1m\n{cell}\n```\n")
            stopped = server.ask("POST", "notebook/run", status=422, path="n.md")
            self.assertIn("200 MB", stopped["error"]["message"])
            self.assertEqual(server.ask("POST", "query", sql="SELECT 1")["rows"], [[1]])

    def test_the_scheduler_runs_inside(self) -> None:
        self.space.write("rows.csv", "n\n1\n")
        self.space.write(
            "flow.lua",
            """
            dataset "rows" { file = "rows.csv" }
            recipe.sync "copied" { input = "rows" }
            schedule "minutely" { cron = "* * * * *" }
            """,
        )
        with served(self.space, "--now", "2026-01-15T11:59:57Z"):
            self.wait_until(lambda: '"ok"' in self.roux("history", "--json").stdout, "it has built")
        self.assertEqual(self.space.query("SELECT n FROM copied"), "1")
