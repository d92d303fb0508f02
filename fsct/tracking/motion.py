"""Notice whether anything has moved in a region, so that the networks can rest."""

import math
from typing import NamedTuple

import numpy as np

from fsct.tracking import regions
from fsct.tracking.networks import Networks
from fsct.tracking.settings import THUMBNAIL, Tracking

_DRIFT = 0.1  # of the side; a person who is further off centre gets a new region
_BLANK = np.zeros((THUMBNAIL, THUMBNAIL), np.float32)


class Movement(NamedTuple):
    """`shift` is a region before and after the camera's shake, or None if something moved."""

    shift: tuple[np.ndarray, np.ndarray] | None
    cut: bool  # whether much of the region shows something else


class MotionGate:
    """Compares each frame with the last one in which something moved."""

    def __init__(
        self, networks: Networks, settings: Tracking, pixels: np.ndarray, roi: np.ndarray
    ) -> None:
        self._networks, self._settings = networks, settings
        self._watch(pixels, roi)

    def update(self, pixels: np.ndarray) -> Movement:
        if (motion := self._networks.motion(pixels, self._roi, self._reference)) is None:
            return Movement(None, cut=False)
        if motion.movement < self._settings.still:
            before, self._roi = self._roi, motion.next_roi
            return Movement((before, self._roi), cut=False)
        self._reference = motion.thumbnail
        return Movement(None, cut=motion.replaced > self._settings.cut)

    def centre_on(self, pixels: np.ndarray, roi: np.ndarray) -> None:
        if math.dist(roi[:3], self._roi[:3]) > _DRIFT * roi[2]:
            self._watch(pixels, roi)

    def _watch(self, pixels: np.ndarray, roi: np.ndarray) -> None:
        motion = self._networks.motion(pixels, roi, _BLANK)
        self._roi, self._reference = roi, motion.thumbnail if motion else _BLANK


def is_cut(networks: Networks, settings: Tracking, before: np.ndarray, now: np.ndarray) -> bool:
    """Whether two frames show different scenes."""
    return MotionGate(networks, settings, before, regions.whole(before)).update(now).cut
