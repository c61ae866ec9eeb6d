"""A pseudo-terminal, for what a program does only when a person is watching."""

import os
import re
import select
import subprocess
import termios
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from harness.workspace import Workspace

PATIENCE_S = 60
ESCAPE = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


class Terminal:
    def __init__(self, process: "subprocess.Popen[bytes]", fd: int) -> None:
        self.process = process
        self._fd = fd
        self._received = b""
        self._matched_up_to = 0

    @property
    def raw(self) -> str:
        """All that the program has written, escape sequences too."""
        return self._received.decode(errors="replace")

    @property
    def text(self) -> str:
        return ESCAPE.sub("", self.raw).replace("\r\n", "\n")

    def type(self, keys: str) -> None:
        os.write(self._fd, keys.encode())

    def expect(self, pattern: str) -> re.Match[str]:
        """Waits for text that comes after the last match."""
        deadline = time.monotonic() + PATIENCE_S
        while not (match := re.compile(pattern).search(self.text, self._matched_up_to)):
            if not self._receive(deadline):
                raise AssertionError(f"ended without showing {pattern!r}:\n{self.text}")
        self._matched_up_to = match.end()
        return match

    def wait(self) -> int:
        deadline = time.monotonic() + PATIENCE_S
        while self._receive(deadline):
            pass
        return self.process.wait()

    def _receive(self, deadline: float) -> bool:
        """False once the program has closed the terminal."""
        left_s = deadline - time.monotonic()
        if left_s <= 0 or not select.select([self._fd], [], [], left_s)[0]:
            raise AssertionError(f"gave up waiting; the terminal shows:\n{self.text[-2000:]}")
        try:
            self._received += os.read(self._fd, 65536)
        except OSError:
            return False
        return True


@contextmanager
def terminal(space: Workspace, command: Sequence[str], columns: int = 100) -> Iterator[Terminal]:
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (40, columns))
    # As its controlling terminal, so that typing Ctrl-C sends the signal.
    process = subprocess.Popen(
        ["setsid", "--ctty", *command],
        cwd=space.folder,
        env={"TERM": "xterm"} | space.env,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
    )
    os.close(theirs)
    try:
        yield Terminal(process, ours)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
