"""Video: follow one person from frame to frame, and keep the label steady."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from fsct import images, regions
from fsct.finder import Sighting
from fsct.model import Model
from fsct.prototypes import Prototypes
from fsct.result import Result
from fsct.skeleton import PIXELS

# Seconds. Together, smoothing and settling delay a new label by about 0.2 s.
_SMOOTHING = 0.06
_SETTLING = 0.12
_AUDIT = 2.0  # and eight times as often while presence is under _SURE
_SURE = 0.9
_FRAME = 1 / 30  # stands in where the clock does not advance
# A label that is showing stays until its match falls to this share of the threshold.
_HYSTERESIS = 0.7


class Tracker:
    """Made by `Library.tracker`, one per stream. It sees poses that are taught while it runs."""

    def __init__(self, model: Model, prototypes: Callable[[], Prototypes]) -> None:
        self._model, self._prototypes = model, prototypes
        self._starts = count()
        self._shape: tuple[int, ...] = ()
        self._roi: np.ndarray | None = None
        self._seconds = -math.inf
        self._table: Prototypes | None = None
        self._scores, self._match = np.empty(0), 0.0
        self._label: str | None = None
        self._unsettled = self._unaudited = 0.0

    def update(self, frame: images.Source, seconds: float) -> Result:
        """Classify the next RGB frame, taken at `seconds` on any clock."""
        pixels, scale = images.read(frame)
        table = self._prototypes()
        step = seconds - self._seconds if seconds > self._seconds else _FRAME
        self._seconds = seconds
        if (seen := self._follow(pixels, table.rows, step)) is None:
            self._table = None
            return Result("no_person")
        if seen.body is not None:
            seen.body[:, PIXELS] *= scale
        return self._steady(seen, table, step)

    def _follow(self, pixels: np.ndarray, rows: np.ndarray, step: float) -> Sighting | None:
        finder = self._model.finder
        if self._model.manifest.search is None:
            return finder.glance(pixels, regions.square(pixels), rows)
        roi, self._roi = self._roi, None
        if roi is not None and pixels.shape == self._shape:
            seen = finder.glance(pixels, roi, rows)
            if finder.is_person(seen) and self._audit(pixels, seen, step):
                self._roi = seen.next_roi
                return seen
        # A full search for someone just lost; then one start a frame, so an empty room is cheap.
        fresh = roi is not None or pixels.shape != self._shape
        self._shape = pixels.shape
        if (found := finder.search(pixels, None if fresh else next(self._starts))) is None:
            return None
        self._roi, self._unaudited = found.next_roi, 0.0
        return finder.glance(pixels, found.next_roi, rows)

    def _audit(self, pixels: np.ndarray, seen: Sighting, step: float) -> bool:
        """The fast network can cling to a chair, so the better one checks on it now and then."""
        self._unaudited += step
        if self._unaudited < (_AUDIT if seen.presence > _SURE else _AUDIT / 8):
            return True
        self._unaudited = 0.0
        return self._model.finder.is_person(self._model.finder.study(pixels, seen.next_roi))

    def _steady(self, seen: Sighting, table: Prototypes, step: float) -> Result:
        scores = table.by_pose(seen.scores)
        threshold = self._model.manifest.match_threshold
        if table is not self._table:
            self._table, self._scores, self._match = table, scores, seen.match
            self._label, self._unsettled = None, math.inf
        share = 1 - math.exp(-step / _SMOOTHING)
        self._scores = self._scores + share * (scores - self._scores)
        self._match += share * (seen.match - self._match)
        if self._label is not None and table.names[self._scores.argmax()] == self._label:
            threshold *= _HYSTERESIS
        result = table.result(self._scores, self._match, threshold, seen.body)
        self._unsettled += step
        if result.label == self._label or self._unsettled >= _SETTLING:
            self._label, self._unsettled = result.label, 0.0
            return result
        return replace(result, status="unknown" if self._label is None else "ok", label=self._label)
