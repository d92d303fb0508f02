"""Train the fast network on photos, and export the default bundle with it. See docs/bundles.md.

python tools/distil.py data/yoga/train data/unlabelled
"""

import random
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer

import fsct
from fsct import mannequin
from fsct.media import folders, images
from fsct.tracking.search import find_person
from fsct_core.backbones.pose.blazepose import importer
from fsct_core.backbones.pose.blazepose.augmentation import Photo
from fsct_core.backbones.pose.blazepose.distillation import distil
from fsct_core.backbones.pose.blazepose.finetuning import fine_tune
from fsct_core.backbones.pose.blazepose.networks import BlazePose, Lite
from fsct_core.checkpoint import Checkpoint
from fsct_export import pipeline

DRAWN = 250  # photos alone would leave the demo's and the tests' figures out
# A photo is used only where the full network's landmarks can be trusted.
LEAST_PRESENCE = 0.58
MOST_DOUBT = 0.08
STEM_STEPS = 16_000


def drawn_figures() -> Iterator[np.ndarray]:
    draws, stances = np.random.default_rng(0), list(mannequin.STANCES.values())
    for _ in range(DRAWN):
        person, scene = mannequin.stranger(draws)
        first, second = (stances[i] for i in draws.integers(len(stances), size=2))
        yield mannequin.draw(first.towards(second, draws.uniform(0, 0.4)), person, scene)


def labelled(pictures: Iterable[np.ndarray]) -> Iterator[Photo]:
    networks = fsct.load().networks
    for pixels in pictures:
        seen = find_person(networks, pixels)
        if seen and seen.presence >= LEAST_PRESENCE and seen.doubt < MOST_DOUBT:
            picture = torch.tensor(pixels).permute(2, 0, 1).contiguous()
            yield Photo(picture, torch.tensor(seen.next_roi), torch.tensor(seen.body))


def main(
    photo_folders: list[Path],
    blazepose: Annotated[
        Path | None,
        typer.Option(help="Start from the lite network in this folder of TFLite files."),
    ] = None,
    out: Path = Path("assets/bundle"),
    steps: int = 10_000,
) -> None:
    paths = [path for folder in photo_folders for path in folders.scan(folder).files]
    photos = [*labelled(chain((images.read(path).pixels for path in paths), drawn_figures()))]
    random.seed(0)
    torch.manual_seed(0)
    checkpoint = Checkpoint.load("default")
    networks = checkpoint.model.backbone.pretrained
    assert isinstance(networks, BlazePose)
    fast = networks.fast
    if blazepose:
        fast = distil(importer.read(Lite(), "lite", blazepose), photos, STEM_STEPS)
    networks.fast.load_state_dict(fine_tune(fast, photos, steps).state_dict())
    pipeline.export(checkpoint, out)


if __name__ == "__main__":
    typer.run(main)
