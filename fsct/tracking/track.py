"""One person, from frame to frame. The fast network follows them, and the full one checks it."""

from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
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


class Alarm(IntEnum):
    """The worst since the last check. FAILED brings one at once, and UNSURE or JUMPED soon."""

    NONE = auto()
    MOVED = auto()
    UNSURE = auto()  # the fast network's presence is low
    JUMPED = auto()  # the region no longer fits, or the video was cut
    FAILED = auto()  # the fast network has lost a limb, or the whole person


class Check(NamedTuple):
    """What both networks saw when the full one last ran."""

    full: Sighting
    fast: Sighting
    seconds: float


@dataclass
class Pose:
    """The pose that the fast network has been seeing, taught or not."""

    embedding: np.ndarray
    since: float
    checked: bool = False


class Track:
    state: State
    seen: Sighting  # the person as they should be shown; stale once they are LOST
    checked: bool  # whether the full network has vouched for this frame
    _fast: Sighting
    _last: Check
    _pose: Pose
    _alarm: Alarm
    _retried_at: float

    def __init__(
        self, networks: Networks, settings: Tracking, frame: Frame, found: Sighting
    ) -> None:
        self._networks, self._settings = networks, settings
        self._gate = MotionGate(networks, settings, frame.pixels, found.next_roi)
        self._revision = frame.table.revision
        self.has_moved = False  # a picture on the wall never does
        self.seen = found
        self.restart(frame, found)

    @property
    def full(self) -> Sighting:
        """The full network's last sighting."""
        return self._last.full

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
        self._cut = movement.cut
        if movement.shift:
            self._move_with_camera(*movement.shift)
            return None
        self.has_moved |= movement.where is not None and self.seen.contains(movement.where)
        self._raise(Alarm.JUMPED if movement.cut else Alarm.MOVED)
        return self.seen.next_roi if self.state is State.FAST else None

    def advance(self, frame: Frame, fast: Sighting | None) -> None:
        """The second half, given what the fast network saw there."""
        if fast:
            self._raise(self._alarm_for(fast))
            self._follow(frame, fast)
        if self._is_gone(frame.seconds):
            self.state = State.LOST
        elif self._check_is_due(frame.seconds):
            self._check(frame)

    def _raise(self, alarm: Alarm) -> None:
        self._alarm = max(self._alarm, alarm)

    def _alarm_for(self, fast: Sighting) -> Alarm:
        leapt = fast.joint_distances(self._fast).max() > self._settings.leap
        if leapt or not self._networks.is_person(fast):
            return Alarm.FAILED
        if fast.doubt > self._settings.jump:
            return Alarm.JUMPED
        return Alarm.UNSURE if fast.presence < self._settings.sure else Alarm.MOVED

    def _follow(self, frame: Frame, fast: Sighting) -> None:
        self._fast = fast
        if np.linalg.norm(fast.embedding - self._pose.embedding) > self._settings.move:
            self._pose = Pose(fast.embedding, frame.seconds)
        if self._alarm is Alarm.FAILED:  # the full network takes this frame, from the last region
            return
        shown = replace(fast, body=steadying.corrected(fast, self._last.fast, self.full))
        if self._pose.checked:
            # The mean of both logits: the full network is surer, and the fast one more recent.
            scores = np.sqrt(fast.scores * self.full.scores.astype(float))
            shown = replace(shown, scores=scores, match=(fast.match + self.full.match) / 2)
        self._show(frame, shown)

    def _is_gone(self, now: float) -> bool:
        """Whether to drop the track after a cut, without checking a region that is out of date.

        Not soon after the person was found, since a fast pan looks like a cut on every frame.
        """
        settled = now - self._found_at >= self._settings.search_gap
        return self._cut and settled and self._alarm is Alarm.FAILED

    def _check_is_due(self, now: float) -> bool:
        settings, alarm = self._settings, self._alarm
        if alarm is Alarm.FAILED or (alarm >= Alarm.MOVED and self.state is not State.FAST):
            return True
        if not self._pose.checked and now - self._pose.since >= settings.stillness:
            return True
        waited = now - self._last.seconds
        return waited >= settings.study_gap or (
            alarm >= Alarm.UNSURE and waited >= settings.unsure_gap
        )

    def _check(self, frame: Frame) -> None:
        """The full network confirms the person, since the fast one can lock on to furniture."""
        if self._alarm is Alarm.NONE:  # it would only see the same again
            self._last, self.checked = self._last._replace(seconds=frame.seconds), True
            return
        settings = self._settings
        full = self._networks.full(frame.pixels, self.seen.next_roi)
        if not self._networks.is_person(full, settings.leniency):
            self.state = State.LOST
            return
        suspect = self._alarm >= Alarm.JUMPED or full.doubt > settings.jump
        suspect |= self.state is State.DOUBTED
        if self.state is State.FAST:
            self._compare(full)
        elif frame.seconds - self._retried_at >= settings.unsure_gap:
            self._retry_fast(frame, full)
        else:
            self.state = State.FULL
        self._accept(frame, full)
        suspect |= self.state is State.FULL and frame.seconds - self._found_at >= _DISPUTE_GAP
        if suspect and not is_sure(full, frame.pixels, self._networks.search):
            self.state = State.DOUBTED

    def _retry_fast(self, frame: Frame, full: Sighting) -> None:
        self._fast = self._networks.fast(frame.pixels, full.next_roi, frame.table.rows)
        self._pose, self._retried_at = Pose(self._fast.embedding, frame.seconds), frame.seconds
        self._compare(full)

    def _compare(self, full: Sighting) -> None:
        gaps = full.joint_distances(self._fast)
        close = gaps.mean() < self._settings.agreement and gaps.max() < 2 * self._settings.leap
        self.state = State.FAST if close and self._networks.is_person(self._fast) else State.FULL

    def _accept(self, frame: Frame, full: Sighting) -> None:
        full = self._networks.scored(full, frame.table.rows)
        self._last, self._alarm = Check(full, self._fast, frame.seconds), Alarm.NONE
        self.checked = self._pose.checked = True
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
