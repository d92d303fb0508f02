"""In a group, look at those who move slowly on every other frame only."""

from typing import NamedTuple

from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame, Track

_GROUP = 3  # people; fewer are looked at on every frame
_REST = 0.05  # seconds for which a slow person is not looked at
_SLOW = 0.8  # sides of a region a second, of the fastest joint; about 1.5 m/s


class Look(NamedTuple):
    seen: Sighting  # as the person was before it
    seen_at: float
    seconds: float


class Pacing:
    def __init__(self) -> None:
        self._looks: dict[Track, Look] = {}
        self._revision: int | None = None

    def due(self, frame: Frame, tracks: list[Track]) -> list[Track]:
        """The tracks to update on this frame. The others keep their last sighting."""
        looks, now = self._looks, frame.seconds
        everyone = len(tracks) < _GROUP or frame.table.revision != self._revision
        self._looks, self._revision, due = {}, frame.table.revision, []
        for track in tracks:
            look = looks.get(track)
            if everyone or look is None or not _may_rest(track, look, now):
                due.append(track)
                look = Look(track.seen, look.seconds if look else now, now)
            self._looks[track], track.checked = look, False
        return due


def _may_rest(track: Track, look: Look, now: float) -> bool:
    if now - look.seconds >= _REST:
        return False
    moved = track.seen.joint_distances(look.seen).max()
    return bool(moved < _SLOW * (look.seconds - look.seen_at))
