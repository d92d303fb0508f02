"""Drawn rooms with several figures in them, and a count of the graphs that run."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from fsct import mannequin
from fsct.mannequin import STANCES, Person, Scene
from tests.support import STRANGER

SIZE = WIDTH, HEIGHT = 800, 400
CLOTHES = [
    Person(),
    STRANGER,
    Person(shirt="#3b5bdb", trousers="#6b4f2a"),
    Person(shirt="#e0b020", trousers="#1f5130"),
]
EMPTY = mannequin.draw(None, scene=Scene(SIZE))


class Figure(NamedTuple):
    pose: str
    x: float  # as a share of the width
    clothes: int = 0
    scale: float = 0.38
    sway: int = 0  # degrees by which the arms are off the pose


@cache
def _cutout(pose, clothes, scale, sway):
    stance = STANCES[pose]
    arms = {arm: np.add(getattr(stance, arm), sway) for arm in ("left_arm", "right_arm")}
    drawn = mannequin.draw(stance.with_limbs(**arms), CLOTHES[clothes], Scene(SIZE, scale))
    rows, columns = (drawn != EMPTY).any(2).nonzero()
    return rows, columns, drawn[rows, columns]


def room(*figures):
    """The last figure is in front."""
    pixels = EMPTY.copy()
    for pose, x, clothes, scale, sway in figures:
        rows, columns, colours = _cutout(pose, clothes, scale, sway)
        columns = columns + round((x - 0.5) * WIDTH)
        inside = (columns >= 0) & (columns < WIDTH)
        pixels[rows[inside], columns[inside]] = colours[inside]
    return pixels


def alive(figure, frame):
    """As a person holds a pose: not quite still."""
    return figure._replace(sway=(0, 6)[frame // 5 % 2])


def place_of(result):
    return result.landmarks[[23, 24], 0].mean() / WIDTH


def count_runs(model, monkeypatch):
    runs, run = Counter(), model.bundle.run

    def counted(graph, **inputs):
        runs[graph] += 1
        return run(graph, **inputs)

    monkeypatch.setattr(model.bundle, "run", counted)
    return runs
