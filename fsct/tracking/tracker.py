"""Video: a result for each frame, with a steady label."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from fsct.library.prototypes import Prototypes
from fsct.media import images
from fsct.model import Model
from fsct.result import Result
from fsct.skeleton import PIXELS
from fsct.tracking import regions
from fsct.tracking.search import Sighting
from fsct.tracking.track import Follower

_FRAME = 1 / 30  # seconds; stands in where the clock does not advance


class Tracker:
    """Made by `Library.tracker`, one per stream. It sees poses that are taught while it runs."""

    def __init__(
        self, model: Model, prototypes: Callable[[], Prototypes], study_every: float | None
    ) -> None:
        self._model, self._prototypes = model, prototypes
        self._settings = settings = model.manifest.tracking
        if study_every is not None:
            settings = replace(settings, study_gap=study_every)
        self._follower = Follower(model.finder, settings) if model.manifest.search else None
        self._seconds = -math.inf
        self._table: Prototypes | None = None
        self._scores, self._match = np.empty(0), 0.0
        self._label: str | None = None
        self._unsettled = 0.0
        self._scored = lru_cache(1)(
            lambda seen, table: model.score(seen.embedding[None], table.rows)
        )

    def update(self, frame: images.Source, seconds: float) -> Result:
        """Classify the next RGB frame, taken at `seconds` on any clock."""
        pixels, scale = images.read(frame)
        table = self._prototypes()
        step = seconds - self._seconds if seconds > self._seconds else _FRAME
        self._seconds = seconds
        if self._follower:
            seen, studied = self._follower.follow(pixels, table.rows, step)
        else:
            seen, studied = (
                self._model.finder.glance(pixels, regions.square(pixels), table.rows),
                None,
            )
        if seen is None:
            self._table = None
            return Result("no_person")
        for body in (seen.body, studied.body if studied else None):
            if body is not None:
                body[:, PIXELS] *= scale
        if self._follower and self._follower.opinion:
            # The mean of both logits: the better look is surer, the fast one newer.
            scores, match = self._scored(self._follower.opinion, table)
            joined = np.sqrt(seen.scores * scores[0].astype(float))
            seen = replace(seen, scores=joined, match=(seen.match + match.item()) / 2)
        result = self._steady(seen, table, step)
        return replace(result, studied=studied.body) if studied else result

    def _steady(self, seen: Sighting, table: Prototypes, step: float) -> Result:
        scores = table.by_pose(seen.scores)
        threshold = self._model.manifest.match_threshold
        if table is not self._table:
            self._table, self._scores, self._match = table, scores, seen.match
            self._label, self._unsettled = None, math.inf
        share = 1 - math.exp(-step / self._settings.smoothing)
        self._scores = self._scores + share * (scores - self._scores)
        self._match += share * (seen.match - self._match)
        if self._label is not None and table.names[self._scores.argmax()] == self._label:
            threshold *= self._settings.hysteresis
        result = table.result(self._scores, self._match, threshold, seen.body)
        self._unsettled += step
        if result.label == self._label or self._unsettled >= self._settings.settling:
            self._label, self._unsettled = result.label, 0.0
            return result
        return replace(result, status="unknown" if self._label is None else "ok", label=self._label)
