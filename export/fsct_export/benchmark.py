"""What `fsct bench` measures: a bundle's size, latency, memory and labels on a device."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

import fsct
from fsct import mannequin
from fsct.bundle import checks
from fsct.bundle.manifest import Manifest
from fsct_export import pipeline
from fsct_export.copying import copy_bundle
from fsct_export.options import Options
from fsct_export.precision import agreement
from fsct_export.precision.agreement import OneShotLabels

_WARM_UP_FRAMES = 10
_POSES = 5


@dataclass(frozen=True)
class Measurement:
    figures: dict[str, float]
    labels: OneShotLabels


def with_other_precisions(
    bundles: list[Path], data: Path | None, report: Callable[[str], None]
) -> Iterator[Path]:
    """The bundles, and after a single fp32 one its temporary fp16 and int8 exports."""
    yield from bundles
    if len(bundles) > 1 or Manifest.read(bundles[0]).precision != "fp32":
        return
    for precision in ("fp16", "int8"):
        with tempfile.TemporaryDirectory() as scratch:
            source, converted = Path(scratch), Path(scratch, precision)
            copy_bundle(bundles[0], source)  # without its poses, which serve one precision
            try:
                pipeline.export(source, converted, Options(precision=precision, data=data))
            except fsct.FsctError as error:
                report(f"left out {precision}: {error}")
            else:
                yield converted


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
    for name in list(mannequin.STANCES)[:_POSES]:
        poses.add(name, mannequin.draw(mannequin.STANCES[name]))
    # The arms never rest, since a frame in which nothing moves needs no network.
    warrior = mannequin.STANCES["warrior"]
    clip = [mannequin.draw(warrior.with_limbs(left_arm=(up, up))) for up in (82, 90, 98, 90)]
    tracker, times = poses.tracker(), []
    for i in range(_WARM_UP_FRAMES + frames):
        started = time.perf_counter()
        tracker.update(clip[i % len(clip)], i / 30)
        times.append(1000 * (time.perf_counter() - started))
    graphs = (folder / file for file in model.manifest.graphs.values())
    figures = {
        "size_mb": sum(path.stat().st_size for path in graphs) / 1e6,
        **{f"p{n}_ms": float(np.percentile(times[_WARM_UP_FRAMES:], n)) for n in (50, 90, 99)},
        "memory_mb": psutil.Process().memory_info().rss / 1e6,
    }
    errors = checks.replay(checks.read(folder), model.bundle.run, model.manifest.precision)
    classes = agreement.read_classes(data) if data else agreement.drawn_classes()
    if not agreement.can_compare(classes):
        raise fsct.FsctError(f"{data} needs two or more subfolders of two or more pictures")
    figures["difference"] = max(errors.values())
    return Measurement(figures, OneShotLabels.of(model, classes))
