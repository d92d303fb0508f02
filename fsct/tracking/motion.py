"""Notice whether anything has moved in a region, so that the networks can rest."""

import math
from typing import NamedTuple

import numpy as np

from fsct.tracking.networks import Networks
from fsct.tracking.settings import THUMBNAIL, Tracking

_DRIFT = 0.1  # of the side; a person who is further off centre gets a new region
_BLANK = np.zeros((THUMBNAIL, THUMBNAIL), np.float32)


class Movement(NamedTuple):
    """Either the camera's `shift`, as a region before and after it, or `where` something moved."""

    shift: tuple[np.ndarray, np.ndarray] | None = None
    where: np.ndarray | None = None
    cut: bool = False  # whether much of the region shows something else


class MotionGate:
    """Compares each frame with the last one in which something moved."""

    _roi: np.ndarray
    _reference: np.ndarray

    def __init__(
        self, networks: Networks, settings: Tracking, pixels: np.ndarray, roi: np.ndarray
    ) -> None:
        self._networks, self._settings = networks, settings
        self._watch(pixels, roi)

    def update(self, pixels: np.ndarray) -> Movement:
        if (motion := self._networks.motion(pixels, self._roi, self._reference)) is None:
            return Movement(where=self._roi[:2])  # an older bundle cannot tell
        if motion.movement < self._settings.still:
            before, self._roi = self._roi, motion.next_roi
            return Movement(shift=(before, self._roi))
        self._reference = motion.thumbnail
        return Movement(where=motion.where, cut=motion.replaced > self._settings.cut)

    def centre_on(self, pixels: np.ndarray, roi: np.ndarray) -> None:
        if math.dist(roi[:3], self._roi[:3]) > _DRIFT * roi[2]:
            self._watch(pixels, roi)

    def _watch(self, pixels: np.ndarray, roi: np.ndarray) -> None:
        motion = self._networks.motion(pixels, roi, _BLANK)
        self._roi, self._reference = roi, motion.thumbnail if motion else _BLANK


def movement_between(
    networks: Networks, settings: Tracking, before: np.ndarray, now: np.ndarray, roi: np.ndarray
) -> Movement:
    """In a region of two frames."""
    return MotionGate(networks, settings, before, roi).update(now)
