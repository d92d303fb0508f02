"""Follow the one who is practising, and find them again when they are lost.

A poster, a screen or a passer-by is a rival. Rivals are followed too, a few times a second, and one
takes over only with a much stronger claim.
"""

import math
from itertools import count

import numpy as np

from fsct.tracking.lookout import Lookout, in_turn
from fsct.tracking.motion import MotionGate, is_cut
from fsct.tracking.networks import Networks
from fsct.tracking.search import PersonSearch, Start, starts_of
from fsct.tracking.settings import Tracking
from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame, State, Track

_MOST_RIVALS = 3
_STEP = 0.15  # of a person's side; whoever's hips go further has left their place
_SETTLED = 1.0  # seconds in one place that make it a person's own
_ESTABLISHED = 3.0  # seconds in one place that give a full claim
_UNMOVED = 0.25  # what is left of the claim of a figure that has never moved
_MARGIN = 1.6  # how much stronger a rival's claim must be


class Candidate:
    """A track, and its claim to be the one who is practising."""

    def __init__(self, track: Track, now: float) -> None:
        self.track = track
        self.stay = 0.0  # the longest time in one place
        self._place, self._since = track.seen, now

    def update_stay(self, now: float) -> bool:
        """Returns whether they have settled where they are."""
        if self._place.distance(self.track.seen) > _STEP:
            self._place, self._since = self.track.seen, now
        self.stay = max(self.stay, now - self._since)
        return now - self._since >= _SETTLED

    def claim(self, least_stay: float = 0) -> float:
        stay = min(max(self.stay, least_stay) / _ESTABLISHED, 1)
        return self.track.seen.side * stay * (1 if self.track.has_moved else _UNMOVED)


class OnePerson:
    def __init__(self, networks: Networks, settings: Tracking) -> None:
        self._networks, self._settings = networks, settings
        self._lookout = Lookout(networks, settings)
        self._ids, self._scan_turns = count(1), count()
        self._id = 0
        self._chosen: Candidate | None = None
        self._next_review = -math.inf
        self._forget_scene()

    def update(self, frame: Frame) -> dict[int, Track]:
        """The person's id -> their track, or nothing."""
        if chosen := self._chosen:
            chosen.track.update(frame)
            self._last, self._last_at = chosen.track.seen, frame.seconds
        if chosen is None or chosen.track.state in (State.DOUBTED, State.LOST):
            self._find_again(frame)
        if frame.seconds >= self._next_review:
            self._next_review = frame.seconds + self._settings.unsure_gap
            self._review(frame)
        return {self._id: self._chosen.track} if self._chosen else {}

    def _forget_scene(self) -> None:
        self._rivals: list[Candidate] = []
        self._last: Sighting | None = None  # the chosen person, when they were last seen
        self._home: Sighting | None = None  # and where they last settled
        self._earlier: np.ndarray | None = None  # a recent frame that had them in it
        self._last_at = self._next_scan = -math.inf

    def _find_again(self, frame: Frame) -> None:
        chosen = self._chosen
        doubted = chosen.track.full if chosen and chosen.track.state is State.DOUBTED else None
        if doubted and not self._lookout.may_search(frame.seconds):
            return
        found = self._search(frame, doubted)
        elsewhere = found and self._last and self._last.distance(found) > self._settings.reach
        if found and elsewhere and self._was_bystander(frame, found):
            self._add_rival(frame, found)
            found, elsewhere = doubted, False
        if found is None:
            self._chosen = None
        elif chosen and not elsewhere:
            chosen.track.restart(frame, found)
        else:
            self._choose(self._candidate(frame, found), new=bool(elsewhere) or not self._last)

    def _search(self, frame: Frame, first: Sighting | None) -> Sighting | None:
        if not (starts := self._lookout.starts(frame)):
            return None
        if (
            self._last
            and len(starts) == 1
            and frame.seconds - self._last_at < self._settings.patience
        ):
            starts.insert(0, Start(self._last.next_roi, detector=False))
        if self._rivals and self._is_new_scene(frame):
            self._forget_scene()
        known, studies = [rival.track.seen for rival in self._rivals], self._settings.studies
        search = PersonSearch(
            self._networks, frame.pixels, known=known, studies=studies, first=first
        )
        if found := search.run(starts):
            self._lookout.reset()
        return found

    def _is_new_scene(self, frame: Frame) -> bool:
        earlier = self._earlier
        return earlier is None or is_cut(self._networks, self._settings, earlier, frame.pixels)

    def _was_bystander(self, frame: Frame, found: Sighting) -> bool:
        """Whether someone stood there while the chosen person was still being followed."""
        if self._earlier is None or self._last is None or self._is_new_scene(frame):
            return False
        then = self._networks.full(self._earlier, found.next_roi)
        there = self._networks.is_person(then, self._settings.leniency) and then.is_at(found)
        return there and not then.is_at(self._last)

    def _review(self, frame: Frame) -> None:
        """Bring the rivals up to date, and hand over to one that has the better claim."""
        now, chosen = frame.seconds, self._chosen
        self._update_rivals(frame)
        best = max(self._rivals, key=Candidate.claim, default=None)
        if chosen is None:
            alive = [rival for rival in self._rivals if rival.track.has_moved]
            if alive and now - self._last_at >= self._settings.patience:
                self._choose(max(alive, key=Candidate.claim))
            return
        if chosen.update_stay(now):
            self._home = chosen.track.seen
        if at_home := self._someone_at_home(frame, chosen):
            self._choose(at_home)
        elif best and best.claim() > _MARGIN * chosen.claim(least_stay=_SETTLED):
            self._choose(best)
        elif now >= self._next_scan:
            self._scan(frame, chosen)

    def _update_rivals(self, frame: Frame) -> None:
        kept = [self._chosen] if self._chosen else []
        for rival in self._rivals:
            rival.track.update(frame)
            rival.update_stay(frame.seconds)
            doubled = any(rival.track.seen.is_at(other.track.seen) for other in kept)
            if rival.track.state is not State.LOST and not doubled:
                kept.append(rival)
        self._rivals = [rival for rival in kept if rival is not self._chosen]

    def _someone_at_home(self, frame: Frame, chosen: Candidate) -> Candidate | None:
        """A passer-by can carry the track off. Then its person is still where they were."""
        if self._home is None or self._home.distance(chosen.track.seen) < 2 * _STEP:
            return None
        seen = self._networks.full(frame.pixels, self._home.next_roi)
        stayed = seen.is_at(self._home) and not seen.is_at(chosen.track.seen)
        if not (stayed and self._networks.is_person(seen)):
            return None
        at_home = self._candidate(frame, seen)
        at_home.stay, at_home.track.has_moved, chosen.stay = _ESTABLISHED, True, 0
        return at_home

    def _scan(self, frame: Frame, chosen: Candidate) -> None:
        """Try one start for a new rival: often, while the chosen person's claim is weak."""
        strong = chosen.track.has_moved and chosen.stay >= _SETTLED
        self._next_scan = frame.seconds + self._settings.scan_gap * (4 if strong else 1)
        if self._earlier is not None and len(self._rivals) < _MOST_RIVALS:
            starts = [s for s in starts_of(frame.pixels, self._networks.search) if s.detector]
            known = [candidate.track.seen for candidate in (chosen, *self._rivals)]
            search = PersonSearch(self._networks, frame.pixels, known=known, studies=1)
            if found := search.run([in_turn(starts, next(self._scan_turns))]):
                self._add_rival(frame, found)
        self._earlier = frame.pixels.copy()  # the caller may use its array again

    def _add_rival(self, frame: Frame, found: Sighting) -> None:
        self._rivals = [*self._rivals, self._candidate(frame, found)][-_MOST_RIVALS:]

    def _candidate(self, frame: Frame, found: Sighting) -> Candidate:
        track = Track(self._networks, self._settings, frame, found)
        if self._earlier is not None:
            gate = MotionGate(self._networks, self._settings, self._earlier, found.next_roi)
            track.has_moved = gate.update(frame.pixels).shift is None
        return Candidate(track, frame.seconds)

    def _choose(self, candidate: Candidate, *, new: bool = True) -> None:
        self._rivals = [rival for rival in self._rivals if rival is not candidate]
        if self._chosen and self._chosen.track.state in (State.FAST, State.FULL):
            self._rivals = [*self._rivals, self._chosen][-_MOST_RIVALS:]
        self._chosen = candidate
        self._lookout.reset()
        if new:
            self._id = next(self._ids)
