"""Follow the one who is practising, and find them again when they are lost.

A poster, a screen or a passer-by is a rival. Rivals are followed too, a few times a second, and one
takes over only with a much stronger claim.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fsct.tracking import regions
from fsct.tracking.candidate import ESTABLISHED, SETTLED, STEP, Candidate
from fsct.tracking.lookout import Lookout
from fsct.tracking.motion import Movement, movement_between
from fsct.tracking.networks import Networks
from fsct.tracking.search import PersonSearch, Start, covered, starts_around
from fsct.tracking.settings import Tracking
from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame, State, Track

_MOST_RIVALS = 3
_OWN_MOVEMENT = 0.12  # of a person's side; what moves this near their landmarks is they themselves
_MIDDLE = np.array([1, 1, 0.5, 1], np.float32)  # of a region: the body, with little around it
_RARER = 4  # times the usual gap between scans, once the chosen person has a good claim


@dataclass
class Room:
    """What is known of the scene since its last cut."""

    earlier: np.ndarray  # a recent frame with the chosen person in it
    earlier_people: list[Sighting]  # the chosen one first
    next_scan: float
    last: Sighting  # the chosen person, when they were last seen
    last_seen_at: float
    home: Sighting | None = None  # where they last settled
    rivals: list[Candidate] = field(default_factory=list)

    def add_rival(self, rival: Candidate) -> None:
        self.rivals = [*self.rivals, rival][-_MOST_RIVALS:]


class OnePerson:
    def __init__(self, networks: Networks, settings: Tracking, ids: Iterator[int]) -> None:
        self._networks, self._settings = networks, settings
        self._lookout = Lookout(networks, settings)
        self._ids, self._id = ids, 0
        self._chosen: Candidate | None = None
        self._room: Room | None = None
        self._reviewed_at = self._searched_in_vain_at = -math.inf

    def update(self, frame: Frame) -> dict[int, Track]:
        """The person's id -> their track, or nothing."""
        if self._chosen and self._room:
            self._chosen.track.update(frame)
            self._room.last, self._room.last_seen_at = self._chosen.track.seen, frame.seconds
        if self._chosen is None or self._chosen.track.state in (State.DOUBTED, State.LOST):
            self._find_again(frame)
        if self._room and frame.seconds - self._reviewed_at >= self._settings.unsure_gap:
            self._reviewed_at = frame.seconds
            self._review(frame, self._room)
        return {self._id: self._chosen.track} if self._chosen else {}

    # Finding the person again.

    def _find_again(self, frame: Frame) -> None:
        chosen = self._chosen
        doubted = chosen.track.full if chosen and chosen.track.state is State.DOUBTED else None
        if doubted and not self._may_search_again(frame.seconds):
            return
        found = self._search(frame, doubted)
        self._chosen, room = None, self._room
        if room and found and self._was_bystander(frame, room, found):
            room.add_rival(self._candidate(frame, room, found))
            found = None
        if (best := found or doubted) is None:
            return
        if room is None or self._is_cut(frame, room, best):
            if found:
                self._enter_room(frame, found)
            return
        if best is doubted:
            self._searched_in_vain_at = frame.seconds
        near = room.last.distance(best) <= self._settings.reach
        if chosen and near:
            chosen.track.restart(frame, best)
        else:
            chosen = self._candidate(frame, room, best)
            # Whoever comes back need not earn their claim again.
            chosen.stay, chosen.track.has_moved = ESTABLISHED, near or chosen.track.has_moved
        self._choose(chosen, new=not near)

    def _may_search_again(self, now: float) -> bool:
        """Limits the searches for a doubted person: some poses never get a sure sighting."""
        rested = now - self._searched_in_vain_at >= self._settings.search_gap
        return rested and self._lookout.may_search(now)

    def _search(self, frame: Frame, first: Sighting | None) -> Sighting | None:
        if not (starts := self._lookout.starts(frame)):
            return None
        room, settings = self._room, self._settings
        if room:
            room.rivals = [r for r in room.rivals if not self._is_cut(frame, room, r.track.seen)]
        if room and len(starts) == 1 and frame.seconds - room.last_seen_at < settings.patience:
            starts.insert(0, Start(room.last.next_roi, detector=False))
        known = [rival.track.seen for rival in room.rivals] if room else []
        return PersonSearch(
            self._networks, frame.pixels, known=known, full_runs=settings.studies, first=first
        ).run(starts)

    def _enter_room(self, frame: Frame, found: Sighting) -> None:
        now = frame.seconds
        self._room = Room(frame.pixels.copy(), [found], now + self._settings.scan_gap, found, now)
        self._choose(Candidate(Track(self._networks, self._settings, frame, found), now))

    def _is_cut(self, frame: Frame, room: Room, seen: Sighting) -> bool:
        """Someone near the lens changes much of the picture too, but not a figure beside them."""
        places = regions.whole(frame.pixels), seen.next_roi, seen.next_roi * _MIDDLE
        return all(self._movement(frame, room, roi).cut for roi in places)

    def _was_bystander(self, frame: Frame, room: Room, found: Sighting) -> bool:
        """Whether someone was there already while the chosen person was being followed."""
        if room.last.distance(found) <= self._settings.reach or self._is_cut(frame, room, found):
            return False
        then = self._networks.full(room.earlier, found.next_roi)
        there = self._networks.is_person(then, self._settings.leniency) and then.is_at(found)
        return there and not then.is_at(room.earlier_people[0])

    # Choosing between the person and their rivals.

    def _review(self, frame: Frame, room: Room) -> None:
        now, chosen = frame.seconds, self._chosen
        self._update_rivals(frame, room)
        if chosen is None:
            alive = [rival for rival in room.rivals if rival.track.has_moved]
            if alive and now - room.last_seen_at >= self._settings.patience:
                self._hand_over(frame, room, max(alive, key=Candidate.claim))
            return
        if chosen.update_stay(now):
            room.home = chosen.track.seen
        best = max(room.rivals, key=Candidate.claim, default=None)
        if at_home := self._someone_at_home(frame, room, chosen):
            chosen.stay = 0
            self._hand_over(frame, room, at_home)
        elif best and best.beats(chosen):
            self._hand_over(frame, room, best)
        elif now >= room.next_scan:
            self._scan(frame, room, chosen)

    def _update_rivals(self, frame: Frame, room: Room) -> None:
        rivals, room.rivals = room.rivals, []
        for rival in rivals:
            rival.track.update(frame)
            rival.update_stay(frame.seconds)
            others = [other.track.seen for other in (self._chosen, *room.rivals) if other]
            if rival.track.state is not State.LOST and not any(map(rival.track.seen.is_at, others)):
                room.add_rival(rival)

    def _someone_at_home(self, frame: Frame, room: Room, chosen: Candidate) -> Candidate | None:
        """A passer-by can carry the track off. Then its person is still where they were."""
        if room.home is None or room.home.distance(chosen.track.seen) < 2 * STEP:
            return None
        seen = self._networks.full(frame.pixels, room.home.next_roi)
        stayed = seen.is_at(room.home) and not seen.is_at(chosen.track.seen)
        if not (stayed and self._networks.is_person(seen)):
            return None
        at_home = self._candidate(frame, room, seen)
        at_home.stay, at_home.track.has_moved = ESTABLISHED, True
        return at_home

    def _scan(self, frame: Frame, room: Room, chosen: Candidate) -> None:
        known = [candidate.track.seen for candidate in (chosen, *room.rivals)]
        if len(room.rivals) < _MOST_RIVALS and not chosen.is_unbeatable(frame):
            self._find_rival(frame, room, known)
        strong = chosen.track.has_moved and chosen.stay >= SETTLED
        room.next_scan = frame.seconds + self._settings.scan_gap * (_RARER if strong else 1)
        room.earlier, room.earlier_people = frame.pixels.copy(), known

    def _find_rival(self, frame: Frame, room: Room, known: list[Sighting]) -> None:
        """Search where something other than the known people has moved."""
        networks, settings = self._networks, self._settings
        before, after = (
            covered(pixels, known + room.earlier_people, _OWN_MOVEMENT)
            for pixels in (room.earlier, frame.pixels)
        )
        where = movement_between(networks, settings, before, after, regions.whole(after)).where
        if where is not None:
            search = PersonSearch(networks, frame.pixels, known=known, full_runs=settings.studies)
            if found := search.run(starts_around(after, where, networks.search)):
                room.add_rival(self._candidate(frame, room, found))

    def _hand_over(self, frame: Frame, room: Room, rival: Candidate) -> None:
        room.rivals = [other for other in room.rivals if other is not rival]
        if self._chosen:
            room.add_rival(self._chosen)
        room.home, room.next_scan = None, frame.seconds
        self._choose(rival)

    def _choose(self, candidate: Candidate, *, new: bool = True) -> None:
        self._chosen = candidate
        self._lookout.reset()
        if new:
            self._id = next(self._ids)

    def _candidate(self, frame: Frame, room: Room, found: Sighting) -> Candidate:
        track = Track(self._networks, self._settings, frame, found)
        track.has_moved = self._movement(frame, room, found.next_roi * _MIDDLE).where is not None
        return Candidate(track, frame.seconds)

    def _movement(self, frame: Frame, room: Room, roi: np.ndarray) -> Movement:
        return movement_between(self._networks, self._settings, room.earlier, frame.pixels, roi)
