"""Drawn libraries, folders and videos of any size."""

from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import fsct
from fsct import mannequin
from fsct.mannequin import STANCES
from tools.drawn import clip, save

POSES = ["tree", "warrior", "triangle", "goddess", "mountain"]


def library(
    model: fsct.Model, poses: int, examples: int = 1, path: Path | None = None
) -> fsct.Library:
    """Each example is a drawn pose with noise on its landmarks, so that none is a duplicate."""
    random, made = np.random.default_rng(0), fsct.Library(model, path)
    drawn = [model.embed(mannequin.draw(STANCES[pose])) for pose in POSES]
    for number, shot in enumerate(islice(cycle(drawn), poses)):
        noise = random.normal(0, [3, 3, 0, 0, 0, 0], (examples, 33, 6)).astype("f")
        pictures = (b"%b%d %d" % (shot.picture or b"", number, i) for i in range(examples))
        shots = (model.recall(shot.body + offsets) for offsets in noise)
        made.add(
            f"pose {number}", (replace(s, picture=p) for s, p in zip(shots, pictures, strict=True))
        )
    return made


def folder(path: Path, photos: int) -> Path:
    """Randomly drawn people, in a subfolder for each stance."""
    random = np.random.default_rng(0)
    for number, pose in enumerate(islice(cycle(list(STANCES)[:6]), photos)):
        pixels = mannequin.draw(STANCES[pose], *mannequin.stranger(random))
        save(pixels, path / pose / f"{number}.jpg")
    return path


def video(path: Path, seconds: int) -> Path:
    return clip(path, *((pose, 2.4) for pose in islice(cycle(POSES), seconds // 3)))
