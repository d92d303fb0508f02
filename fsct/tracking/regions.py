"""Hand a graph no more pixels than it needs.

A region (`roi`) is float32: centre x, centre y, side in pixels, and angle in radians.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image


class Cutout(NamedTuple):
    """Part of a picture, reduced by a whole `factor`, whose corner lay at `origin`."""

    pixels: np.ndarray
    origin: np.ndarray
    factor: int

    def inward(self, roi: np.ndarray) -> np.ndarray:
        return self._moved(roi, -self.origin / self.factor, 1 / self.factor)

    def outward(self, roi: np.ndarray) -> np.ndarray:
        return self._moved(roi, self.origin, self.factor)

    @staticmethod
    def _moved(roi: np.ndarray, shift: np.ndarray, scale: float) -> np.ndarray:
        x, y, side, angle = roi.tolist()
        return np.array(
            [x * scale + shift[0], y * scale + shift[1], side * scale, angle], np.float32
        )


def whole(pixels: np.ndarray, angle: float = 0) -> np.ndarray:
    """The smallest region that holds the picture, at a multiple of a right angle."""
    height, width = pixels.shape[:2]
    return np.array([width / 2, height / 2, max(height, width), angle], np.float32)


def window(pixels: np.ndarray, place: Sequence[float], share: float) -> np.ndarray:
    """A `share` of `whole`, or less of a long picture, at a `place` from (0, 0) to (1, 1)."""
    height, width = pixels.shape[:2]
    side = share * min(max(height, width), 4 / 3 * min(height, width))
    x, y = side / 2 + np.multiply(place, [width - side, height - side])
    return np.array([x, y, side, 0], np.float32)


def around(pixels: np.ndarray, point: np.ndarray, share: float) -> np.ndarray:
    """A region in the picture, as near `point` as can be, with a `share` of its shorter side."""
    height, width = pixels.shape[:2]
    half = share * min(height, width) / 2
    x, y = np.clip(point, half, [width - half, height - half])
    return np.array([x, y, 2 * half, 0], np.float32)


def turned(roi: np.ndarray, degrees: float) -> np.ndarray:
    return roi + np.array([0, 0, 0, math.radians(degrees)], np.float32)


def square(pixels: np.ndarray) -> np.ndarray:
    """The largest region in the middle of the picture: what an image backbone classifies."""
    roi = whole(pixels)
    roi[2] = min(pixels.shape[:2])
    return roi


def cut(pixels: np.ndarray, roi: np.ndarray, size: int, *, rough: bool = False) -> Cutout:
    """What a network that samples `roi` at `size` x `size` needs of the picture.

    A `rough` cutout skips pixels where another averages them, at a cost that `size` bounds.
    """
    x, y, side, angle = roi.tolist()
    reach = side / 2 * (abs(math.cos(angle)) + abs(math.sin(angle))) + 1
    (left, right), (top, bottom) = (
        _span(x, reach, pixels.shape[1]),
        _span(y, reach, pixels.shape[0]),
    )
    part = pixels[top:bottom, left:right]
    # Bilinear sampling already averages 2 x 2 pixels, so a step of under 3 needs no reducing.
    factor = int(side / size) if side >= 3 * size else 1
    origin = np.array([left, top], np.float32)
    if factor > 1 and rough:
        # A channel at a time is three times as fast.
        part = np.stack([part[::factor, ::factor, channel] for channel in range(3)], -1)
        origin -= (factor - 1) / 2
    elif factor > 1:
        part = np.asarray(Image.fromarray(part).reduce(factor))
    return Cutout(np.ascontiguousarray(part), origin, factor)


def cut_all(pixels: np.ndarray, rois: Sequence[np.ndarray], size: int) -> Cutout:
    """One rough cutout for several regions, with as much detail as the smallest needs."""
    centres, sides = np.array(rois)[:, :2], np.array(rois)[:, 2:3]
    start, end = (centres - sides / math.sqrt(2)).min(0), (centres + sides / math.sqrt(2)).max(0)
    side = (end - start).max()
    enclosing = np.array([*(start + end) / 2, side, 0])
    return cut(pixels, enclosing, round(size * side / sides.min()), rough=True)


def _span(centre: float, reach: float, length: int) -> tuple[int, int]:
    start = min(max(math.floor(centre - reach), 0), length - 1)
    return start, max(math.ceil(centre + reach), start + 1)
