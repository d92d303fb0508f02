"""The Python API, on one thread."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, cycle
from pathlib import Path

import numpy as np
from PIL import Image

import fsct
from benchmarks.speed import inputs
from benchmarks.speed.timing import Row, milliseconds
from fsct import mannequin
from fsct.mannequin import STANCES, Scene

FRAMES = {"480p": (640, 480), "240p": (320, 240), "1080p": (1920, 1080), "4K": (3840, 2160)}
PHOTOS = {"0.3 MP": (640, 480), "12 MP": (4000, 3000), "48 MP": (8000, 6000)}


def rows(folder: Path) -> Iterator[Row]:
    model = fsct.load(threads=1)
    five = inputs.library(model, 5)
    # 60 frames, so that each round runs the full network once.
    sizes = {name: _tracking(five, _clip(size)) for name, size in FRAMES.items()}
    yield Row("`Tracker.update`, by frame", "ms", milliseconds(sizes, 60, 15))
    usual = _clip(FRAMES["480p"])
    bodies = {"moving": _tracking(five, usual), "still": _tracking(five, usual[:1])}
    yield Row("`Tracker.update`, by body", "ms", milliseconds(bodies, 60, 15))
    groups = {n: _clip((400, 480), n) for n in (1, 2, 4, 8)}
    following = {str(n): _tracking(five, clip, n) for n, clip in groups.items()}
    yield Row("`Tracker.update_all`, by people", "ms", milliseconds(following, 60, 5))
    finding = {str(n): partial(five.classify_all, clip[0]) for n, clip in groups.items()}
    yield Row("`Library.classify_all`, by people", "ms", milliseconds(finding, 1, 3))
    counts = {str(n): _tracking(inputs.library(model, n), usual) for n in (5, 1, 10, 100, 1000)}
    yield Row("`Tracker.update`, by poses", "ms", milliseconds(counts, 60, 15))

    photos, picture = {}, Image.fromarray(mannequin.draw(STANCES["tree"]))
    for name, size in PHOTOS.items():
        picture.resize(size).save(path := folder / f"{name}.jpg")
        photos[name] = partial(five.classify, path)
    yield Row("`Library.classify`, a JPEG", "ms", milliseconds(photos))

    paths = {f"{100 * n:,}": folder / f"{n}.db" for n in (1, 100)}
    stored = {
        size: inputs.library(model, 100, n, paths[size])
        for size, n in zip(paths, (1, 100), strict=True)
    }
    shot = model.embed(np.asarray(picture))

    def first_answer(path: Path) -> None:
        with fsct.Library(model, path) as opened:
            opened.classify(shot)

    opening = {size: partial(first_answer, path) for size, path in paths.items()}
    yield Row("a library's first answer, by examples", "ms", milliseconds(opening))
    numbers = count(1)

    def add(library: fsct.Library) -> None:
        library.add("pose 0", model.recall(mannequin.body(STANCES["tree"]) + next(numbers) / 100))

    adding = {size: partial(add, library) for size, library in stored.items()}
    yield Row("`Library.add`, by examples", "ms", milliseconds(adding, 5))
    for library in stored.values():
        library.close()


def _clip(size: tuple[int, int], people: int = 1) -> list[np.ndarray]:
    """So many figures side by side, each in a picture of `size`, whose arms never rest."""
    star = STANCES["star"]
    return [
        np.tile(mannequin.draw(star.with_limbs(left_arm=(up, up)), None, Scene(size)), (people, 1))
        for up in (118, 130, 142, 136, 124)  # an odd number: a group is seen on every other frame
    ]


def _tracking(
    library: fsct.Library, clip: list[np.ndarray], people: int = 1
) -> Callable[[], object]:
    tracker, frames = library.tracker(people=people), enumerate(cycle(clip))

    def update() -> object:
        number, frame = next(frames)
        return tracker.update_all(frame, number / 30)

    return update
