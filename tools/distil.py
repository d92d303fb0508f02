"""Distil and prune the fast network, and export the default bundle with it. It takes half an hour.

python tools/distil.py package data/yoga/train
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import typer

import fsct
from fsct import files, mannequin
from fsct.media import images
from fsct_core.backbones.pose.blazepose import importer
from fsct_core.backbones.pose.blazepose.distillation import distil
from fsct_core.backbones.pose.blazepose.networks import Lite
from fsct_core.checkpoint import Checkpoint
from fsct_export import pipeline

DRAWN = 200  # photos alone would leave the demo's and the tests' figures out


def drawn_figures() -> Iterator[np.ndarray]:
    draws, stances = np.random.default_rng(0), list(mannequin.STANCES.values())
    for _ in range(DRAWN):
        person, scene = mannequin.stranger(draws)
        first, second = (stances[i] for i in draws.integers(len(stances), size=2))
        yield mannequin.draw(first.towards(second, draws.uniform(0, 0.4)), person, scene)


def main(
    package: Path, photos: Path, out: Path = Path("assets/bundle"), steps: int = 16_000
) -> None:
    finder = fsct.load().finder
    pictures = [*(images.read(path).pixels for path in files.walk(photos)), *drawn_figures()]
    examples = [
        (torch.tensor(pixels).permute(2, 0, 1).contiguous(), torch.tensor(seen.next_roi))
        for pixels in pictures
        if (seen := finder.search(pixels))
    ]
    random.seed(0)
    torch.manual_seed(0)
    fast = distil(importer.read(Lite(), "lite", package), examples, steps)
    checkpoint = Checkpoint.load("default")
    checkpoint.model.get_submodule("backbone.pretrained.fast").load_state_dict(fast.state_dict())
    pipeline.export(checkpoint, out)


if __name__ == "__main__":
    typer.run(main)
