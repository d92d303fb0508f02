"""Follow one person from frame to frame, at a bounded cost."""

import math
from functools import partial
from itertools import count

import numpy as np

from fsct.bundle.manifest import Tracking
from fsct.tracking.search import Finder, Sighting


class Follower:
    """The fast network runs on every frame. It can cling to a chair, or lose someone whom the
    better network sees well, so that one has the last word, now and then."""

    def __init__(self, finder: Finder, settings: Tracking) -> None:
        self._finder, self._settings = finder, settings
        self._shape: tuple[int, ...] = ()
        self._roi: np.ndarray | None = None
        self._held = False  # whether the fast network had the person in the last frame
        self._since_search = self._since_start = self._since_study = math.inf
        self._idle = count()
        self._shown, self._since_move = np.empty(0), 0.0  # the embedding at the last move
        self.opinion: Sighting | None = None  # the better network's, of the pose that is held

    def follow(
        self, pixels: np.ndarray, rows: np.ndarray, step: float
    ) -> tuple[Sighting | None, Sighting | None]:
        """What the fast network sees, `step` seconds on, and the better one if it looked."""
        self._since_search += step
        self._since_start += step
        self._since_study += step
        self._since_move += step
        if pixels.shape != self._shape:
            self._shape, self._roi, self._since_search = pixels.shape, None, math.inf
        elif self._roi is None:
            return self._find(pixels, rows, thorough=False)
        elif kept := self._keep(pixels, self._roi, rows):
            return kept
        return self._find(pixels, rows, thorough=self._since_search >= self._settings.search_gap)

    def _keep(
        self, pixels: np.ndarray, roi: np.ndarray, rows: np.ndarray
    ) -> tuple[Sighting, Sighting | None] | None:
        seen = self._finder.glance(pixels, roi, rows)
        was_held, jumped = self._held, seen.doubt > self._settings.jump
        # After a jump, the fast network often settles on a wrong region, and is sure of it.
        rested = self._since_start >= self._settings.unsure_gap
        if was_held and rested and (jumped or not self._finder.is_person(seen)):
            again = self._finder.recover(pixels, roi, rows, self._settings.reach)
            seen, self._since_start = again or seen, 0.0
            if not again:
                self._since_study = math.inf
        self._held = self._finder.is_person(seen)
        if self._held:
            self._roi = roi = seen.next_roi
        elif was_held and self._since_search >= self._settings.search_gap:
            return None
        gap = self._settings.study_gap
        if seen.presence <= self._settings.sure:
            gap = min(gap, self._settings.unsure_gap)
        if np.linalg.norm(seen.embedding - self._shown) > self._settings.move:
            self._shown, self._since_move, self.opinion = seen.embedding, 0.0, None
        if self._since_study < gap and (
            self.opinion or self._since_move < self._settings.stillness
        ):
            return seen, None
        studied = self.opinion = self._finder.study(pixels, roi)
        self._since_study = 0.0
        if not self._held:
            self._roi = studied.next_roi
        return (seen, studied) if self._finder.is_person(studied, self._settings.leniency) else None

    def _find(
        self, pixels: np.ndarray, rows: np.ndarray, *, thorough: bool
    ) -> tuple[Sighting | None, Sighting | None]:
        found = self._roi = None
        search = partial(self._finder.search, pixels, studies=self._settings.studies)
        if thorough:
            found, self._since_search, self._since_start = search(None), 0.0, 0.0
        elif self._since_start >= self._settings.idle_gap:
            # People mostly walk in upright, near or far, so two of three tries are those starts.
            others, turn = divmod(next(self._idle), 3)
            found, self._since_start = search(turn if turn < 2 else 2 + others), 0.0
        if found is None:
            return None, None
        seen = self._finder.glance(pixels, found.next_roi, rows)
        # A doubtful next frame is studied at once.
        self._since_study = self._settings.unsure_gap
        self._roi, self._held = found.next_roi, self._finder.is_person(seen)
        self._shown, self.opinion = seen.embedding, found
        return seen, found
