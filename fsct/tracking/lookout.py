"""When to search a video for someone, and from which starts. A full search costs 30 frames."""

import math
from enum import Enum, auto
from itertools import count

from fsct.tracking import regions
from fsct.tracking.motion import MotionGate
from fsct.tracking.networks import Networks
from fsct.tracking.search import Start, starts_of
from fsct.tracking.settings import Tracking
from fsct.tracking.track import Frame


class Scene(Enum):
    NEW = auto()  # it has been cut, or a person was lost: search in full at once
    CHANGED = auto()  # something has moved: try single starts, and search in full once it rests
    SEARCHED = auto()  # nothing has moved since the last full search


class Lookout:
    def __init__(self, networks: Networks, settings: Tracking) -> None:
        self._networks, self._settings = networks, settings
        self._scene = Scene.NEW
        self._gate: MotionGate | None = None
        self._searched_at = self._started_at = -math.inf
        self._turns = count()

    def reset(self) -> None:
        """Someone has been found, so the next search will be for a person who was lost."""
        self._scene, self._gate = Scene.NEW, None

    def may_search(self, now: float) -> bool:
        settings = self._settings
        gap = settings.unsure_gap if self._scene is Scene.NEW else settings.search_gap
        return now - self._searched_at >= gap

    def starts(self, frame: Frame) -> list[Start]:
        """Those to try on this frame: all, one or none."""
        now, moving = frame.seconds, self._watch(frame)
        starts = starts_of(frame.pixels, self._networks.search)
        wanted = self._scene is Scene.NEW or (self._scene is Scene.CHANGED and not moving)
        if wanted and self.may_search(now):
            self._scene, self._searched_at, self._started_at = Scene.SEARCHED, now, now
            return starts
        searched = self._scene is Scene.SEARCHED
        if now - self._started_at < (
            self._settings.scan_gap if searched else self._settings.idle_gap
        ):
            return []
        self._started_at = now
        return [in_turn(starts, next(self._turns))]

    def _watch(self, frame: Frame) -> bool:
        """Returns whether anything is moving."""
        if self._gate is None:
            whole = regions.whole(frame.pixels)
            self._gate = MotionGate(self._networks, self._settings, frame.pixels, whole)
            return False
        movement = self._gate.update(frame.pixels)
        if movement.cut:
            self._scene = Scene.NEW
        elif movement.shift is None and self._scene is Scene.SEARCHED:
            self._scene = Scene.CHANGED
        return movement.shift is None


def in_turn(starts: list[Start], turn: int) -> Start:
    """People mostly come in upright, near or far, so two turns of three take those starts."""
    rounds, place = divmod(turn, 3)
    return starts[place if place < 2 else (2 + rounds) % len(starts)]
