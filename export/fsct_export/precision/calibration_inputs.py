"""Record what each graph is given on real pictures, to calibrate int8 on."""

import math
from collections import defaultdict
from pathlib import Path

import numpy as np

import fsct
from fsct.bundle.checks import Arrays
from fsct.bundle.graphs import Bundle
from fsct_export.precision.agreement import Classes

_MAX_PICTURES = 64


class _RecordingBundle(Bundle):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.inputs: dict[str, list[Arrays]] = defaultdict(list)

    def run(self, graph: str, **inputs: np.ndarray) -> Arrays:
        self.inputs[graph].append(inputs)
        return super().run(graph, **inputs)


def record_inputs(folder: Path, classes: Classes) -> dict[str, list[Arrays]]:
    """Each graph's name -> the inputs of all its runs."""
    pictures = [picture for sources in classes.values() for picture in sources]
    bundle = _RecordingBundle(folder)
    poses = fsct.Library(fsct.Model(bundle))
    for picture in pictures[:: math.ceil(len(pictures) / _MAX_PICTURES)]:
        poses.classify(picture)
        # A pose model's search runs `frame` on photos too; an image model needs a tracker for it.
        if "frame" in bundle.manifest.graphs and not bundle.manifest.finds_people:
            poses.tracker().update(picture, 0)
    return bundle.inputs
