"""Choose the label of a person in a video. It changes about 0.2 s after their pose does."""

import math
from dataclasses import replace

import numpy as np

from fsct.bundle.manifest import Manifest
from fsct.result import Result
from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame


class LabelSmoother:
    """For one person and one table of prototypes. The first label shows at once."""

    def __init__(self, manifest: Manifest) -> None:
        self._settings, self._threshold = manifest.tracking, manifest.match_threshold
        self._scores: np.ndarray | float = 0.0
        self._match = 0.0
        self._label: str | None = None
        self._updated_at = self._confirmed_at = -math.inf

    def update(self, frame: Frame, seen: Sighting, body: np.ndarray | None) -> Result:
        table, now = frame.table, frame.seconds
        share = 1 - math.exp((self._updated_at - now) / self._settings.smoothing)
        self._scores = scores = self._scores + share * (table.by_pose(seen.scores) - self._scores)
        self._match += share * (seen.match - self._match)
        self._updated_at = now

        stays = self._label is not None and table.names[scores.argmax()] == self._label
        threshold = self._threshold * (self._settings.hysteresis if stays else 1)
        result = table.result(scores, self._match, threshold, body)
        if result.label == self._label or now - self._confirmed_at >= self._settings.settling:
            self._label, self._confirmed_at = result.label, now
            return result
        return replace(result, status="unknown" if self._label is None else "ok", label=self._label)
