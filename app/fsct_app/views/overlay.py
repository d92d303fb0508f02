"""Draw a view onto its frame, for the window and for annotated videos."""

from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import ImageColor

from fsct.skeleton import BONES
from fsct_app.views.tags import Tag
from fsct_app.views.view import View
from fsct_app.views.words import clock

_WHITE = (255, 255, 255)
_TEAL = (45, 212, 191)
_AMBER = (252, 211, 77)
_GREY = (203, 213, 225)
_DARK = (8, 20, 19)
_MIN_VISIBILITY = 0.5
_PANEL_HEIGHT = 0.16  # of the picture's longer side
Colour = tuple[int, int, int]


def draw(frame: np.ndarray, view: View, *, mirror: bool, footer: str | None = None) -> np.ndarray:
    """A new RGB picture. The body is mirrored on request, and the text never."""
    unit = min(frame.shape[:2]) / 100
    canvas = frame.copy()
    if view.ghost:
        _bones(canvas, view.ghost, _WHITE, 4 * unit)
        canvas = cv2.addWeighted(canvas, 0.45, frame, 0.55, 0)
    if view.tags is not None:
        tagged = draw_people(canvas, view.tags, view.margin, mirror=mirror)
        return np.vstack([tagged, _panel(frame, view, footer)])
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


def draw_people(frame: np.ndarray, tags: list[Tag], margin: int, *, mirror: bool) -> np.ndarray:
    """A new picture with everyone's skeleton and tag, and the `margin` above it."""
    unit, width = min(frame.shape[:2]) / 100, frame.shape[1]
    canvas = frame.copy()
    for tag in tags:
        _bones(canvas, tag.body, _colour(tag), (1.2 if tag.coached else 0.6) * unit)
    canvas = cv2.flip(canvas, 1) if mirror else canvas
    canvas = cv2.copyMakeBorder(canvas, margin, 0, 0, 0, cv2.BORDER_CONSTANT, value=_DARK)
    for tag in tags:
        left, top, right, bottom = map(round, tag.box)
        columns = slice(width - right, width - left) if mirror else slice(left, right)
        plate = canvas[top + margin : bottom + margin, columns]
        fill, ink = (_colour(tag), _DARK) if tag.coached else (_DARK, _colour(tag))
        plate[:] = _plate(plate.shape, fill, tag.text, ink)
    return canvas


def _colour(tag: Tag) -> Colour:
    red, green, blue, *_ = ImageColor.getrgb(tag.colour)
    return red, green, blue


def _panel(frame: np.ndarray, view: View, footer: str | None) -> np.ndarray:
    """What is said of the coached person. It goes below the picture, where it covers nobody."""
    coached = [f"Coaching {tag.person}: {view.label}" for tag in view.tags or [] if tag.coached]
    facts = [
        *(coached or [view.label]),
        None if view.timer is None else clock(view.timer),
        None if view.form is None else f"Form {view.form}",
        view.tally,
    ]
    rows = [
        (0.4, "    ".join(filter(None, facts)), _TEAL if view.status == "ok" else _WHITE),
        (0.38, ". ".join(filter(None, [view.banner, view.cue])), _AMBER if view.cue else _WHITE),
        (0.22, footer or "", _WHITE),
    ]
    height, width = _PANEL_HEIGHT * max(frame.shape[:2]), frame.shape[1]
    return np.vstack(
        [_plate((round(share * height), width, 3), _DARK, text, ink) for share, text, ink in rows]
    )


@lru_cache(maxsize=32)  # most frames have the texts of the one before
def _plate(shape: tuple[int, ...], fill: Colour, text: str, ink: Colour) -> np.ndarray:
    """A picture that is filled with one centred line of text."""
    plate, (height, width) = np.full(shape, fill, np.uint8), shape[:2]
    size = _fitted(text, 0.64 * height, width)
    origin = (width - _width(text, size)) // 2, round(height / 2 + 0.35 * size)
    cv2.putText(plate, text, origin, ink, _font(), size, 600)
    return plate


def _bones(canvas: np.ndarray, points: list[list[float]], colour: Colour, width: float) -> None:
    for ends in BONES:
        a, b = (points[i] for i in ends)
        if min(a[2:] + b[2:], default=1) >= _MIN_VISIBILITY:
            start, end = ((round(x), round(y)) for x, y, *_ in (a, b))
            cv2.line(canvas, start, end, colour, max(round(width), 1), cv2.LINE_AA)


@cache
def _font() -> cv2.FontFace:
    return cv2.FontFace("sans")


def _width(text: str, size: float) -> int:
    return cv2.getTextSize((0, 0), text, (0, 0), _font(), max(int(size), 1), 600)[2]


def _fitted(text: str, size: float, room: int) -> int:
    """The font size, reduced until the text fits in `room` pixels."""
    return max(int(size * min(1, 0.9 * room / max(_width(text, size), 1))), 1)


def _text(
    canvas: np.ndarray, text: str, place: tuple[float, float], size: float, colour: Colour
) -> None:
    """On a dark plate, shrunk to fit. `place` runs from 0 to 1 across the room that is left."""
    height, width = canvas.shape[:2]
    size = _fitted(text, size, width)
    pad = size // 4 + 1
    box = min(_width(text, size) + 2 * pad, width), min(size + 2 * pad, height)
    x, y = round(place[0] * (width - box[0])), round(place[1] * (height - box[1]))
    canvas[y : y + box[1], x : x + box[0]] //= 4
    cv2.putText(canvas, text, (x + pad, y + pad + round(0.85 * size)), colour, _font(), size, 600)
