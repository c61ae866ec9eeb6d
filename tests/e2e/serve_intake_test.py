"""Events that are sent to "roux serve"."""

import fcntl
import gzip
import itertools
import json
import os
import socket
import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPException
from typing import Any, ClassVar

from harness.e2e import ProductTest
from harness.leaves import connection, fleet
from harness.served import OWNER_TOKEN, PATIENCE_S, Reply, Served, path_of, served
from harness.servers import Database

FLOW = """
connection "live" { url = "events:store" }
role "collector" { can = { "ingest" } }
"""
ROUTE = "events/live/e"
BEARER = f"Bearer {OWNER_TOKEN}"
MIXED = b"""{"time": 1767225600, "a": {"b": 1.5}, "tags": ["x", "y"], "big": 18446744073709551616}
not json

{"time": "2026-01-01T00:00:01Z", "sample_rate": 10, "ok": true, "a.b": "text"}\r
{"time": "soon"}
{"time": 1767225602000, "list": [1, {"c": null}]}"""


def send(
    server: Served, body: bytes | Iterable[bytes], route: str = ROUTE, **headers: str
) -> Reply:
    reply = server.fetch("POST", path_of(route), body, **{"Authorization": BEARER} | headers)
    server.check_against_description("POST", path_of(route).partition("?")[0], reply)
    return reply


def rows(server: Served, sql: str) -> list[list[Any]]:
    return list(server.ask("POST", "query", sql=sql, connection="live")["rows"])


def batch(name: str, n_events: int = 20) -> bytes:
    return f'{{"batch": "{name}"}}\n'.encode() * n_events


def attributes(**values: object) -> list[dict[str, object]]:
    return [{"key": key, "value": value} for key, value in values.items()]


class IntakeTest(ProductTest):
    databases: ClassVar[tuple[Database, ...]] = ("sqlite",)

    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)

    def assert_refused(self, reply: Reply, status: int, words: str) -> None:
        self.assertEqual(reply.status, status, reply.body)
        self.assertIn(words, reply.body.decode())

    def test_lines_are_typed_as_on_the_command_line(self) -> None:
        self.roux("events", "ingest", "cli", stdin=MIXED.decode())
        zipped = gzip.compress(MIXED[:50]) + gzip.compress(MIXED[50:])
        with served(self.space) as server:
            replies = {
                "plain": send(server, MIXED, "events/live/plain", Content_Type="text/csv"),
                "chunked": send(server, [MIXED[:9], MIXED[9:]], "events/live/chunked"),
                "zipped": send(server, [zipped], "events/live/zipped", Content_Encoding="gzip"),
            }
            for table, reply in replies.items():
                self.assertEqual((reply.json["added"], reply.json["rejected"]), (3, 2))
                self.assertEqual(
                    [text[:7] for text in reply.json["reasons"]], ["line 2:", "line 5:"]
                )
                self.assertEqual(
                    rows(server, f"SELECT * FROM {table}"), rows(server, "SELECT * FROM cli")
                )
        self.assertIn(
            "-c live, or declare", self.roux("sql", "SELECT * FROM plain", status=1).stderr
        )
        self.assertIn("not json", (self.space.folder / "store/plain/rejects.tsv").read_text())

    def test_doubtful_times_are_told_and_the_field_can_be_named(self) -> None:
        stamped = b'{"@timestamp": "2020-01-01T00:00:00Z"}'
        with served(self.space) as server:
            untimed, early = send(server, stamped + b'\n{"time": 20260115}\nbad').json["notices"]
            self.assertIn("give ?time=@timestamp", untimed)
            self.assertIn("1 event has an unlikely time", early)
            self.assertEqual(
                send(server, stamped, "events/live/t?time=@timestamp").json["notices"], []
            )
            self.assertEqual(rows(server, "SELECT * FROM t"), [["2020-01-01T00:00:00Z"]])

    def test_a_recipe_s_table_is_built_first_and_has_its_time(self) -> None:
        made = """dataset "log" { file = "log.jsonl" }
                  recipe.events "e" { input = "log", time = "ts" }"""
        self.space.write("flow.lua", FLOW + made)
        self.space.write("log.jsonl", '{"ts": "2020-01-01"}\n')
        line = b'{"ts": "2020-01-02", "at": "2020-01-03"}'
        with served(self.space) as server:
            self.assert_refused(send(server, line), 409, "roux build e")
            self.roux("build")
            send(server, line)
            send(server, line, ROUTE + "?time=at")
            times = rows(server, "SELECT time FROM e ORDER BY 1")
            self.assertEqual(times, [[f"2020-01-0{day}T00:00:00Z"] for day in "123"])

    def test_refusals_add_nothing(self) -> None:
        self.space.write(
            "flow.lua", FLOW + 'connection "old" { url = "events:x", read_only = true }'
        )
        good, zipped = batch("a"), gzip.compress(batch("a"))
        bomb = gzip.compress(b"\n" * 2**20) * 65
        with served(self.space) as server:
            token = f"Bearer {server.add_user('c', 'collector')}"
            for reply, status, words in (
                (send(server, b"[1]\n"), 400, "no line was good"),
                (send(server, b'[\n {"a":1},\n {"a":2}\n]'), 400, "one JSON document"),
                (send(server, b'{\n "a":1,\n "b":[\n {"c":2}\n ]\n}'), 400, "jq -c"),
                (send(server, zipped), 400, "Content-Encoding"),
                (send(server, zipped[:-3], Content_Encoding="gzip"), 400, "cut short"),
                (send(server, bomb, Content_Encoding="gzip"), 413, "unzipped"),
                (send(server, b"", Content_Length=str(2**26 + 1)), 413, "64"),
                (send(server, good, Content_Encoding="br"), 415, "gzip"),
                (send(server, good, Idempotency_Key="k" * 256), 400, "Idempotency-Key"),
                (send(server, good, "events/live/.."), 400, "name"),
                (send(server, good, "events/lve/e"), 404, "live"),
                (send(server, good, "events/default/e"), 400, "not an event store"),
                (send(server, good, "events/old/e"), 403, "read-only"),
            ):
                self.assert_refused(reply, status, words)
            self.assertFalse((self.space.folder / "store").exists())
            self.assertEqual(send(server, good, Authorization=token).status, 200)
            self.space.write("flow.lua", FLOW.replace("ingest", "edit"))
            self.assert_refused(send(server, good, Authorization=token), 403, "may not ingest")

    def test_a_key_counts_once_and_a_bad_batch_fails_alone(self) -> None:
        def wide(prefix: str) -> bytes:
            return json.dumps({f"{prefix}{i}": 1 for i in range(1500)}).encode()

        with served(self.space) as server, ThreadPoolExecutor(12) as pool:
            self.assertEqual(send(server, wide("a")).status, 200)
            bodies = [wide("b") if i % 4 == 0 else batch(str(i % 4)) for i in range(24)]
            replies = list(
                pool.map(lambda i: send(server, bodies[i], Idempotency_Key=str(i % 4)), range(24))
            )
            self.assertEqual([reply.status for reply in replies], [422, 200, 200, 200] * 6)
            self.assertEqual([reply.json.get("repeated") for reply in replies].count(False), 3)
            self.assert_refused(send(server, batch("2"), Idempotency_Key="1"), 409, "other events")
            self.assertEqual(rows(server, "SELECT count(*) FROM e"), [[61]])

    def test_a_key_whose_commit_never_came_is_not_believed(self) -> None:
        log = self.space.folder / "store/e/log"
        with served(self.space) as server:
            send(server, batch("a"), Idempotency_Key="a")
            before = log.read_bytes()
            send(server, batch("b"), Idempotency_Key="b")
        log.write_bytes(before)
        with served(self.space) as server:
            repeated = [send(server, batch(k), Idempotency_Key=k).json["repeated"] for k in "abb"]
            self.assertEqual(repeated, [True, False, True])

    def test_a_kill_under_load_loses_and_doubles_nothing(self) -> None:
        sent: list[str] = []
        acknowledged: list[str] = []
        enough = threading.Event()

        def load(server: Served, client: int) -> None:
            for name in (f"{client}-{i}" for i in itertools.count()):
                sent.append(name)
                try:
                    reply = send(server, batch(name, 500), Idempotency_Key=name)
                except (OSError, HTTPException):
                    return
                self.assertEqual(reply.status, 200)
                acknowledged.append(name)
                if len(acknowledged) >= 150:
                    enough.set()

        command = ["env", f"ROUX_TOKEN={OWNER_TOKEN}", self.space.env["ROUX"], "serve", "--port=0"]
        with ThreadPoolExecutor(6) as pool, self.space.start(command) as process:
            assert process.stdout
            doomed = Served(self.space, process, process.stdout.readline().decode().split()[-1])
            clients = [pool.submit(load, doomed, client) for client in range(6)]
            self.assertTrue(enough.wait(PATIENCE_S))
            self.roux("events", "ingest", "e", stdin=batch("cli", 500).decode())  # gets its turn
            process.kill()
            for client in clients:
                client.result()
        with served(self.space) as server:
            counts = "SELECT batch, count(*) FROM e GROUP BY 1"
            found = {row[0]: row[1] for row in rows(server, counts)}
            self.assertEqual(set(found.values()), {500})
            self.assertLessEqual(set(acknowledged), set(found))
            for name in sent[:20] + sent[-40:] + list(set(sent) - set(acknowledged)):
                reply = send(server, batch(name, 500), Idempotency_Key=name)
                self.assertEqual(reply.json["repeated"], name in found, name)
                found[name] = 500
            self.assertEqual(sorted(rows(server, counts)), sorted([n, 500] for n in [*sent, "cli"]))

    def test_overload_is_refused_before_the_body(self) -> None:
        def announce(server: Served, length: int) -> socket.socket:
            client = socket.create_connection(server.address, PATIENCE_S)
            client.sendall(
                f"POST {path_of(ROUTE)} HTTP/1.1\r\nHost: localhost\r\nAuthorization: {BEARER}\r\n"
                f"Expect: 100-continue\r\nContent-Length: {length}\r\n\r\n".encode()
            )
            self.assertIn(b" 100 ", client.recv(100))
            return client

        for n_clients, length in ((4, 2**26), (64, 1)):
            with served(self.space, "--patience", "2m") as server, ExitStack() as stack:
                for _ in range(n_clients):
                    stack.enter_context(closing(announce(server, length)))
                for reply in (send(server, batch("a")), send(server, [batch("a")])):
                    self.assertEqual((reply.status, reply.headers["Retry-After"]), (429, "1"))
                self.assertEqual(rows(server, "SELECT 1"), [[1]])
                stack.close()
                statuses = (send(server, batch("a")).status for _ in range(10_000))
                self.assertEqual(next(status for status in statuses if status != 429), 200)

    def test_a_table_that_is_held_for_long_asks_for_patience(self) -> None:
        self.roux("events", "ingest", "e", stdin="{}")
        with served(self.space) as server:
            folder = os.open(self.space.folder / "store/e", os.O_RDONLY)
            fcntl.flock(folder, fcntl.LOCK_EX)
            reply = send(server, batch("a"), Idempotency_Key="a")
            os.close(folder)
            self.assert_refused(reply, 429, "another writer")
            self.assertFalse(send(server, batch("a"), Idempotency_Key="a").json["repeated"])

    def test_a_key_counts_once_on_leaves(self) -> None:
        with fleet(self.space, 3) as leaves:
            self.space.write("flow.lua", connection([leaf.url for leaf in leaves]))
            with served(self.space) as server:
                for key in "abcdabcd":
                    reply = send(server, batch(key), "events/fleet/e", Idempotency_Key=key)
                    self.assertEqual(reply.json["added"], 20)
                answer = server.ask(
                    "POST", "query", sql="SELECT count(*) FROM e", connection="fleet"
                )
                self.assertEqual(answer["rows"], [[80]])

    def test_otlp_logs(self) -> None:
        record = {
            "timeUnixNano": "1767225600123456789",
            "severityNumber": 17,
            "traceId": "5B8EFFF798038103D269B633813FC60C",
            "body": {"stringValue": "é\n"},
            "attributes": attributes(
                i={"intValue": "9007199254740993"},
                d={"doubleValue": 0.1},
                b={"boolValue": True},
                raw={"bytesValue": "AQI="},
                time={"stringValue": "noon"},
                none={},
                mixed={"arrayValue": {"values": [{"intValue": 1}, {"doubleValue": 0.1}]}},
                map={"kvlistValue": {"values": attributes(k={"stringValue": "v"})}},
            ),
        }
        late = {"observed_time_unix_nano": 1767225601 * 10**9}
        scopes = [
            {"logRecords": [record, {"timeUnixNano": "soon"}], "scope": {"name": "lib"}},
            {"logRecords": [late]},
        ]
        resource = {"attributes": attributes(host={"stringValue": "h"})}
        logs = [{"scopeLogs": scopes, "resource": resource}, {"scopeLogs": [{"logRecords": [{}]}]}]
        body = json.dumps({"resourceLogs": logs}).encode()
        with served(self.space) as server:
            partial = send(server, body, "/v1/logs").json["partialSuccess"]
            self.assertEqual(partial["rejectedLogRecords"], "1")
            self.assertIn('record 2: "timeUnixNano"', partial["errorMessage"])
            sql = """SELECT severity, trace_id, body, i - 9007199254740990, d, raw,
                            "attributes.time", mixed, "map.k" FROM logs
                     WHERE b AND time = '2026-01-01T00:00:00.123456Z'"""
            trace = "5b8efff798038103d269b633813fc60c"
            self.assertEqual(
                rows(server, sql), [["ERROR", trace, "é\n", 3, 0.1, "AQI=", "noon", "[1,0.1]", "v"]]
            )
            self.assertEqual(
                rows(server, 'SELECT "resource.host", "scope.name" FROM logs ORDER BY time'),
                [["h", "lib"], ["h", None], [None, None]],
            )
            good = json.dumps({"resourceLogs": logs[1:]}).encode()
            self.assertEqual(send(server, good, "/v1/logs", Roux_Table="t").json, {})
            self.assertEqual(send(server, good, "otlp/live/t/v1/logs").json, {})
            self.assertEqual(rows(server, "SELECT count(*) FROM t"), [[2]])
            library = {"instrumentationLibrary": {"name": "old"}, "logRecords": [{}]}
            old = {"instrumentationLibraryLogs": [library]}
            legacy = json.dumps({"resourceLogs": [old, old | {"scopeLogs": scopes[1:]}]}).encode()
            send(server, legacy, "otlp/live/old/v1/logs")
            self.assertEqual(
                rows(server, 'SELECT "scope.name" FROM old ORDER BY time'), [[None], ["old"]]
            )
            refusal = send(server, b"\n\0", "/v1/logs", Content_Type="application/x-protobuf")
            self.assertEqual(refusal.status, 415)
            self.assertIn("encoding: json", refusal.json["message"])
            for bad in (body[:-1], b"[]", b'{"resourceSpans": []}', b'{"resourceLogs": [1]}'):
                self.assertEqual(send(server, bad, "/v1/logs").status, 400, bad)
            self.assertEqual(rows(server, "SELECT count(*) FROM logs"), [[3]])

    def test_retention_runs_in_the_background(self) -> None:
        dataset = 'dataset "e" { connection = "live", table = "kept", retain = "30d" }'
        self.space.write("flow.lua", FLOW + dataset)
        with served(self.space, "--retain-every", "0.2s") as server:
            send(server, b'{"time": 1000000000}\n{"fresh": true}')
            deadline = time.monotonic() + PATIENCE_S
            while "e: dropped 1 event older" not in server.log():
                self.assertLess(time.monotonic(), deadline, server.log())
                time.sleep(0.05)
            self.assertEqual(rows(server, "SELECT count(*), count(fresh) FROM kept"), [[1, 1]])

    def test_a_dataset_s_retention_is_checked(self) -> None:
        made = """dataset "log" { file = "log.jsonl" }
                  recipe.events "e" { input = "log" }"""
        for retain, more, words in (("30", "", "length of time"), ("30d", made, "to the recipe")):
            dataset = f'dataset "e" {{ connection = "live", retain = "{retain}" }}'
            self.space.write("flow.lua", FLOW + dataset + more)
            self.assertIn(words, self.roux("events", "retain", status=2).stderr)

    def test_retention_leaves_a_recipe_its_place(self) -> None:
        made = """dataset "log" { file = "log.jsonl" }
                  recipe.events "e" { input = "log", retain = "30d" }"""
        self.space.write("flow.lua", FLOW + made)
        self.space.write("log.jsonl", '{"time": "2026-01-01"}\n{"time": "2026-01-20"}\n')
        self.roux("build", "--now", "2026-01-21T00:00:00Z")
        self.roux("events", "retain", "--now", "2026-02-10T00:00:00Z")
        for _ in range(2):
            count = self.roux("sql", "--format=csv", "SELECT count(*) AS n FROM e").stdout
            self.assertEqual(count, "n\n1\n")
            self.roux("build", "--now", "2026-01-21T00:00:00Z")

    def test_thinning_goes_on_in_turns(self) -> None:
        thin = 'dataset "e" { connection = "live", thin = { after = "1d", sample = 2 } }'
        self.space.write("flow.lua", FLOW + thin)
        n_events = 17 * 65536
        self.space.write("old.jsonl", '{"time":1000000000}\n' * n_events)
        self.roux("events", "ingest", "e", "old.jsonl")
        for n_thinned in (n_events // 2, 0):
            printed = self.space.run([self.space.env["ROUX"], "events", "retain", "--json"]).stdout
            self.assertEqual(json.loads(printed)[0]["thinned"], n_thinned)
