"""Find a person in a picture: try one start after another until a sighting leaves little doubt."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fsct.skeleton import PIXELS
from fsct.tracking import regions
from fsct.tracking.networks import Networks
from fsct.tracking.settings import Search
from fsct.tracking.sighting import Sighting

_COVER = 0.06  # of a known person's side: how far around each landmark they are painted over
_CLEARLY = 1.1  # times the least presence of a person


class Start(NamedTuple):
    """Where a search begins. Without the detector, the fast network guesses at the region."""

    region: np.ndarray
    detector: bool


def starts_of(pixels: np.ndarray, settings: Search) -> list[Start]:
    """The likeliest first. The detector needs a face, and not a tiny one."""
    turned = [regions.whole(pixels, math.radians(angle)) for angle in settings.degrees]
    closer = [regions.window(pixels, place, settings.zoom) for place in settings.windows]
    return [
        *(Start(region, detector=True) for region in turned[:1] + closer[:1]),
        *(Start(region, detector=False) for region in turned),
        *(Start(region, detector=True) for region in turned[1:] + closer[1:]),
    ]


def starts_around(pixels: np.ndarray, point: np.ndarray, settings: Search) -> list[Start]:
    """For someone near or far, who has moved at that point."""
    return [Start(regions.around(pixels, point, s), detector=True) for s in (1, settings.zoom)]


def find_person(networks: Networks, pixels: np.ndarray) -> Sighting | None:
    """The most prominent person of a photo."""
    return PersonSearch(networks, pixels).run(starts_of(pixels, networks.search))


def is_sure(seen: Sighting, pixels: np.ndarray, settings: Search, slack: float = 0) -> bool:
    """Whether another try is unlikely to do better."""
    # The smaller the person, the rougher the start, and the more another try gains.
    size = min(max(seen.side / max(pixels.shape[:2]), 0.5), 1)
    return seen.presence >= settings.sure - slack and seen.doubt <= size * (settings.doubt + slack)


class PersonSearch:
    """One search of one picture, for someone other than the `known` people.

    `full_runs` limits the full network's runs from each start. `first` is a sighting to improve on.
    """

    def __init__(
        self,
        networks: Networks,
        pixels: np.ndarray,
        *,
        known: Sequence[Sighting] = (),
        full_runs: int | None = None,
        first: Sighting | None = None,
    ) -> None:
        self._networks, self._settings = networks, networks.search
        self._pixels, self._known = pixels, known
        self._covered = covered(pixels, known)
        self._full_runs = full_runs or self._settings.studies
        self._sightings = [first] if first else []  # the best first
        self._slack = 0.0
        self._agreed = False  # whether both networks see the best one alike

    def run(self, starts: Iterable[Start]) -> Sighting | None:
        for start in self._with_turns(starts):
            self._try(start)
            self._slack += self._settings.easing
            if self._is_done():
                break
        return next(filter(self._networks.is_person, self._sightings), None)

    def _with_turns(self, starts: Iterable[Start]) -> Iterator[Start]:
        """The first sighting often has the right place but the wrong way up, so it is turned."""
        remaining = iter(starts)
        for start in remaining:
            yield start
            if self._sightings:
                roi = self._sightings[0].next_roi
                for angle in self._settings.degrees[1:]:
                    yield Start(regions.turned(roi, angle), detector=False)
                break
        yield from remaining

    def _try(self, start: Start) -> None:
        roi, confidence, fast = self._propose(start)
        for _ in range(self._full_runs):
            if self._is_done() or not self._is_promising(confidence):
                return
            seen = self._networks.full(self._pixels, roi)
            if any(map(seen.overlaps, self._known)):
                return
            self._add(seen, fast)
            faint = seen.presence < 2 * self._settings.confidence
            if faint and seen.doubt < self._settings.doubt / 2:  # the next run would see the same
                return
            roi, confidence = seen.next_roi, seen.presence

    def _propose(self, start: Start) -> tuple[np.ndarray, float, Sighting | None]:
        """A region for the full network, the confidence in it, and what the fast one saw there."""
        settings, roi = self._settings, start.region
        refines = settings.refinements > 0  # older bundles' fast networks are too poor for that
        if start.detector:
            roi, confidence = self._networks.detect(self._covered, roi)
            # A very weak detection is worth refining only in a photo with nobody found yet.
            weak = confidence < settings.confidence and bool(self._sightings or self._known)
            if weak or confidence >= settings.trusted or not refines:
                return roi, confidence, None
        fast = self._networks.fast(self._covered, roi)
        for _ in range(settings.refinements - 1):
            if fast.doubt > settings.fitted and fast.presence >= 2 * settings.confidence:
                fast = self._networks.fast(self._covered, fast.next_roi)
        dismissed = refines and not self._networks.is_person(fast)
        dismissed = dismissed or any(map(fast.overlaps, self._known))
        return fast.next_roi, 0 if dismissed else fast.presence, fast

    def _add(self, seen: Sighting, fast: Sighting | None) -> None:
        self._sightings.append(seen)
        self._sightings.sort(key=self._merit, reverse=True)
        if fast and seen is self._sightings[0] and self._networks.is_person(seen, _CLEARLY):
            self._agreed = seen.joint_distances(fast).mean() < self._settings.agreement

    def _is_promising(self, confidence: float) -> bool:
        best = self._sightings[0].presence if self._sightings else 0
        return confidence >= max(self._settings.confidence, self._settings.rival * best)

    def _is_done(self) -> bool:
        if not self._sightings:
            return False
        return self._agreed or is_sure(
            self._sightings[0], self._pixels, self._settings, self._slack
        )

    def _merit(self, seen: Sighting) -> float:
        return seen.presence - self._settings.doubt_weight * seen.doubt


def covered(pixels: np.ndarray, people: Sequence[Sighting], reach: float = _COVER) -> np.ndarray:
    """The picture with these people painted grey, so that the next one is the most prominent."""
    painted = pixels.copy() if people else pixels
    for seen in people:
        margin = reach * seen.side
        for point in seen.body[:, PIXELS]:
            left, top, right, bottom = np.maximum([*point - margin, *point + margin], 0).astype(int)
            painted[top:bottom, left:right] = 128
    return painted
