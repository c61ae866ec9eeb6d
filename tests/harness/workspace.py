"""Where a test runs: a temporary folder, an empty database, and a known environment."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness.case import REAL_DATA, Context
from harness.servers import Database, Server

COMMAND_TIMEOUT_S = 900
# Not one of Roux's own, so that a test that expects a failure is not satisfied by this one.
SANITIZER_EXIT_STATUS = 99
LEAKS = Path(__file__).with_name("leaks.txt")
RACES = Path(__file__).with_name("races.txt")
BUILD_PRODUCTS = shutil.ignore_patterns(".roux", "warehouse.db*")


@dataclass(frozen=True)
class Workspace:
    folder: Path
    database: Database
    server: Server
    url: str
    env: dict[str, str]

    def copy_in(self, source: Path, to: str = ".") -> None:
        shutil.copytree(source, self.folder / to, ignore=BUILD_PRODUCTS, dirs_exist_ok=True)

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")

    @contextmanager
    def start(
        self, command: Sequence[str], stderr: int = subprocess.PIPE
    ) -> Iterator["subprocess.Popen[bytes]"]:
        """Runs the command meanwhile. On leaving, kills whatever is left of it."""
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            process_group=0,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(
        self, command: Sequence[str], stdin: str = "", timeout_s: float = COMMAND_TIMEOUT_S
    ) -> "subprocess.CompletedProcess[str]":
        with self.start(command) as process:
            return finish(process, stdin, timeout_s)

    def client(self) -> list[str]:
        """The database's own client, which reads SQL from standard input."""
        return self.server.client(self.url)

    def query(self, sql: str) -> str:
        """Runs SQL without Roux. Gives a line for each row, with bars between values."""
        result = self.run(self.client(), stdin=sql)
        if result.returncode != 0:
            raise AssertionError(f"{sql}\n{result.stderr}")
        return result.stdout.removesuffix("\n")


def finish(
    process: "subprocess.Popen[bytes]", stdin: str = "", timeout_s: float = COMMAND_TIMEOUT_S
) -> "subprocess.CompletedProcess[str]":
    # Decoded here, since text mode would turn a carriage return into a line feed.
    stdout, stderr = (
        (stream or b"").decode(errors="backslashreplace")
        for stream in process.communicate(stdin.encode(), timeout_s)
    )
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def environment(context: Context, home: Path) -> dict[str, str]:
    """Built from nothing, so that no setting of the user's can lead a test to their database."""
    sanitizer = f"exitcode={SANITIZER_EXIT_STATUS}:log_path={home}/sanitizer"
    return {
        "PATH": os.pathsep.join([str(Path(__file__).with_name("bin")), os.environ["PATH"]]),
        "HOME": str(home),
        "TMPDIR": str(home),
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "ROUX": str(context.build / "roux"),
        "ROUX_TEST_DATA": str(REAL_DATA),
        "G_SLICE": "always-malloc",
        "G_DEBUG": "fatal-criticals",
        "ASAN_OPTIONS": sanitizer,
        "LSAN_OPTIONS": f"suppressions={LEAKS}:print_suppressions=0",
        "UBSAN_OPTIONS": f"{sanitizer}:print_stacktrace=1",
        "TSAN_OPTIONS": f"{sanitizer}:suppressions={RACES}:atexit_sleep_ms=0",
    }


@contextmanager
def workspace(context: Context, database: Database) -> Iterator[Workspace]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="roux-test-"))).resolve()
        folder = home / "flow"
        folder.mkdir()
        server = context.servers[database]
        url = stack.enter_context(server.database())
        warehouse = {"WAREHOUSE_URL": url, "WAREHOUSE_CLIENT": shlex.join(server.client(url))}
        try:
            yield Workspace(folder, database, server, url, environment(context, home) | warehouse)
        finally:
            # Wherever the process's output and status went, a sanitizer's report fails the test.
            if reports := [log.read_text(errors="replace") for log in home.glob("sanitizer.*")]:
                raise AssertionError("".join(reports))
