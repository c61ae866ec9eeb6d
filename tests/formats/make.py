"""Makes a set: the flow in flow/, after two days of use."""

import json
import math
import shutil
import signal
import time
from collections.abc import Iterator
from pathlib import Path

from harness.postgres import program
from harness.served import served
from harness.workspace import Workspace, finish

HERE = Path(__file__).parent
SETS = HERE / "sets"
FIRST_DAY, SECOND_DAY = "2026-01-14T12:00:00Z", "2026-01-15T12:00:00Z"
PASSWORD = "only-for-tests"
POSTED = b'{"time":"2026-01-15T11:00:00Z","n":1}\n'


def samples() -> Iterator[dict[str, object]]:
    """Enough for a block in a file of its own, with a field for each encoding and type."""
    for i in range(33_000):
        instant = f"2026-01-15T{i // 3600:02}:{i // 60 % 60:02}:{i % 60:02}Z"
        event: dict[str, object] = {"time": instant, "host": f"web-{i % 3}", "n": i}
        if i % 50 == 0:
            event["url"] = f"/a/path/that/is/long/enough/to/be/worth/compressing/{i}"
        if i % 1000 == 0:
            event |= {"price": i / 400 + 0.25, "ratio": math.sqrt(i + 2), "ok": i % 3 == 0}
            event |= {"tags": ["a", str(i)], "mixed": i if i % 2000 else "text", "sample_rate": 5}
        yield event


def roux(space: Workspace, now: str, *arguments: str, stdin: str = "") -> str:
    result = space.run([space.env["ROUX"], "--now", now, *arguments], stdin)
    assert result.returncode == 0, f"roux {' '.join(arguments)}\n{result.stderr}"
    return result.stdout


def append(space: Workspace, name: str, line: str) -> None:
    with (space.folder / name).open("a") as file:
        print(line, file=file)


def tail_until(space: Workspace, last_line: int) -> None:
    """Follows app.log until the event with that number is in."""
    find = [space.env["ROUX"], "sql", "-c", "live", "--format", "csv", "SELECT max(n) FROM tailed"]
    with space.start([space.env["ROUX"], "events", "tail", "tailed", "app.log"]) as tail:
        deadline = time.monotonic() + 60
        while space.run(find).stdout.split()[-1:] != [str(last_line)]:
            assert tail.poll() is None and time.monotonic() < deadline, "the line is not taken"
            time.sleep(0.05)
        tail.send_signal(signal.SIGTERM)
        assert finish(tail).returncode == 0


def build_twice(space: Workspace, *selection: str) -> None:
    space.copy_in(HERE / "flow")
    roux(space, FIRST_DAY, "build", *selection)
    append(space, "orders.csv", "4,west,2026-01-13,8.00,2026-01-14 15:00:00")
    orders = (space.folder / "orders.csv").read_text()
    space.write("orders.csv", orders.replace("4.25,2026-01-12 09", "6.25,2026-01-14 16"))
    space.write("drops/2.csv", "item,units\nbutter,2\n")
    roux(space, SECOND_DAY, "build", *selection)


def add_events(space: Workspace) -> None:
    lines = "".join(f"{json.dumps(event)}\n" for event in samples())
    space.write("samples.jsonl", lines)
    roux(space, SECOND_DAY, "events", "ingest", "samples", "samples.jsonl")
    (space.folder / "samples.jsonl").unlink()
    space.write("app.log", '{"time":"2026-01-15T11:00:00Z","n":1}\nnot an event\n')
    tail_until(space, 1)
    with served(space, "--no-schedule", "--now", SECOND_DAY) as server:
        headers = {"Authorization": f"Bearer {token_in(space.folder)}", "Idempotency_Key": "first"}
        assert server.fetch("POST", "/api/v1/events/live/posted", POSTED, **headers).status == 200


def token_in(folder: Path) -> str:
    return (folder / "ann.token").read_text().strip()


def use_flow(space: Workspace) -> None:
    """On SQLite, so that all of it is in the workspace's folder."""
    build_twice(space)
    add = ["user", "add", "ann", "--role", "analyst", "--password-stdin"]
    space.write("ann.token", roux(space, SECOND_DAY, *add, stdin=PASSWORD))
    roux(space, "2026-01-15T11:59:00Z", "schedule", "run", "--once")
    roux(space, SECOND_DAY, "schedule", "run", "--once")
    add_events(space)


def dump_tables(space: Workspace) -> str:
    """On PostgreSQL. It leaves out comments, and commands that only some releases of psql know."""
    build_twice(space, "--tag", "tables")
    dump = space.run([program("pg_dump"), "--no-owner", "--no-privileges", space.url])
    assert dump.returncode == 0, dump.stderr
    unwanted = ("--", "\\restrict", "\\unrestrict", "\n")
    return "".join(line for line in dump.stdout.splitlines(True) if not line.startswith(unwanted))


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def copy_as_git_does(source: Path, target: Path) -> None:
    """Without times, permissions and empty folders."""
    for file in files_in(source):
        copy = target / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
