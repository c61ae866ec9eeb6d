"""The process of a Lua cell, seen from outside: what it holds, and how it ends."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.e2e import ProductTest
from harness.workspace import finish

NOTEBOOK = """
```sql one
SELECT 1 AS n
```
```lua stuck timeout=1h
print("started", #one)
return ("a"):rep(3000):find(".-.-.-.-.-b")
```
"""
BUSY_TICKS = 20


def children_of(pid: int) -> Iterator[Path]:
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(stat_of(folder)[1]) == pid:
                yield folder


def stat_of(folder: Path) -> list[str]:
    return (folder / "stat").read_text().rpartition(")")[2].split()


def is_stuck(child: Path) -> bool:
    is_locked_in = "Max open files 0 0" in " ".join((child / "limits").read_text().split())
    return is_locked_in and int(stat_of(child)[11]) > BUSY_TICKS


def has_ended(child: Path) -> bool:
    try:
        return stat_of(child)[0] == "Z"
    except OSError:
        return True


class LuaCellTest(ProductTest):
    databases = ("sqlite",)

    @contextmanager
    def stuck_cell(self) -> Iterator[tuple["subprocess.Popen[bytes]", Path]]:
        """Roux, and the folder in /proc of its child, which is deep in a pattern."""
        self.space.write("flow.lua", "")
        self.space.write("n.md", NOTEBOOK)
        with self.start("notebook", "run", "n.md", "stuck") as roux:
            self.wait_until(lambda: any(map(is_stuck, children_of(roux.pid))), "the cell is stuck")
            yield roux, next(children_of(roux.pid))

    def test_it_holds_nothing_and_ctrl_c_kills_it(self) -> None:
        with self.stuck_cell() as (roux, child):
            self.assertEqual((child / "environ").read_bytes(), b"")
            self.assertEqual(sorted(fd.name for fd in (child / "fd").iterdir()), ["0", "1", "2"])
            self.assertIn("Seccomp:\t2", (child / "status").read_text())
            roux.send_signal(signal.SIGINT)
            result = finish(roux)
        self.assertEqual(result.returncode, 1)
        self.assertIn("started\t1\n", result.stderr)
        self.assertIn("cancelled", result.stderr)
        self.assertTrue(has_ended(child))

    def test_it_dies_with_roux(self) -> None:
        with self.stuck_cell() as (roux, child):
            roux.kill()
            self.wait_until(lambda: has_ended(child), "the child has ended")

    def test_its_death_is_the_cells_error(self) -> None:
        with self.stuck_cell() as (roux, child):
            os.kill(int(child.name), signal.SIGKILL)
            result = finish(roux)
        self.assertEqual(result.returncode, 1)
        self.assertIn("killed by signal 9 (Killed)\n  at n.md:5\n", result.stderr)
