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
_UNSURE_WAIT = 0.25  # between studies, while the fast network's presence is under _SURE
_SURE = 0.9
_FRAME = 1 / 30  # stands in where the clock does not advance
# A label or a person that is showing stays until it falls to this share of its threshold.
_HYSTERESIS = 0.7


class Tracker:
    """Made by `Library.tracker`, one per stream. It sees poses that are taught while it runs."""

    def __init__(
        self, model: Model, prototypes: Callable[[], Prototypes], study_every: float
    ) -> None:
        self._model, self._prototypes, self._study_every = model, prototypes, study_every
        self._starts = count()
        self._shape: tuple[int, ...] = ()
        self._roi: np.ndarray | None = None
        self._seconds = -math.inf
        self._table: Prototypes | None = None
        self._scores, self._match = np.empty(0), 0.0
        self._label: str | None = None
        self._unsettled = self._unstudied = 0.0

    def update(self, frame: images.Source, seconds: float) -> Result:
        """Classify the next RGB frame, taken at `seconds` on any clock."""
        pixels, scale = images.read(frame)
        table = self._prototypes()
        step = seconds - self._seconds if seconds > self._seconds else _FRAME
        self._seconds = seconds
        seen, studied = self._follow(pixels, table.rows, step)
        if seen is None:
            self._table = None
            return Result("no_person")
        for body in (seen.body, studied.body if studied else None):
            if body is not None:
                body[:, PIXELS] *= scale
        result = self._steady(seen, table, step)
        return replace(result, studied=studied.body) if studied else result

    def _follow(
        self, pixels: np.ndarray, rows: np.ndarray, step: float
    ) -> tuple[Sighting | None, Sighting | None]:
        """What the fast network saw, and the better one if it looked."""
        finder = self._model.finder
        if self._model.manifest.search is None:
            return finder.glance(pixels, regions.square(pixels), rows), None
        roi, self._roi = self._roi, None
        if roi is not None and pixels.shape == self._shape:
            seen = finder.glance(pixels, roi, rows)
            # The fast network can cling to a chair, so the better one checks on it now and then.
            studied = finder.study(pixels, seen.next_roi) if self._study_due(seen, step) else None
            if finder.is_person(seen) and (
                studied is None or finder.is_person(studied, _HYSTERESIS)
            ):
                self._roi = seen.next_roi
                return seen, studied
        # A full search for someone just lost; then one start a frame, so an empty room is cheap.
        fresh = roi is not None or pixels.shape != self._shape
        self._shape = pixels.shape
        if (found := finder.search(pixels, None if fresh else next(self._starts))) is None:
            return None, None
        self._roi, self._unstudied = found.next_roi, 0.0
        return finder.glance(pixels, found.next_roi, rows), found

    def _study_due(self, seen: Sighting, step: float) -> bool:
        self._unstudied += step
        wait = self._study_every if seen.presence > _SURE else min(self._study_every, _UNSURE_WAIT)
        if self._unstudied < wait or not self._model.finder.is_person(seen):
            return False
        self._unstudied = 0.0
        return True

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
