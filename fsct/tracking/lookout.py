"""When to search a video for someone, and from which starts. A full search costs 30 frames."""

import math
from enum import Enum, auto
from itertools import count

import numpy as np

from fsct.tracking import regions
from fsct.tracking.motion import MotionGate
from fsct.tracking.networks import Networks
from fsct.tracking.search import Start, starts_around, starts_of
from fsct.tracking.settings import Tracking
from fsct.tracking.track import Frame


class Need(Enum):
    """For a full search."""

    URGENT = auto()  # the video was cut, or a person was lost: search in full at once
    SOON = auto()  # something has moved: try single starts, and search in full once it rests
    NONE = auto()  # nothing has moved since the last full search


class Lookout:
    def __init__(self, networks: Networks, settings: Tracking) -> None:
        self._networks, self._settings = networks, settings
        self._need = Need.URGENT
        self._gate: MotionGate | None = None
        self._searched_at = self._started_at = -math.inf
        self._turns = count()

    def reset(self) -> None:
        """Someone has been found, so the next search will be for a person who was lost."""
        self._need, self._gate = Need.URGENT, None

    def may_search(self, now: float) -> bool:
        settings = self._settings
        gap = settings.unsure_gap if self._need is Need.URGENT else settings.search_gap
        return now - self._searched_at >= gap

    def starts(self, frame: Frame) -> list[Start]:
        """Those to try on this frame: all, one or none."""
        now, where = frame.seconds, self._watch(frame)
        wanted = self._need is Need.URGENT or (self._need is Need.SOON and where is None)
        if wanted and self.may_search(now):
            self._need, self._searched_at, self._started_at = Need.NONE, now, now
            return starts_of(frame.pixels, self._networks.search)
        searched = self._need is Need.NONE
        if now - self._started_at < (
            self._settings.scan_gap if searched else self._settings.idle_gap
        ):
            return []
        self._started_at = now
        # People mostly come in upright, near or far, so two turns of three look for that.
        rounds, turn = divmod(next(self._turns), 3)
        if turn < 2 and where is not None:
            return [starts_around(frame.pixels, where, self._networks.search)[turn]]
        starts = starts_of(frame.pixels, self._networks.search)
        return [starts[turn if turn < 2 else (2 + rounds) % len(starts)]]

    def _watch(self, frame: Frame) -> np.ndarray | None:
        """Returns where something is moving, if anywhere."""
        if self._gate is None:
            whole = regions.whole(frame.pixels)
            self._gate = MotionGate(self._networks, self._settings, frame.pixels, whole)
            return None
        movement = self._gate.update(frame.pixels)
        if movement.cut:
            self._need = Need.URGENT
        elif movement.shift is None and self._need is Need.NONE:
            self._need = Need.SOON
        return movement.where
