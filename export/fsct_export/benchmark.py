"""Size, latency, memory and agreement of a bundle on a device."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

import fsct
from fsct import mannequin
from fsct.bundle import checks
from fsct_export.precision import agreement
from fsct_export.precision.agreement import Answers

_WARMING = 10


@dataclass(frozen=True)
class Measurement:
    figures: dict[str, float]
    answers: Answers


def measure(
    folder: Path, device: str, threads: int | None, frames: int, data: Path | None
) -> Measurement:
    """In a process of its own, so that the memory is this bundle's alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, folder, device, threads, frames, data).result()


def _measure(
    folder: Path, device: str, threads: int | None, frames: int, data: Path | None
) -> Measurement:
    model = fsct.load(folder, device=device, threads=threads)
    poses = fsct.Library(model)
    for name in list(mannequin.STANCES)[:5]:
        poses.add(name, frame := mannequin.draw(mannequin.STANCES[name]))
    tracker, times = poses.tracker(), []
    for i in range(_WARMING + frames):
        started = time.perf_counter()
        tracker.update(frame, i / 30)
        times.append(1000 * (time.perf_counter() - started))
    graphs = (folder / file for file in model.manifest.graphs.values())
    figures = {
        "size_mb": sum(path.stat().st_size for path in graphs) / 1e6,
        **{f"p{n}_ms": float(np.percentile(times[_WARMING:], n)) for n in (50, 90, 99)},
        "memory_mb": psutil.Process().memory_info().rss / 1e6,
    }
    gaps = checks.replay(checks.read(folder), model.bundle.run, model.manifest.precision)
    classes = agreement.read_classes(data) if data else agreement.drawn_classes()
    if not agreement.can_compare(classes):
        raise fsct.FsctError(f"{data} needs two or more subfolders of two or more pictures")
    return Measurement(figures | {"difference": max(gaps.values())}, Answers.of(model, classes))
