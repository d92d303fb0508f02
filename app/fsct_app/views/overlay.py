"""Draw a view onto its frame, for the window and for annotated videos."""

from functools import cache

import cv2
import numpy as np

from fsct.skeleton import BONES
from fsct_app.views.view import View
from fsct_app.views.words import clock

_WHITE = (255, 255, 255)
_TEAL = (45, 212, 191)
_AMBER = (252, 211, 77)
_GREY = (203, 213, 225)
_MIN_VISIBILITY = 0.5
Colour = tuple[int, int, int]


def draw(frame: np.ndarray, view: View, *, mirror: bool, footer: str | None = None) -> np.ndarray:
    """A new RGB picture. The body is mirrored on request, and the text never."""
    unit = min(frame.shape[:2]) / 100
    canvas = frame.copy()
    if view.ghost:
        _bones(canvas, view.ghost, _WHITE, 4 * unit)
        canvas = cv2.addWeighted(canvas, 0.45, frame, 0.55, 0)
    if view.body:
        _bones(canvas, view.body, _TEAL if view.status == "ok" else _GREY, 0.9 * unit)
    if mirror:
        canvas = cv2.flip(canvas, 1)
    if view.banner:
        _text(canvas, view.banner, (0.5, 0.5), (30 if view.banner.isdigit() else 8) * unit, _WHITE)
    _text(canvas, view.label, (0.5, 0), 11 * unit, _TEAL if view.status == "ok" else _WHITE)
    for row, (pose, score) in enumerate(view.scores):
        _text(canvas, f"{score:.0%}  {pose[:24]}", (0, 0.2 + 0.065 * row), 3.4 * unit, _WHITE)
    facts = [
        (None if view.timer is None else clock(view.timer), 0.2, 8),
        (None if view.form is None else f"Form {view.form}", 0.33, 5),
        (view.tally, 0.41, 3.4),
    ]
    for text, height, size in facts:
        if text:
            _text(canvas, text, (1, height), size * unit, _WHITE)
    if view.cue:
        _text(canvas, view.cue, (0.5, 0.92), 6.5 * unit, _AMBER)
    if footer:
        _text(canvas, footer, (0.5, 1), 3.2 * unit, _WHITE)
    return canvas


def _bones(canvas: np.ndarray, points: list[list[float]], colour: Colour, width: float) -> None:
    for ends in BONES:
        a, b = (points[i] for i in ends)
        if min(a[2:] + b[2:], default=1) >= _MIN_VISIBILITY:
            start, end = ((round(x), round(y)) for x, y, *_ in (a, b))
            cv2.line(canvas, start, end, colour, max(round(width), 1), cv2.LINE_AA)


@cache
def _font() -> cv2.FontFace:
    return cv2.FontFace("sans")


def _text(
    canvas: np.ndarray, text: str, place: tuple[float, float], size: float, colour: Colour
) -> None:
    """On a dark plate, shrunk to fit. `place` runs from 0 to 1 across the room that is left."""
    height, width = canvas.shape[:2]

    def measure(size: float) -> int:
        return cv2.getTextSize((0, 0), text, (0, 0), _font(), max(int(size), 1), 600)[2]

    size = max(int(size * min(1, 0.9 * width / max(measure(size), 1))), 1)
    pad = size // 4 + 1
    box = min(measure(size) + 2 * pad, width), min(size + 2 * pad, height)
    x, y = round(place[0] * (width - box[0])), round(place[1] * (height - box[1]))
    canvas[y : y + box[1], x : x + box[0]] //= 4
    cv2.putText(canvas, text, (x + pad, y + pad + round(0.85 * size)), colour, _font(), size, 600)
