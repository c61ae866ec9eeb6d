"""Leaf processes on 127.0.0.1."""

import json
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from harness.workspace import Workspace

TOKEN = "a-token-for-the-leaves"


class Leaf:
    def __init__(self, space: Workspace, stack: ExitStack, folder: str, *flags: str) -> None:
        self.space, self.stack, self.folder, self.flags = space, stack, folder, flags
        self.url = "http://127.0.0.1:0"
        self.launch()

    @property
    def port(self) -> int:
        return int(self.url.rpartition(":")[2])

    def launch(self) -> None:
        arguments = ["events", "leaf", self.folder, "--port", str(self.port), *self.flags]
        self.process: subprocess.Popen[bytes] = self.stack.enter_context(
            self.space.start([self.space.env["ROUX"], *arguments])
        )

    def wait_until_serving(self) -> None:
        assert self.process.stdout
        line = self.process.stdout.readline().decode()
        assert line, self.process.communicate()
        self.url = line.split()[-1]

    def start(self) -> None:
        """Again, on the same port."""
        self.launch()
        self.wait_until_serving()

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        errors = self.process.communicate()[1].decode()
        assert how == signal.SIGKILL or (self.process.returncode, errors) == (0, ""), errors


@contextmanager
def fleet(space: Workspace, n: int, *flags: str) -> Iterator[list[Leaf]]:
    """Of the folders leaf0, leaf1 and so on. Each that is left running must end cleanly."""
    space.env["ROUX_LEAF_TOKEN"] = TOKEN
    with ExitStack() as stack:
        leaves = [Leaf(space, stack, f"leaf{i}", *flags) for i in range(n)]
        for leaf in leaves:
            leaf.wait_until_serving()
        yield leaves
        for leaf in leaves:
            if leaf.process.poll() is None:
                leaf.process.send_signal(signal.SIGCONT)
                leaf.stop()


def connection(urls: Sequence[str], deadline: str = "60s") -> str:
    return f"""connection "fleet" {{ url = "events:fleet", token = env "ROUX_LEAF_TOKEN",
        deadline = "{deadline}", leaves = {{ {", ".join(map(json.dumps, urls))} }} }}
"""
