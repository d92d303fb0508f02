"""Follow several people through a video."""

import math
from collections.abc import Iterator

import numpy as np

from fsct.tracking import regions
from fsct.tracking.motion import MotionGate
from fsct.tracking.networks import Networks
from fsct.tracking.people.identities import Identities
from fsct.tracking.people.newcomers import ChangedTiles
from fsct.tracking.people.pacing import Pacing
from fsct.tracking.people.tiles import find_people, starts_in
from fsct.tracking.search import PersonSearch, Start
from fsct.tracking.settings import Tracking
from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame, State, Track

_NEAR = 0.5  # of a person's side; two who are further apart cannot be one


class Group:
    """Searches the whole picture at the start, and after a cut if nobody is being followed.

    Otherwise it searches one changed tile at a time.
    """

    def __init__(
        self, networks: Networks, settings: Tracking, ids: Iterator[int], most: int
    ) -> None:
        self._networks, self._settings, self._most = networks, settings, most
        self._identities = Identities(ids)
        self._pacing = Pacing()
        self._tracks: list[Track] = []
        self._by_id: dict[int, Track] = {}
        self._scene: MotionGate | None = None
        self._surveyed_at = self._scanned_at = self._lost_at = -math.inf

    def update(self, frame: Frame) -> dict[int, Track]:
        """Each person's id -> their track, the earliest id first."""
        changed = self._follow(frame)
        if not self._tracks and self._is_new_scene(frame):
            self._survey(frame)
        else:
            self._scan(frame)
        if changed or {*self._tracks} != {*self._by_id.values()}:
            ids = self._identities.assign(frame, [track.seen for track in self._tracks])
            self._by_id = dict(sorted(zip(ids, self._tracks, strict=True)))
        else:
            self._identities.keep(self._by_id, frame.seconds)
        return self._by_id

    def _is_new_scene(self, frame: Frame) -> bool:
        if frame.seconds - self._surveyed_at < self._settings.search_gap:
            return False
        return self._scene is None or self._scene.update(frame.pixels).cut

    def _survey(self, frame: Frame) -> None:
        """Start over, with a search of the whole picture."""
        networks, settings, pixels = self._networks, self._settings, frame.pixels
        found = find_people(networks, pixels, self._most)
        self._tracks = [Track(networks, settings, frame, seen) for seen in found]
        self._scene = MotionGate(networks, settings, pixels, regions.whole(pixels))
        self._tiles, self._surveyed_at = ChangedTiles(pixels), frame.seconds

    def _follow(self, frame: Frame) -> bool:
        """Returns whether a network has looked at anyone."""
        due = self._pacing.due(frame, self._tracks)
        rois = {track: roi for track in due if (roi := track.prepare(frame)) is not None}
        batch = self._networks.fast_all(frame.pixels, [*rois.values()], frame.table.rows)
        fast = dict(zip(rois, batch, strict=True))
        for track in due:
            track.advance(frame, fast.get(track))
            if track.state is State.DOUBTED:
                self._search_around(frame, track)
        # Where people cross, both tracks end up on the one in front. The surer one stays.
        kept: list[Track] = []
        for track in sorted(self._tracks, key=lambda track: -track.full.presence):
            near = (other.seen for other in kept if track.seen.distance(other.seen) < _NEAR)
            if track.state is State.LOST or any(map(track.seen.overlaps, near)):
                self._tiles.forget(track.seen)
                self._lost_at = frame.seconds
            else:
                kept.append(track)
        self._tracks = kept
        return bool(rois) or any(track.checked for track in kept)

    def _search_around(self, frame: Frame, track: Track) -> None:
        window = np.array([*track.full.next_roi[:3], 0], np.float32)
        known = [other.seen for other in self._tracks if other is not track]
        found = self._search(frame, [Start(window, detector=True)], known, track.full)
        near = found and track.full.distance(found) <= self._settings.reach
        track.restart(frame, found if found and near else track.full)

    def _scan(self, frame: Frame) -> None:
        """Search one tile for a newcomer now and then, and more often while someone is missing."""
        now, settings = frame.seconds, self._settings
        missing = now - self._lost_at < settings.patience or not self._tracks
        gap = settings.idle_gap if missing else settings.scan_gap
        if len(self._tracks) == self._most or now - self._scanned_at < gap:
            return
        self._scanned_at, known = now, [track.seen for track in self._tracks]
        if (tile := self._tiles.take(frame.pixels, known)) is None:
            return
        if found := self._search(frame, starts_in(tile, self._networks.search.degrees), known):
            self._tracks.append(Track(self._networks, settings, frame, found))

    def _search(
        self,
        frame: Frame,
        starts: list[Start],
        known: list[Sighting],
        first: Sighting | None = None,
    ) -> Sighting | None:
        runs = self._settings.studies
        search = PersonSearch(
            self._networks, frame.pixels, known=known, full_runs=runs, first=first
        )
        return search.run(starts)
