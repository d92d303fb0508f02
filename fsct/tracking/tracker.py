"""Video: a result for each person in each frame."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import count

import numpy as np

from fsct.library.prototypes import Prototypes
from fsct.media import images
from fsct.model import Model
from fsct.result import Result
from fsct.skeleton import PIXELS
from fsct.tracking import regions
from fsct.tracking.labels import LabelSmoother
from fsct.tracking.one_person import OnePerson
from fsct.tracking.people.group import Group
from fsct.tracking.people.tiles import require_count
from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame

# Seconds.
_USUAL_STEP = 1 / 30  # stands in where the caller's clock does not advance
_TABLE_AGE = 0.5  # until a pose that another process has taught is noticed


class Tracker:
    """Made by `Library.tracker`, one per stream. It sees poses that are taught while it runs."""

    def __init__(
        self,
        model: Model,
        prototypes: Callable[[float], Prototypes],
        study_every: float | None = None,
        people: int = 1,
    ) -> None:
        require_count(people)
        self._model, self._prototypes, self._people = model, prototypes, people
        self._settings = model.manifest.tracking
        if study_every is not None:
            self._settings = replace(self._settings, study_gap=study_every)
        self._given, self._seconds = math.inf, 0.0  # the caller's clock, and one that is steady
        self._shape: tuple[int, ...] = ()
        self._ids = count(1)
        self._follower: OnePerson | Group
        self._labels: dict[tuple[int, int], LabelSmoother] = {}  # by person and table revision

    def update(self, frame: images.Source, seconds: float) -> Result:
        """Classify the next RGB frame, taken at `seconds` on any clock."""
        return next(iter(self.update_all(frame, seconds)), Result("no_person"))

    def update_all(self, frame: images.Source, seconds: float) -> list[Result]:
        """The same, with a result for each person who is in view."""
        pixels, scale = images.read(frame)
        self._seconds += seconds - self._given if seconds > self._given else _USUAL_STEP
        self._given = seconds
        now = Frame(pixels, self._seconds, self._prototypes(_TABLE_AGE))
        earlier, self._labels, results = self._labels, {}, []
        for person, seen, full in self._sightings(now):
            key = person, now.table.revision
            self._labels[key] = label = earlier.get(key) or LabelSmoother(self._model.manifest)
            result = label.update(now, seen, _body_of(seen, scale))
            results.append(replace(result, person=person, studied=_body_of(full, scale)))
        return results

    def _sightings(self, frame: Frame) -> list[tuple[int, Sighting, Sighting | None]]:
        """Each person's id and sighting, and the full network's if it has just checked."""
        networks = self._model.networks
        if not self._model.manifest.finds_people:
            whole = networks.fast(frame.pixels, regions.square(frame.pixels), frame.table.rows)
            return [(1, whole, None)]
        if frame.pixels.shape != self._shape:
            self._shape = frame.pixels.shape
            self._follower = (
                OnePerson(networks, self._settings, self._ids)
                if self._people == 1
                else Group(networks, self._settings, self._ids, self._people)
            )
        tracks = self._follower.update(frame)
        return [(key, t.seen, t.full if t.checked else None) for key, t in tracks.items()]


def _body_of(seen: Sighting | None, scale: float) -> np.ndarray | None:
    """A copy, in the pixels of the caller's picture."""
    if seen is None or not seen.body.size:
        return None
    body = seen.body.copy()
    body[:, PIXELS] *= scale
    return body
