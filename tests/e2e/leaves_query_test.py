"""Queries that fan out to sixteen leaves, with and without all of them."""

import json
import random
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection

from e2e.archive_cases import OBSERVED, send_observed_logs
from harness.e2e import PATIENCE_S, ProductTest, statuses
from harness.leaves import TOKEN, Leaf, connection, fleet
from harness.relay import relay
from harness.served import served

SEED, N_LEAVES, N_QUERIES = 1, 16, 80
COUNT = "SELECT count(*) AS n FROM e"
# Doubles are eighths, which add up to the same in any order, and are never whole.
VALUES: dict[str, list[object]] = {
    "few": [0, 1, 2, 7],
    "wide": [-(2**40), -5, 3, 2**31, 2**33 + 1, *range(100, 900, 7)],
    "real": [n / 8 for n in range(-99, 900, 2)],
    "word": ["", "a", "ab", "B", "é", "12"],
    "flag": [True, False],
    "tags": [["a"], ["a", "b"], ["c"]],
}
FIELDS = [*VALUES, "mixed", "rare"]
AGGREGATES = [
    *("count(*)", "samples()", "margin(count(*))", "count({})", "sum({})", "avg({})"),
    *("min({})", "max({})", "percentile({}, 0.9)", "histogram({})", "count(DISTINCT {})"),
    *("approx_count_distinct({})", "margin(sum(few))", "sum({}) FILTER (WHERE flag)"),
]
KEYS = [*FIELDS, "id % 700", "upper(word)", "time_bucket(INTERVAL '10 minutes', time)"]
FILTERS = [
    *("true", "few > 0 OR word IS NULL", "word IN ('a', 'B')", "mixed IS NOT NULL", "id < 0"),
    *("any(tags, 'a')", "word REGEXP 'b' OR word LIKE '1%'", "real > (SELECT avg(real) FROM e)"),
    *("CASE WHEN flag THEN few ELSE coalesce(rare, 1) END = 1", "NOT few IN (1)"),
    *("CASE WHEN true THEN flag END", "few IN (SELECT few FROM e WHERE few > 1)"),
]


def random_events(chance: random.Random, leaf: int) -> str:
    """Each leaf has its own kinds of "mixed", lacks some field, and perhaps samples."""
    fields = {name: VALUES[name] for name in chance.sample(list(VALUES), len(VALUES) - 1)}
    kinds = chance.sample(["wide", "real", "word", "tags"], 2)
    fields["mixed"] = [value for kind in kinds for value in VALUES[kind][:6]]
    fields["sample_rate"] = chance.choice([[1], [1, 10], [2.5, 4]])
    if leaf % 5 == 3:
        fields["rare"] = [1, 2]
    lines = []
    for row in range(chance.randrange(1, 400)):
        event = {name: chance.choice(of) for name, of in fields.items() if chance.random() < 0.8}
        event |= {"time": 1767225600 + chance.randrange(3600), "id": row * N_LEAVES + leaf}
        lines.append(json.dumps(event) + "\n")
    return "".join(lines)


def random_query(chance: random.Random) -> str:
    source = f"FROM e WHERE {chance.choice(FILTERS)}"
    limit = chance.choice(["", "LIMIT 5", "LIMIT 20 OFFSET 30"])
    if chance.random() < 0.25:
        order = f"{chance.choice(FIELDS)} {chance.choice(['', 'DESC', 'NULLS LAST'])}, id"
        return f"SELECT id, time, {chance.choice(FIELDS)} {source} ORDER BY {order} {limit}"
    keys = chance.sample(KEYS, chance.randrange(3))
    measures = [form.format(chance.choice(FIELDS)) for form in chance.sample(AGGREGATES, 4)]
    select = f"SELECT {', '.join(keys + measures)} {source}"
    ending = chance.choice(["", "HAVING count(*) > 3", "ORDER BY count(*) DESC"])
    return f"{select} GROUP BY {', '.join(keys)} {ending} {limit}" if keys else select


class LeafQueryTest(ProductTest):
    databases = ("sqlite",)

    def fill(self, folder: str, lines: str) -> None:
        self.roux("events", "ingest", "e", "-c", f"events:{folder}", stdin=lines)

    def fill_evenly(self, leaves: Sequence[Leaf]) -> None:
        """Leaf i has i + 1 rows."""
        for i, leaf in enumerate(leaves):
            self.fill(leaf.folder, f'{{"time":1767225600,"leaf":{i}}}\n' * (i + 1))

    def sql(self, query: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
        return self.roux("sql", "-c", "fleet", "--format=csv", query, status=status)

    def test_a_fanned_out_answer_is_that_of_one_process(self) -> None:
        chance = random.Random(SEED)
        parts = [random_events(chance, leaf) for leaf in range(N_LEAVES - 1)]
        queries = [random_query(chance) for _ in range(N_QUERIES)]
        queries.append("SELECT 1 AS one FROM e LIMIT 700 OFFSET 9")
        queries.append("SELECT a.id, b.id FROM e a JOIN e b ON a.id = b.wide ORDER BY 1, 2")
        self.fill("whole", "".join(parts))
        with fleet(self.space, N_LEAVES) as leaves:
            for leaf, part in zip(leaves[1:], parts, strict=True):
                self.fill(leaf.folder, part)
            whole = 'connection "whole" { url = "events:whole" }'
            self.space.write("flow.lua", connection([leaf.url for leaf in leaves]) + whole)
            self.space.env["http_proxy"] = leaves[0].url  # which would be no use as one
            script = "".join(f"{query};\nSELECT 'next' AS cut;\n" for query in queries)
            fanned, single = (
                self.roux("sql", "-c", name, "--format=csv", stdin=script)
                for name in ("fleet", "whole")
            )
            # Whether a whole number among doubles shows as one depends on its block.
            answers = [
                re.sub(r"\.0\b", "", result.stdout).split("cut\nnext\n")[:-1]
                for result in (fanned, single)
            ]
            for query, actual, expected in zip(queries, *answers, strict=True):
                self.assertEqual(actual, expected, query)
            self.assertEqual(
                *(
                    [line for line in result.stderr.splitlines() if line.startswith("notice")]
                    for result in (fanned, single)
                )
            )
            stats = [
                json.loads(self.roux("events", "stats", "e", "-c", name, "--json").stdout)
                for name in ("fleet", "whole")
            ]
            for member in ("rows", "events", "from", "to"):
                self.assertEqual(stats[0][member], stats[1][member])
            outliers = [
                self.roux("events", "outliers", "e", "--where=rare > 0", "-c", name).stdout
                for name in ("fleet", "whole")
            ]
            self.assertEqual(*(sorted(text.splitlines()) for text in outliers))
            self.assertIn("but is not one", self.sql(f"{COUNT} WHERE time > word", 1).stderr)
            self.assertIn("no such table: f", self.sql("SELECT 1 FROM f", 1).stderr)

    def test_leaves_carry_a_further_time(self) -> None:
        with fleet(self.space, 2) as leaves:
            whole = 'connection "whole" { url = "events:whole" }'
            self.space.write("flow.lua", connection([leaf.url for leaf in leaves]) + whole)
            with served(self.space) as server:
                for name in ("fleet", "whole") * 2:
                    send_observed_logs(server, "e", name)
            script = ";\n".join(OBSERVED).format(table="e")
            single = self.roux("sql", "-c", "whole", "--format=csv", script).stdout
            self.assertIn("00:00:05.000001", single)
            self.assertEqual(self.sql(script).stdout, single)

    def test_only_the_rows_of_dead_and_stopped_leaves_go_missing(self) -> None:
        with fleet(self.space, N_LEAVES) as leaves:
            self.fill_evenly(leaves)
            urls = [leaf.url for leaf in leaves]
            self.space.write("flow.lua", connection(urls))
            leaves[15].stop(signal.SIGKILL)
            unknown = self.sql(COUNT)
            self.assertEqual(unknown.stdout, "n\n120\n")
            self.assertIn("its coverage is 93.7%", unknown.stderr)
            leaves[15].start()
            self.assertEqual(self.sql(COUNT).stdout, "n\n136\n")
            leaves[4].stop(signal.SIGKILL)
            leaves[8].process.send_signal(signal.SIGSTOP)
            leaves[10].process.send_signal(signal.SIGSTOP)
            self.space.write("flow.lua", connection(urls, "4s"))
            known = self.sql(COUNT)
            self.assertEqual(known.stdout, "n\n111\n")
            self.assertIn(f"leaf {urls[4]} is left out: it cannot be reached", known.stderr)
            self.assertIn(f"leaf {urls[8]} is left out: it did not answer within 4s", known.stderr)
            self.assertIn("its coverage is 81.6%", known.stderr)

    def test_a_leaf_on_another_folder_is_missed_until_the_loss_is_accepted(self) -> None:
        def restart(leaf: Leaf, folder: str) -> None:
            leaf.stop()
            leaf.folder = folder
            leaf.start()

        with fleet(self.space, 2) as leaves:
            self.fill_evenly(leaves)
            self.space.write("flow.lua", connection([leaf.url for leaf in leaves]))
            self.assertEqual(self.sql(COUNT).stdout, "n\n3\n")
            restart(leaves[0], "empty")
            self.assertIn("its coverage is 66.6%", self.sql(COUNT).stderr)
            restart(leaves[0], "leaf0")
            self.assertIn("coverage 100%", self.sql(COUNT).stderr)
            self.fill("other", '{"time":1767225600}\n' * 7)
            restart(leaves[0], "other")
            notices = self.sql(COUNT).stderr
            self.assertIn("its coverage is 90%", notices)
            shutil.rmtree(self.space.folder / "fleet" / re.findall(r"removing (\S+)", notices)[0])
            self.assertIn("coverage 100%", self.sql(COUNT).stderr)

            # A table that was written, and never queried.
            self.roux("events", "ingest", "f", "-c", "fleet", stdin='{"time":1767225600}\n')
            for i, leaf in enumerate(leaves):
                restart(leaf, f"new{i}")
            self.assertIn("accept the loss", self.sql("SELECT count(*) FROM f", 1).stderr)

    def test_another_takes_the_place_of_an_aggregator_that_fails_midway(self) -> None:
        with fleet(self.space, 8) as leaves:
            self.fill_evenly(leaves)

            def dies(piece: bytes, _: bool) -> bool:
                return b"/aggregate " in piece or b"/scan " in piece

            def hangs(piece: bytes, _: bool) -> bool:
                if b"/aggregate " in piece:
                    leaves[4].process.send_signal(signal.SIGSTOP)
                return False

            with relay(leaves[0].port, dies) as first, relay(leaves[4].port, hangs) as second:
                urls = [leaf.url for leaf in leaves]
                urls[0], urls[4] = (f"http://127.0.0.1:{port}" for port in (first, second))
                self.space.write("flow.lua", connection(urls, "3s"))
                result = self.sql(COUNT)
            self.assertEqual(result.stdout, "n\n30\n")
            self.assertEqual(result.stderr.count("is left out"), 2)
            self.assertIn("its coverage is 83.3%", result.stderr)

    def test_coverage_shows_everywhere_and_recipes_must_ask(self) -> None:
        recipes = f"""dataset "e" {{ connection = "fleet" }}
            recipe.sql "strict" {{ query = "{COUNT}" }}
            recipe.sql "picky" {{ query = "{COUNT}", min_coverage = 0.9 }}
            recipe.sql "easy" {{ query = "{COUNT}", min_coverage = 0.8 }}"""
        with fleet(self.space, 3) as leaves:
            self.fill_evenly(leaves)
            self.space.write("flow.lua", connection([leaf.url for leaf in leaves]) + recipes)
            self.space.write("report.md", f"```sql n\n{COUNT}\n```\n")
            self.assertEqual(set(statuses(self.build()).values()), {"built"})
            self.assertEqual(set(statuses(self.build()).values()), {"fresh"})
            leaves[0].stop()
            partial = {"strict": "failed", "picky": "failed", "easy": "built"}
            for _ in range(2):
                self.assertEqual(statuses(self.build(status=1)), partial)
            self.assertEqual(self.space.query("SELECT * FROM strict, picky, easy").strip(), "6|6|5")
            for form in ("table", "csv", "json", "jsonl"):
                result = self.roux("sql", "-c", "fleet", "--format", form, COUNT)
                self.assertIn("its coverage is 83.3%", result.stderr)
            self.assertIn("83.3%", self.roux("show", "e").stderr)
            self.assertIn("83.3%", self.roux("show", "e", "--limit=1").stderr)
            self.assertIn("83.3%", self.roux("schema", "e", "--profile").stderr)
            self.assertIn("83.3%", self.roux("notebook", "run", "report.md").stderr)
            self.assertIn("83.3%", self.roux("notebook", "show", "report.md", "n").stderr)
            self.roux("notebook", "export", "report.md", "-o", "report.html")
            self.assertIn("coverage 83.3%", (self.space.folder / "report.html").read_text())
            outliers = self.roux("events", "outliers", "e", "--where", "leaf = 1").stderr
            self.assertIn("coverage 83.3%", outliers)
            self.assertIn(leaves[0].url, outliers)
            self.assertIn(leaves[0].url, self.roux("events", "stats", "e", status=1).stderr)
            with served(self.space) as server:
                answer = server.ask("POST", "query", sql=COUNT, connection="fleet")
                self.assertAlmostEqual(answer["stats"]["coverage"], 5 / 6)
                self.assertIn(leaves[0].url, str(answer["notices"]))
                self.assertIn("e", [one["name"] for one in server.ask("GET", "tables")["tables"]])
                (listed,) = server.ask("GET", "explore/tables")["tables"]
                self.assertIn("'leaf'", str(listed))
                profile = server.ask("GET", "datasets/e/profile")
                self.assertTrue(profile["is_partial"])
                for told in (listed, profile, server.ask("GET", "sample", table="e")):
                    self.assertAlmostEqual(told["coverage"], 5 / 6)
                self.assertNotIn(TOKEN, str(server.ask("GET", "flow")))
            self.assertNotIn(TOKEN, self.roux("graph", "--json").stdout)
            leaves[0].start()
            self.assertEqual(statuses(self.build())["easy"], "built")
            self.fill(leaves[1].folder, '{"time":1767225600}\n')
            self.assertEqual(set(statuses(self.build()).values()), {"built"})

    def post(self, leaf: Leaf, path: str, body: bytes, **headers: str) -> tuple[int, bytes]:
        with closing(HTTPConnection("127.0.0.1", leaf.port, timeout=PATIENCE_S)) as client:
            client.request("POST", path, body, {k.replace("_", "-"): v for k, v in headers.items()})
            response = client.getresponse()
            return response.status, response.read()

    def test_a_leaf_takes_only_the_token_and_stays_in_its_folder(self) -> None:
        self.assertIn("is not set", self.roux("events", "leaf", "x", "--port=0", status=2).stderr)
        self.fill("outside", '{"time":1767225600}\n')
        with fleet(self.space, 1) as (leaf,):
            self.fill_evenly([leaf])
            for path in ("/", "/leaf/1/tables", "/leaf/1/append"):
                self.assertEqual(self.post(leaf, path, b""), (401, b""))
                for wrong in ("Bearer ", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", TOKEN):
                    self.assertEqual(self.post(leaf, path, b"", Authorization=wrong), (401, b""))
            right = {"Authorization": f"Bearer {TOKEN}"}
            for table, is_found in (("e", True), ("../outside/e", False)):
                head = json.dumps({"table": table}).encode() + b"\n"
                body = self.post(leaf, "/leaf/1/describe", head, **right)[1]
                self.assertEqual("part" in json.loads(body), is_found)
            for action in ("scan", "aggregate", "append", "retain"):
                body = self.post(leaf, f"/leaf/1/{action}", b'{"table":"e"}\n\0\3abc', **right)[1]
                self.assertIn("error", json.loads(body))
            huge = self.post(leaf, "/leaf/1/append", b"", Content_Length=str(2**30), **right)
            self.assertEqual(huge[0], 413)
            again = self.roux("events", "leaf", leaf.folder, "--port=0", status=1)
            self.assertIn("another leaf is serving", again.stderr)
            self.space.write("flow.lua", connection([leaf.url, f"{leaf.url}/"]))
            self.assertIn("are the same leaf", self.sql(COUNT, 1).stderr)
            self.space.write("flow.lua", connection([leaf.url]))
            self.space.env["ROUX_LEAF_TOKEN"] = "another"
            self.assertIn("it refuses the token", self.sql(COUNT, 1).stderr)

    def test_tls(self) -> None:
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=roux"
        make += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        self.assertEqual(self.space.run(make.split()).returncode, 0)
        self.space.env["ROUX_LEAF_CA_FILE"] = "cert.pem"
        with fleet(self.space, 5, "--tls-cert", "cert.pem", "--tls-key", "key.pem") as leaves:
            self.fill_evenly(leaves)
            self.space.write("flow.lua", connection([leaf.url for leaf in leaves]))
            self.assertEqual(self.sql(COUNT).stdout, "n\n15\n")
            del self.space.env["ROUX_LEAF_CA_FILE"]
            self.assertIn("certificate", self.sql(COUNT, 1).stderr)
