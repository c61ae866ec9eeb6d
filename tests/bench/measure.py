"""Timing a command, and stating a figure beside its target."""

import os
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.case import Context
from harness.workspace import Workspace

TIMEOUT_S = 3600
MEMORY_TARGET_MB = 128
# "Ten times the work in about ten times the time", with room for a noisy machine.
SCALING_TARGET = 12


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    at_most: float | None
    detail: str
    at_least: float | None = None


@dataclass(frozen=True)
class Bench:
    context: Context
    scale: float
    repeat: int

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def medians(self, one_round: Callable[[], dict[str, Cost]]) -> dict[str, Cost]:
        """Rivals take turns within a round, so that a slow spell falls on all of them."""
        rounds = [one_round() for _ in range(self.repeat)]
        return {
            name: Cost(
                statistics.median(costs[name].seconds for costs in rounds),
                max(costs[name].peak_mb for costs in rounds),
            )
            for name in rounds[0]
        }


def measure(space: Workspace, command: Sequence[str], stdin: str = "") -> Cost:
    # A child of Python starts with Python's peak memory as its own; a child of GNU time does not.
    report = space.folder.parent / "peak_kib"
    os.sync()  # or it would wait for the disk to take what was written before it
    started = time.perf_counter()
    result = space.run(["time", "-f", "%M", "-o", str(report), *command], stdin, TIMEOUT_S)
    seconds = time.perf_counter() - started
    if result.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{result.stderr[-4000:]}")
    return Cost(seconds, int(report.read_text()) * 1024 / 1e6)


def measure_build(space: Workspace, *arguments: str) -> Cost:
    return measure(space, [space.env["ROUX"], "build", *arguments])


def require_equal(what: str, actual: str, expected: str) -> None:
    if actual != expected:
        raise SystemExit(f"{what} is wrong:\n{actual[:2000]}\ninstead of\n{expected[:2000]}")


def ratio(what: str, cost: Cost, against: Cost, at_most: float | None = None) -> Figure:
    detail = f"{cost.seconds:.3f} s against {against.seconds:.3f} s"
    return Figure(what, cost.seconds / against.seconds, "x", at_most, detail)


def memory(what: str, cost: Cost, at_most: float | None = MEMORY_TARGET_MB) -> Figure:
    return Figure(what, cost.peak_mb, "MB", at_most, f"in {cost.seconds:.3f} s")
