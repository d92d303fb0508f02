"""Timing calls and processes, and printing the figures as rows of a Markdown table."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import psutil


@dataclass(frozen=True)
class Row:
    what: str
    unit: str
    figures: Mapping[str, float]  # by size

    def __str__(self) -> str:
        first = next(iter(self.figures.values()))
        cells = [
            f"{size}: {float(f'{value:.3g}'):g} {self.unit}".rstrip()
            + (f" ({value / first:.2f}x)" if place and first else "")
            for place, (size, value) in enumerate(self.figures.items())
        ]
        return f"| {self.what} | {'; '.join(cells)} |"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all cores together
    megabytes: float


def milliseconds(
    calls: Mapping[str, Callable[[], object]], repeats: int = 1, rounds: int = 5
) -> dict[str, float]:
    """The median round's mean. The calls take turns, so that a busy machine slows all alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            started = time.perf_counter()
            for _ in range(repeats):
                call()
            times[name].append(1000 * (time.perf_counter() - started) / repeats)
    return {name: float(np.median(own)) for name, own in times.items()}


def command(*arguments: object, cores: int | None = None) -> Cost:
    """A whole `fsct` process."""
    started, cpu_seconds, peak = time.perf_counter(), 0.0, 0
    process = psutil.Popen(
        [sys.executable, "-m", "fsct_app", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    if cores:
        process.cpu_affinity(process.cpu_affinity()[:cores])
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
            cpu_seconds = sum(process.cpu_times()[:2])
        time.sleep(0.01)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(time.perf_counter() - started, cpu_seconds, peak / 1e6)
