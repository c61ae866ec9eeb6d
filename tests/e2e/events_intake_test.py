"""Every event gets in exactly once, whatever happens to the files, the process or the disk."""

import gzip
import json
import lzma
import os
import random
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from harness.e2e import ProductTest, statuses
from harness.workspace import finish

FLOW = """connection "live" { url = "events:store" }
dataset "log" { file = "%s" }
recipe.events "e" { input = "log" }
"""
SEED = 1
BANNER = '{"time":1,"id":0}\n'
HEADER = "time,id,note\n"


def json_line(number: int) -> str:
    return json.dumps({"time": 1767225600 + number, "id": number}) + "\n"


def csv_row(number: int) -> str:
    return f'{1767225600 + number},{number},"two\nlines"\n'


def json_lines(numbers: Iterable[int]) -> str:
    return "".join(map(json_line, numbers))


class Log:
    """A file that is written and rotated as a program and logrotate would do it."""

    def __init__(self, path: Path, start: str, line: Callable[[int], str]) -> None:
        self.path, self.start, self.line = path, start, line
        self.n_events = self.n_files = 0
        self.unwritten = ""
        self.restart()

    def restart(self) -> None:
        self.path.write_text(self.start)
        self.n_files += 1

    def write(self, n_events: int, n_held_back: int = 0) -> None:
        numbers = range(self.n_events + 1, self.n_events + n_events + 1)
        text = self.unwritten + "".join(map(self.line, numbers))
        self.n_events += n_events
        self.unwritten = text[len(text) - n_held_back :]
        with self.path.open("a") as file:
            file.write(text[: len(text) - n_held_back])

    def rotate(self, style: str) -> None:
        self.write(0)
        for age in range(self.n_files, 0, -1):
            for suffix in ("", ".gz"):
                if (old := Path(f"{self.path}.{age}{suffix}")).exists():
                    old.rename(f"{self.path}.{age + 1}{suffix}")
        first = Path(f"{self.path}.1")
        if style.startswith("copy"):
            first.write_bytes(self.path.read_bytes())
        else:
            self.path.rename(first)
        if style.endswith("gzip"):
            Path(f"{first}.gz").write_bytes(gzip.compress(first.read_bytes()))
            first.unlink()
        self.restart()


class IntakeTest(ProductTest):
    databases = ("sqlite",)

    def ids(self) -> list[int]:
        query = "SELECT id FROM e ORDER BY 1"
        rows = self.roux("sql", "-c", "live", query, "--format", "csv").stdout.split()
        return [int(row) for row in rows[1:]]

    def count(self) -> int:
        command = self.command("sql", "-c", "live", "SELECT count(*) FROM e", "--format", "csv")
        result = self.space.run(command)
        return int(result.stdout.split()[1]) if result.returncode == 0 else 0

    def follow(self, log: Log, pattern: str, seed: int) -> None:
        self.space.write("flow.lua", FLOW % pattern)
        chance = random.Random(seed)
        self.build()
        for style in ("rename", "copy", "rename, gzip", "copy, gzip", "rename") * 2:
            log.write(chance.choice((1, 2, 300)), n_held_back=chance.choice((0, 1, 4, 9)))
            if chance.random() < 0.7:
                self.build()
            log.write(chance.choice((1, 300)))
            log.rotate(style)
            if chance.random() < 0.4:
                self.build()
        log.write(1)
        self.assertNotIn("lost", self.roux("build").stderr)
        self.assertEqual(statuses(self.build()), {"e": "fresh"})
        banners = [0] * log.n_files if log.start == BANNER else []
        self.assertEqual(self.ids(), [*banners, *range(1, log.n_events + 1)])

    def test_rotation_of_files_that_start_alike(self) -> None:
        self.follow(Log(self.space.folder / "app.log", BANNER, json_line), "app.log", SEED)

    def test_rotation_within_a_glob(self) -> None:
        self.follow(Log(self.space.folder / "app.log", "", json_line), "app.log*", SEED + 1)

    def test_rotation_of_csv(self) -> None:
        self.follow(Log(self.space.folder / "app.csv", HEADER, csv_row), "app.csv", SEED + 2)

    def test_copy_is_taken_once_but_a_twin_in_full(self) -> None:
        self.space.write("flow.lua", FLOW % "*.log*")
        self.space.write("a.log", json_lines([1, 2]))
        self.build()
        self.space.write("a.log.1", json_lines([1, 2]))
        self.space.write("b.log", json_lines([1, 2, 3]))
        notices = self.roux("build").stderr
        self.assertIn("a.log.1 is a copy of a.log", notices)
        self.assertIn("b.log starts with the same lines as a.log", notices)
        self.space.write("a.log", json_lines([4]))
        self.assertNotIn("lost", self.roux("build").stderr)
        self.assertEqual(self.ids(), [1, 1, 2, 2, 3, 4])

    def append(self, name: str, text: str) -> None:
        with (self.space.folder / name).open("a") as file:
            file.write(text)

    def set_age(self, name: str, seconds: int) -> None:
        """A file from the future stays recent, however slow the test is."""
        then = time.time() - seconds
        os.utime(self.space.folder / name, (then, then))

    def rejects(self) -> list[str]:
        lines = (self.space.folder / "store/e/rejects.tsv").read_text().splitlines()
        return [line.split("\t")[3] for line in lines]

    def assert_settled(self, ids: Iterable[int]) -> None:
        self.assertEqual(statuses(self.build()), {"e": "fresh"})
        self.assertEqual(self.ids(), list(ids))

    def test_copies_under_any_name(self) -> None:
        self.space.write("flow.lua", FLOW % "*.log*")
        self.space.write("app.log", json_lines(range(500)))
        self.build()
        for name, text in {
            "app.log.bak": json_lines(range(5)),
            "same.log": json_lines(range(500)),
            "torn.log": json_lines(range(300))[:-9],
        }.items():
            self.space.write(name, text)
            self.assertIn(f"{name} is a copy of", self.roux("build").stderr)
        self.space.write("more.log", json_lines(range(600)))
        self.assertIn("more.log starts as a copy of", self.roux("build").stderr)
        for name in ("app.log", "same.log", "more.log"):
            self.space.write(name, json_lines(range(700)))
            self.build()
        self.assert_settled(range(700))

    def test_what_waits_in_a_file_and_its_copy_is_taken_once(self) -> None:
        self.space.write("flow.lua", FLOW % "app.csv*")
        for name in ("app.csv", "app.csv.bak"):
            self.space.write(name, HEADER + '1,1,x\n1,0,"oops\n1,2,x\n')
        self.build()
        (self.space.folder / "app.csv").rename(self.space.folder / "app.csv.1")
        self.space.write("app.csv", HEADER + "1,3,x\n")
        self.build()
        self.assert_settled([1, 2, 3])

    def test_loss_of_what_waited_is_told(self) -> None:
        self.space.write("flow.lua", FLOW % "*.csv")
        self.space.write("a.csv", HEADER + '1,1,x\n1,0,"oops\n1,2,x\n')
        self.space.write("b.csv", HEADER)
        self.build()
        (self.space.folder / "a.csv").unlink()
        self.assertIn("what waited after its line 2 is lost", self.roux("build").stderr)

    def test_short_file_that_is_zipped_a_rotation_later(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log*")
        self.space.write("app.log.1", json_line(1))
        self.build()
        (self.space.folder / "app.log.2.gz").write_bytes(gzip.compress(json_line(1).encode()))
        (self.space.folder / "app.log.1").unlink()
        self.build()
        self.assert_settled([1])

    def test_open_quote_is_named_and_ends_with_its_file(self) -> None:
        self.space.write("flow.lua", FLOW % "app.csv")
        log = Log(self.space.folder / "app.csv", HEADER, lambda number: f"1,{number},x\n")
        for style, line, n_before in (("rename", 3, 1), ("copy", 2, 0)):
            log.write(n_before)
            log.unwritten = '1,0,"oops\n'
            log.write(2)
            notice = f"app.csv, line {line}: a quote is not closed, so 3 lines wait"
            self.assertIn(notice, self.roux("build").stderr)
            log.rotate(style)
            self.build()
        self.assert_settled(range(1, 6))
        self.assertEqual(self.rejects(), ['1,0,"oops'] * 2)

    def test_torn_line_waits_until_the_writer_has_moved_on(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        self.space.write("app.log", json_line(1))
        self.build()
        (self.space.folder / "app.log").rename(self.space.folder / "app.log.1")
        self.space.write("app.log", "")
        for text in (json_line(2)[:9], json_line(2)[9:] + '{"torn'):
            self.append("app.log.1", text)
            self.set_age("app.log.1", -3600)
            self.assertIn("app.log.1: its last line waits", self.roux("build").stderr)
        self.append("app.log", json_line(3))
        self.set_age("app.log", -7200)
        self.build()
        self.assert_settled([1, 2, 3])
        self.assertEqual(self.rejects(), ['{"torn'])

    def test_last_row_without_a_line_end(self) -> None:
        self.space.write("flow.lua", FLOW % "*.csv")
        files = {"a.csv": "1,1,x\n1,2,x", "b.csv": "1,3,x", "c.csv": "1,4,x\n1,5"}
        for name, rows in files.items():
            self.space.write(name, HEADER + rows)
        for seconds, ids in ((-3600, [1, 4]), (100, [1, 2, 3, 4])):
            for name in files:
                self.set_age(name, seconds)
            self.build()
            self.assertIn("input log has a line that waits", self.roux("status").stdout)
            self.assertEqual(self.ids(), ids)
        self.append("a.csv", "\n1,6,x\n")
        self.append("b.csv", "yz\n")
        self.set_age("c.csv", 100_000)
        self.assertIn("b.csv, line 2: it has grown since", self.roux("build").stderr)
        self.assert_settled([1, 2, 3, 4, 6])
        self.assertEqual(sorted(self.rejects()), ["1,5", "yz"])

    def test_rotated_gzip_files_wait_until_they_are_whole(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        log = Log(self.space.folder / "app.log", "", json_line)
        log.write(2)
        self.build()
        for _ in range(2):
            log.write(2)
            log.rotate("rename, gzip")
        log.write(1)
        whole = {path: path.read_bytes() for path in sorted(self.space.folder.glob("*.gz"))}
        for path, length in zip(whole, (0, 20), strict=True):
            path.write_bytes(whole[path][:length])
        for path in reversed(whole):
            notices = self.roux("build").stderr
            self.assertIn(f'{path.name}" is cut short, so it waits', notices)
            self.assertNotIn("lost", notices)
            path.write_bytes(whole[path])
        self.build()
        self.assert_settled(range(1, 8))

    def test_lines_that_are_all_bad_are_not_passed(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        self.space.write("app.log", json_line(1))
        self.build()
        self.append("app.log", "stray\n")
        self.build()
        self.append("app.log", json_lines([2, 3]))
        self.space.write("flow.lua", FLOW.replace('"log" }', '"log", time = "tiem" }') % "app.log")
        result = self.space.run(self.command("build"))
        self.assertEqual(result.returncode, 1)
        self.assertIn("no new line was good", result.stderr)
        self.space.write("flow.lua", FLOW % "app.log")
        self.build()
        self.assert_settled([1, 2, 3])
        self.assertEqual(self.rejects(), ["stray"])

    def test_other_compression_is_named(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log*")
        (self.space.folder / "app.log.1.xz").write_bytes(lzma.compress(json_line(1).encode()))
        result = self.space.run(self.command("build"))
        self.assertIn('"app.log.1.xz" is compressed with xz', result.stderr)

    def test_build_between_the_old_file_and_the_new(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        log = Log(self.space.folder / "app.log", "", json_line)
        log.write(1)
        self.build()
        log.write(1)
        log.rotate("rename")
        log.path.unlink()
        self.build()
        log.write(1)
        log.rotate("rename")
        self.build()
        self.assertEqual(self.ids(), [1, 2, 3])

    def test_gzip_file_waits_until_it_is_whole(self) -> None:
        self.space.write("flow.lua", FLOW % "*.jsonl.gz")
        zipped = gzip.compress(json_lines(range(1000)).encode())
        (self.space.folder / "a.jsonl.gz").write_bytes(zipped[:-100])
        self.assertIn("cut short, so it waits", self.roux("build").stderr)
        (self.space.folder / "a.jsonl.gz").write_bytes(zipped)
        self.build()
        self.assertEqual(self.ids(), list(range(1000)))

    def test_bad_csv_row_has_its_line_in_the_whole_file(self) -> None:
        self.space.write("flow.lua", FLOW % "app.csv")
        log = Log(self.space.folder / "app.csv", "Exported today\n\n" + HEADER, csv_row)
        log.write(3)
        self.build()
        log.unwritten = "cut short\n"
        log.write(1)
        self.assertIn("app.csv, line 10: the row has 1 field", self.roux("build").stderr)
        self.assertEqual(self.ids(), [1, 2, 3, 4])

    def test_kills(self) -> None:
        """Any moment will do, so the result does not depend on timing."""
        self.space.write("flow.lua", FLOW % "app.log")
        log = Log(self.space.folder / "app.log", "", json_line)
        log.write(70_000)
        started = time.monotonic()
        self.build()
        seconds, chance = time.monotonic() - started, random.Random(SEED)
        for _ in range(10):
            log.write(5_000, n_held_back=3)
            with self.start("build", "--force") as build:
                time.sleep(chance.uniform(0, min(seconds, 0.3)))
                build.kill()
        log.write(0)
        self.build()
        self.assertEqual(self.ids(), list(range(1, log.n_events + 1)))

    def test_full_disk(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        log = Log(self.space.folder / "app.log", "", json_line)
        log.write(10)
        self.build()
        log.line = lambda number: f'{{"time":1,"id":{number},"noise":{random.getrandbits(60)}}}\n'
        log.write(30_000)
        for arguments in (["build"], ["events", "ingest", "e", "app.log"]):
            result = self.space.run(["prlimit", "--fsize=100000", *self.command(*arguments)])
            self.assertEqual(result.returncode, 1)
            self.assertIn("File too large", result.stderr)
            self.assertEqual(self.count(), 10)
        self.build()
        self.assertEqual(self.ids(), list(range(1, log.n_events + 1)))

    def send(self, process: "subprocess.Popen[bytes]", text: str, n_in_all: int) -> None:
        assert process.stdin
        process.stdin.write(text.encode())
        process.stdin.flush()
        self.wait_until(lambda: self.count() == n_in_all, "the events are visible")

    def test_stream_is_visible_and_says_how_far_it_came(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        with self.start("events", "ingest", "e") as ingest:
            self.send(ingest, json_lines([1, 2]) + "\n", 2)
            self.send(ingest, json_line(3) + '{"time":', 3)
            ingest.send_signal(signal.SIGINT)
            result = finish(ingest)
        self.assertEqual(result.returncode, 1)
        self.assertIn('only the first 4 lines are in "e"', result.stderr)
        self.assertEqual(self.ids(), [1, 2, 3])

    def test_stream_of_csv(self) -> None:
        self.space.write("flow.lua", FLOW % "app.log")
        with self.start("events", "ingest", "e") as ingest:
            self.send(ingest, HEADER + csv_row(1) + csv_row(2)[:-3], 1)
            self.send(ingest, csv_row(2)[-3:] + "bad\n", 2)
            result = finish(ingest, csv_row(3))
        self.assertEqual(result.stdout, "added 3 events to e\n")
        self.assertIn("standard input, line 6: the row has 1 field", result.stderr)
