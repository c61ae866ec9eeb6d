"""roux events tail: each line once, through writes, rotations and kills."""

import gzip
import json
import random
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.e2e import PATIENCE_S, ProductTest

FLOW = 'connection "live" { url = "events:store" }\ndataset "t" { connection = "live" }\n'


class TailTest(ProductTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        self.space.write("flow.lua", FLOW)
        self.n_written = 0

    @contextmanager
    def tail(self, *arguments: str) -> Iterator["subprocess.Popen[bytes]"]:
        with self.start("events", "tail", "t", *arguments) as process:
            yield process

    def stop(self, tail: "subprocess.Popen[bytes]") -> tuple[str, str]:
        tail.terminate()
        out, log = tail.communicate(timeout=PATIENCE_S)
        self.assertEqual(tail.returncode, 0, log)
        return out.decode(), log.decode()

    def append(self, name: str, text: str) -> None:
        with (self.space.folder / name).open("a") as file:
            file.write(text)

    def lines(self, count: int) -> str:
        numbers = range(self.n_written, self.n_written + count)
        self.n_written += count
        return "".join(f'{{"time":1768478400,"n":{n}}}\n' for n in numbers)

    def counts(self) -> list[int]:
        query = "SELECT count(*), count(DISTINCT n) FROM t"
        rows = self.space.run(self.command("sql", "--format", "csv", query)).stdout.splitlines()
        return [int(count) for count in rows[1].split(",")] if rows else [0, 0]

    def catch_up(self) -> None:
        self.wait_until(lambda: self.counts()[0] >= self.n_written, "every line is in")
        self.assertEqual(self.counts(), [self.n_written] * 2)

    def rotate(self, name: str, way: str) -> None:
        """As logrotate does."""
        log = self.space.folder / name
        older = {int(file.name.split(".")[2]): file for file in log.parent.glob(f"{log.name}.*")}
        for age, file in sorted(older.items(), reverse=True):
            file.rename(f"{log}.{age + 1}{'.gz' * (file.suffix == '.gz')}")
        rotated = Path(f"{log}.1")
        if way == "copy":
            shutil.copy(log, rotated)
        else:
            log.rename(rotated)
        log.write_text("")
        if way == "gzip":
            Path(f"{rotated}.gz").write_bytes(gzip.compress(rotated.read_bytes()))
            rotated.unlink()

    def test_a_seeded_run_of_writes_rotations_and_kills_takes_each_line_once(self) -> None:
        chance, names = random.Random(1), ("app.log", "web.json")
        patterns = ("app.log", "*.log", "web.json*")
        with ExitStack() as stack:
            for name in names:
                self.append(name, self.lines(1))
            tails = [stack.enter_context(self.tail(*patterns)) for _ in range(2)]
            self.catch_up()
            for _ in range(60):
                name, draw = chance.choice(names), chance.random()
                text = self.lines(chance.choice((1, 3, 200, 2000)))
                cut = chance.randrange(len(text))
                self.append(name, text[:cut])
                if draw < 0.2:
                    tails.pop(0).kill()
                    tails.append(stack.enter_context(self.tail(*patterns)))
                elif draw < 0.5:
                    n_rows, n_distinct = self.counts()
                    self.assertEqual(n_rows, n_distinct)
                self.append(name, text[cut:])
                if chance.random() < 0.3:
                    self.rotate(name, chance.choice(("rename", "copy", "gzip")))
                if chance.random() < 0.1:
                    self.catch_up()
            self.catch_up()
        self.assertFalse((self.space.folder / "store/t/rejects.tsv").exists())

    def test_it_waits_for_files_goes_past_bad_lines_and_leaves_the_table_free(self) -> None:
        with self.tail("logs/*.log", "--json") as tail:
            assert tail.stderr
            self.assertIn(b'no file matches "logs/*.log"; waiting', tail.stderr.readline())
            (self.space.folder / "logs").mkdir()
            self.append("logs/a.log", self.lines(1))
            self.catch_up()
            self.roux("events", "ingest", "t", stdin=self.lines(1))
            self.append("logs/a.log", "oops\n" + self.lines(2))
            self.catch_up()
            out, log = self.stop(tail)
        self.assertEqual((json.loads(out)["added"], json.loads(out)["rejected"]), (3, 1))
        self.assertIn("logs/a.log, line 2", log)

    def test_a_tail_of_other_files_keeps_the_marks_of_the_first(self) -> None:
        self.append("a.log", self.lines(2))
        self.append("b.csv", "time,n\n")
        with self.tail("a.log") as tail:
            self.catch_up()
            self.stop(tail)
        self.append("b.csv", "1768478400,-1\n")
        self.n_written += 1
        with self.tail("b.csv") as tail:
            self.catch_up()
            self.stop(tail)
        self.append("a.log", self.lines(1))
        self.rotate("a.log", "gzip")
        with self.tail(str(self.space.folder / "a.log"), "b.csv") as tail:
            self.catch_up()
            self.assertEqual(self.stop(tail)[0], "added 1 event to t\n")

    def test_what_cannot_be_followed_is_refused(self) -> None:
        self.assertIn("events ingest", self.roux("events", "tail", "t", "-", status=2).stderr)
        self.assertIn("write a glob", self.roux("events", "tail", "t", ".", status=1).stderr)
