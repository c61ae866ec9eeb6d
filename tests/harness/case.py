"""What the runner and the suites agree on: a case, what it is given, and what it reports."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness.servers import Database, Servers

ROOT = Path(__file__).resolve().parents[2]
REAL_DATA = Path(os.environ.get("ROUX_TEST_DATA") or ROOT.parent / "shared" / "data").resolve()

# Where a test runs, unless it names others.
DATABASES: tuple[Database, ...] = ("sqlite", "postgres")


@dataclass(frozen=True)
class Context:
    build: Path
    servers: Servers
    update: bool = False  # rewrite the transcripts that differ


@dataclass(frozen=True)
class Outcome:
    status: Literal["passed", "failed", "skipped"]
    detail: str = ""


@dataclass(frozen=True)
class Case:
    """One unit of work. It may hold several tests, as a C test program does."""

    name: str
    run: Callable[[Context], Iterable[Outcome]]
