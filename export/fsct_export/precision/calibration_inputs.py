"""Record what each graph is given on real pictures, to calibrate int8 on."""

import math
from collections import defaultdict
from pathlib import Path
from typing import TypeVar

import numpy as np

import fsct
from fsct.bundle.checks import Arrays
from fsct.bundle.graphs import Bundle
from fsct_export.precision.agreement import Classes

_MAX_SAMPLES = 64  # pictures, and inputs of each graph

T = TypeVar("T")


class _RecordingBundle(Bundle):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.inputs: dict[str, list[Arrays]] = defaultdict(list)

    def run(self, graph: str, **inputs: np.ndarray) -> Arrays:
        self.inputs[graph].append(inputs)
        return super().run(graph, **inputs)


def record_inputs(folder: Path, classes: Classes) -> dict[str, list[Arrays]]:
    """Each graph's name -> the inputs of some of its runs."""
    pictures = [picture for sources in classes.values() for picture in sources]
    bundle = _RecordingBundle(folder)
    poses = fsct.Library(fsct.Model(bundle))
    for picture in _some_of(pictures):
        poses.classify(picture)
        # A pose model's search runs `frame` on photos too; an image model needs a tracker for it.
        if "frame" in bundle.manifest.graphs and not bundle.manifest.finds_people:
            poses.tracker().update(picture, 0)
    inputs = bundle.inputs
    if bundle.manifest.finds_people:
        # In a video the fast network gets regions that fit, as the full one does in a search.
        any_row = np.ones((1, bundle.manifest.width), np.float32)
        inputs["frame"] += [given | {"prototypes": any_row} for given in inputs["embed"]]
        inputs["frames"] = [
            {"image": given["image"], "rois": given["roi"][None], "prototypes": any_row}
            for given in inputs["frame"]
        ]
    return defaultdict(list, {graph: _some_of(runs) for graph, runs in inputs.items()})


def _some_of(items: list[T]) -> list[T]:
    """Evenly spread, and no more than `_MAX_SAMPLES`."""
    return items[:: math.ceil(len(items) / _MAX_SAMPLES) or 1]
