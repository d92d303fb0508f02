"""One person, from frame to frame. The fast network follows them, and the full one checks it."""

from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fsct.library.prototypes import Prototypes
from fsct.tracking import steadying
from fsct.tracking.motion import MotionGate
from fsct.tracking.networks import Networks
from fsct.tracking.search import is_sure
from fsct.tracking.settings import Tracking
from fsct.tracking.sighting import Sighting

_DISPUTE_GAP = 2.0  # seconds between searches while the networks go on disagreeing


class Frame(NamedTuple):
    pixels: np.ndarray
    seconds: float  # on a clock that only goes forward
    table: Prototypes


class State(Enum):
    FAST = auto()  # the networks agree, so the fast one follows
    FULL = auto()  # they disagree, so the full one follows
    DOUBTED = auto()  # the full one follows, but may have the wrong region: search for a better
    LOST = auto()  # nobody is in the region


class Check(NamedTuple):
    """What both networks saw in one frame."""

    full: Sighting
    fast: Sighting
    seconds: float


class Track:
    """`seen` is the person as they should be shown. It is stale once the state is LOST."""

    def __init__(
        self, networks: Networks, settings: Tracking, frame: Frame, found: Sighting
    ) -> None:
        self._networks, self._settings = networks, settings
        self._gate = MotionGate(networks, settings, frame.pixels, found.next_roi)
        self._revision = frame.table.revision
        self.has_moved = False  # a picture on the wall never does
        self.seen = found
        self.restart(frame, found)

    def restart(self, frame: Frame, found: Sighting) -> None:
        """Go on from what a search has found."""
        self._found_at = frame.seconds
        self._retry_fast(frame, found)
        self._accept(frame, found)

    def update(self, frame: Frame) -> None:
        roi = self.prepare(frame)
        fast = None if roi is None else self._networks.fast(frame.pixels, roi, frame.table.rows)
        self.advance(frame, fast)

    def prepare(self, frame: Frame) -> np.ndarray | None:
        """The first half of `update`: the region for the fast network, if it has to run."""
        self.checked = False
        if frame.table.revision != self._revision:
            self._score_again(frame.table)
        movement = self._gate.update(frame.pixels)
        self._moving = movement.shift is None
        self._jumped |= movement.cut
        if movement.shift:
            self._move_with_camera(*movement.shift)
            return None
        self.has_moved = self._moved_since_check = True
        return self.seen.next_roi if self.state is State.FAST else None

    def advance(self, frame: Frame, fast: Sighting | None) -> None:
        """The second half, given what the fast network saw there."""
        if fast:
            self._follow(frame, fast)
        if self._check_is_due(frame.seconds):
            self._check(frame)

    @property
    def full(self) -> Sighting:
        """The full network's last sighting."""
        return self._last.full

    def _follow(self, frame: Frame, fast: Sighting) -> None:
        if np.linalg.norm(fast.embedding - self._pose) > self._settings.move:
            self._begin_pose(frame, fast)
        self._fast = fast
        self._jumped |= fast.doubt > self._settings.jump
        self._unsure |= fast.presence < self._settings.sure
        shown = replace(fast, body=steadying.corrected(fast, self._last.fast, self._last.full))
        if self._pose_is_checked:
            # The mean of both logits: the full network is surer, and the fast one more recent.
            scores = np.sqrt(fast.scores * self.full.scores.astype(float))
            shown = replace(shown, scores=scores, match=(fast.match + self.full.match) / 2)
        self._show(frame, shown)

    def _begin_pose(self, frame: Frame, fast: Sighting) -> None:
        self._fast, self._pose, self._pose_since = fast, fast.embedding, frame.seconds
        self._pose_is_checked = False

    def _check_is_due(self, now: float) -> bool:
        settings, waited = self._settings, now - self._last.seconds
        if self._moving and not (self.state is State.FAST and self._networks.is_person(self._fast)):
            return True
        if not self._pose_is_checked and now - self._pose_since >= settings.stillness:
            return True
        if (self._jumped or self._unsure) and waited >= settings.unsure_gap:
            return True
        return waited >= settings.study_gap

    def _check(self, frame: Frame) -> None:
        """The full network has the last word, since the fast one can lock on to furniture."""
        if not self._moved_since_check:  # it would only see the same again
            self._last, self.checked = self._last._replace(seconds=frame.seconds), True
            return
        full = self._networks.full(frame.pixels, self.seen.next_roi)
        if not self._networks.is_person(full, self._settings.leniency):
            self.state = State.LOST
            return
        jumped = self._jumped or full.doubt > self._settings.jump or self.state is State.DOUBTED
        if self.state is State.FAST:
            self._compare(full)
        elif frame.seconds - self._pose_since >= self._settings.unsure_gap:
            self._retry_fast(frame, full)
        else:
            self.state = State.FULL
        self._accept(frame, full)
        disputed = self.state is State.FULL and frame.seconds - self._found_at >= _DISPUTE_GAP
        if (jumped or disputed) and not is_sure(full, frame.pixels, self._networks.search):
            self.state = State.DOUBTED

    def _retry_fast(self, frame: Frame, full: Sighting) -> None:
        self._begin_pose(frame, self._networks.fast(frame.pixels, full.next_roi, frame.table.rows))
        self._compare(full)

    def _compare(self, full: Sighting) -> None:
        close = full.joint_distance(self._fast) < self._settings.agreement
        self.state = State.FAST if close and self._networks.is_person(self._fast) else State.FULL

    def _accept(self, frame: Frame, full: Sighting) -> None:
        full = self._networks.scored(full, frame.table.rows)
        self._last = Check(full, self._fast, frame.seconds)
        self.checked = self._pose_is_checked = True
        self._jumped = self._unsure = self._moved_since_check = False
        self._show(frame, full)

    def _show(self, frame: Frame, seen: Sighting) -> None:
        self.seen = replace(seen, body=steadying.smoothed(seen, self.seen))
        self._gate.centre_on(frame.pixels, seen.next_roi)

    def _move_with_camera(self, start: np.ndarray, end: np.ndarray) -> None:
        if not np.array_equal(start, end):
            self.seen, self._fast = self.seen.moved(start, end), self._fast.moved(start, end)
            full, fast, seconds = self._last
            self._last = Check(full.moved(start, end), fast.moved(start, end), seconds)

    def _score_again(self, table: Prototypes) -> None:
        self._revision = table.revision
        self.seen = self._networks.scored(self.seen, table.rows)
        self._last = self._last._replace(full=self._networks.scored(self.full, table.rows))
