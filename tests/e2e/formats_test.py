"""Every set in tests/formats/sets/ must open whole, in another folder than it was made in."""

import ctypes
import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree

from formats import make
from harness.e2e import ProductTest, statuses
from harness.served import served

SETS = sorted(make.SETS.iterdir(), key=lambda folder: int(folder.name))
NOW = ("--now", make.SECOND_DAY)
ENCODINGS = {"bit-packed", "dictionary", "delta", "decimal", "sparse", "lz4", "plain"}
# In the event store: checksum, tag, size and format.
SEAL = struct.Struct("<Q4sII")


class SetTest(ProductTest):
    def each_set(self) -> Iterator[Path]:
        """Puts each in the workspace in turn."""
        for kept in SETS:
            self.restore(kept)
            yield kept

    def restore(self, kept: Path) -> None:
        rmtree(self.space.folder)
        make.copy_as_git_does(kept / "flow", self.space.folder)
        if self.space.database == "postgres":
            self.space.query("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            self.space.query((kept / "postgres.sql").read_text())

    def rows(self, sql: str, *flags: str) -> list[str]:
        return self.roux("sql", "--format", "csv", *flags, sql).stdout.splitlines()[1:]


class LedgerTest(SetTest):
    def test_tables_are_fresh_and_go_on(self) -> None:
        for _ in self.each_set():
            recipes = self.build("--tag", "tables", *NOW)
            self.assertEqual(recipes.pop("daily")["outputs"][0]["partitions"], ["2026-01-15"])
            self.assertEqual(set(statuses(recipes).values()), {"fresh"})

            # Only the watermark keeps out the first of these, and only the ledger the old drop.
            make.append(self.space, "orders.csv", "5,west,2026-01-11,1.00,2026-01-13 09:00:00")
            make.append(self.space, "orders.csv", "6,west,2026-01-13,11.00,2026-01-15 09:00:00")
            make.append(self.space, "orders.csv", "7,west,2026-01-13,2.00,2026-01-15 09:00:00")
            self.space.write("drops/3.csv", "item,units\nmilk,1\n")
            recipes = self.build("--tag", "tables", *NOW)
            periods = recipes["daily"]["outputs"][0]["partitions"]
            self.assertEqual(periods, ["2026-01-13", "2026-01-15"])
            self.assert_tables_went_on()

    def assert_tables_went_on(self) -> None:
        answers = {
            "SELECT id FROM orders ORDER BY 1": ["1", "2", "3", "4", "6", "7"],
            "SELECT id, amount FROM large ORDER BY 1": ["1,12.50", "3,30.00", "6,11.00"],
            "SELECT item FROM deliveries ORDER BY 1": ["butter", "flour", "milk"],
            "SELECT * FROM daily ORDER BY 1": ["2026-01-11,1", "2026-01-12,2", "2026-01-13,3"],
            "SELECT n_north, n_other FROM by_shop": ["2,4"],  # pinned, though west now leads
            "SELECT amount, valid_to FROM versions WHERE id = 2 ORDER BY valid_from": [
                "4.25,2026-01-14 16:00:00",
                "6.25,",
            ],
        }
        self.assertEqual({sql: self.rows(sql) for sql in answers}, answers)


class FolderTest(SetTest):
    databases = ("sqlite",)

    def test_outputs_are_fresh_and_go_on(self) -> None:
        for _ in self.each_set():
            built = [name for name, r in self.build(*NOW).items() if r["status"] != "fresh"]
            self.assertEqual(built, ["daily"])  # whose last period is open

            # Edited, and no longer than it was.
            log = (self.space.folder / "access.log").read_text()
            self.space.write("access.log", log.replace("/new", "/now"))
            self.assertRegex(self.roux("status", *NOW).stdout, "requests +stale")

            self.space.write("access.log", log + '{"time":"2026-01-15T09:00:00Z","status":200}\n')
            make.append(self.space, "orders.csv", "5,west,2026-01-13,9.00,2026-01-15 09:00:00")
            self.build(*NOW)
            report = (self.space.folder / "out/report.csv").read_text().split()
            self.assertEqual(report, ["id,doubled", "1,2", "2,4", "3,6", "4,8", "5,10"])
            self.assertEqual(self.rows("SELECT id FROM changes ORDER BY time"), list("123425"))
            # Live; thinned, with twice the weight; archived.
            counts = "SELECT status, count(*), samples() FROM requests GROUP BY 1 ORDER BY 1"
            self.assertEqual(self.rows(counts), ["200,2,2", "404,2,1", "500,2,2"])

            self.build("requests", "--now", "2026-01-20T00:00:00Z")
            self.assertEqual(self.rows(counts), ["200,2,1", "404,2,1", "500,2,2"])
            self.assertEqual(self.space.query("SELECT count(*) FROM old_requests"), "3")

    def test_runs_checks_and_snapshots_are_shown(self) -> None:
        for _ in self.each_set():
            listing = self.roux("history").stdout
            self.assertRegex(listing, r"3 +2026-01-15T12:00:00Z +schedule noon +ok")
            self.assertRegex(listing, r"1 +2026-01-14T12:00:00Z +manual +ok +10 built")
            self.assertRegex(
                self.roux("history", "2").stdout, "orders +built +4 +input orders_file"
            )
            failed = self.roux("show", "orders", "--failed", "--format", "csv").stdout
            self.assertIn("3,south,2026-01-12,30.00", failed)

            shown = self.roux("notebook", "show", "summary.md", "--as", "analyst", *NOW)
            self.assertRegex(shown.stdout, r"(?s)north +2\nsouth +1\n.*\n4\n.*n by shop")
            self.assertEqual(
                shown.stdout.count("snapshot from just now (2026-01-15T12:00:00Z)\n"), 3
            )
            self.assertEqual(shown.stderr, "")

    def test_the_scheduler_repeats_nothing(self) -> None:
        for _ in self.each_set():
            self.assertRegex(self.roux("alert", "list").stdout, "firing +4 +2026-01-15T11:59:00Z")
            self.assertNotIn("starting", self.roux("schedule", "run", "--once", *NOW).stderr)
            self.space.write("drops/3.csv", "item,units\nmilk,1\n")
            log = self.roux("schedule", "run", "--once", "--now", "2026-01-16T12:30:00Z").stderr
            started = re.findall(r"starting schedule (\w+)", log)
            self.assertCountEqual(started, ["noon", "afterwards", "watching"])
            self.assertEqual((self.space.folder / "pages.jsonl").read_text().count("\n"), 1)

    def test_the_server_knows_users_keys_and_journals(self) -> None:
        for _ in self.each_set():
            token = make.token_in(self.space.folder)
            with served(self.space, "--no-schedule", *NOW) as server:
                server.ask("POST", "session", name="ann", password=make.PASSWORD)
                headers = {"Authorization": f"Bearer {token}", "Idempotency_Key": "first"}
                reply = server.fetch("POST", "/api/v1/events/live/posted", make.POSTED, **headers)
                self.assertTrue(reply.json["repeated"])
                journal = server.ask("GET", "runs/1")["events"]
                self.assertEqual(sum(entry["event"] == "finished" for entry in journal), 10)
            self.assertEqual(self.rows("SELECT n FROM posted", "-c", "live"), ["1"])

    def test_a_block_gives_every_event_back(self) -> None:
        for _ in self.each_set():
            self.assertTrue(list(self.space.folder.glob("store/samples/*.block")))
            stats = json.loads(self.roux("events", "stats", "samples", "--json").stdout)
            self.assertEqual({e for f in stats["fields"] for e in f["encodings"]}, ENCODINGS)
            lines = self.roux("sql", "-c", "live", "--format", "jsonl", "SELECT * FROM samples")
            for line, event in zip(lines.stdout.splitlines(), make.samples(), strict=True):
                found = {k: v for k, v in json.loads(line).items() if v is not None}
                if "tags" in event:  # a list, and a field of two types, are printed as text
                    event.update(tags=json.dumps(event["tags"]).replace(" ", ""))
                    event.update(mixed=str(event["mixed"]))
                self.assertEqual(found, event)

    def test_a_tail_goes_on(self) -> None:
        for _ in self.each_set():
            make.append(self.space, "app.log", '{"time":"2026-01-15T11:00:01Z","n":2}')
            make.tail_until(self.space, 2)
            self.assertEqual(self.rows("SELECT n FROM tailed ORDER BY n", "-c", "live"), ["1", "2"])

    def test_the_last_set_has_todays_files_and_formats(self) -> None:
        make.use_flow(self.space)
        today = self.formats()
        self.restore(SETS[-1])
        self.assertEqual(today, self.formats(), "add a set: PYTHONPATH=tests python3 -m formats")

    def formats(self) -> dict[str, set[int]]:
        """The kinds of file in the workspace, each with the versions that it declares."""
        ledger = self.space.query("SELECT format FROM _roux_ledger")
        kinds = {"_roux_ledger": {int(version) for version in ledger.split()}}
        for file in make.files_in(self.space.folder):
            name, content = str(file.relative_to(self.space.folder)), file.read_bytes()
            versions = re.findall(rb'(?:"(?:record_)?format": ?|\A)(\d+)(?=[,}\s])', content)
            versions += [SEAL.unpack_from(content, at)[3] for at in seals_in(content)]
            kinds.setdefault(re.sub("[0-9a-f]{6,}", "*", name), set()).update(map(int, versions))
        return kinds

    def test_a_newer_format_is_refused_by_name(self) -> None:
        samples = ("sql", "-c", "live", "SELECT sum(n) FROM samples")
        scheduler = ("schedule", "run", "--once", *NOW)
        refusals = [
            (".roux/format", ("build",), ".roux/ "),
            (".roux/format", ("history",), ".roux/ "),
            (".roux/users.json", ("user", "list"), "users.json"),
            (
                ".roux/snapshots/*/shops.json",
                ("notebook", "show", "summary.md", "shops"),
                "shops.json",
            ),
            (".roux/schedules/_flow.json", scheduler, "_flow.json"),
            (".roux/schedules/noon.json", scheduler, "noon.json"),
            (".roux/schedules/many_orders.alert", ("alert", "list"), "many_orders.alert"),
            ("out/.roux-ledger.report.csv", ("build", "report"), "report.csv"),
            ("store/samples/log", samples, "samples"),
            ("store/samples/*.block", samples, ".block"),
        ]
        for pattern, command, name in refusals:
            self.restore(SETS[-1])
            (file,) = self.space.folder.glob(pattern)
            file.write_bytes(newer := in_format_99(file.read_bytes()))
            result = self.space.run(self.command(*command))
            self.assertNotEqual(result.returncode, 0, pattern)
            self.assertRegex(result.stdout + result.stderr, f"{re.escape(name)}.* format 99")
            self.assertEqual(file.read_bytes(), newer)

    def test_a_report_tells_of_a_newer_snapshot(self) -> None:
        self.restore(SETS[-1])
        (file,) = self.space.folder.glob(".roux/snapshots/*/shops.json")
        file.write_bytes(in_format_99(file.read_bytes()))
        self.assertIn(
            "shops.json has format 99", self.roux("notebook", "show", "summary.md").stdout
        )


class NewerLedgerTest(SetTest):
    def test_a_newer_ledger_is_refused_by_name(self) -> None:
        self.restore(SETS[-1])
        self.space.query("UPDATE _roux_ledger SET format = 99 WHERE name = 'orders'")
        result = self.roux("build", "orders", "--full-refresh", status=1)
        self.assertIn('the ledger holds "orders" in format 99', result.stderr)


def seals_in(content: bytes) -> list[int]:
    return [tag.start() - 8 for tag in re.finditer(rb"RxLg|RxRc|RxBk", content)]


def in_format_99(content: bytes) -> bytes:
    if not seals_in(content):
        return re.sub(rb'("format": ?|\A)\d+', rb"\g<1>99", content)
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    changed = bytearray(content)
    for at in seals_in(content):
        _, tag, size, _ = SEAL.unpack_from(changed, at)
        SEAL.pack_into(changed, at, 0, tag, size, 99)
        checksum = xxh3(bytes(changed[at + 8 : at + size]), ctypes.c_size_t(size - 8))
        SEAL.pack_into(changed, at, checksum, tag, size, 99)
    return bytes(changed)
