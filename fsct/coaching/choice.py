"""Choose whom to coach, of several people in view."""

import math

from fsct.coaching import limbs
from fsct.result import Result
from fsct.skeleton import BONES, PIXELS
from fsct.tracking.settings import ID_MEMORY

_LARGER = 1.4  # times the coached person's size, at which another is preferred
_LEAD = 3.0  # seconds that they must stay so large, which a passer-by does not


class Choice:
    """Until the user has chosen, it is the largest person, who is usually the nearest.

    When someone whom the user chose has left, the others are not coached in their place. The next
    person to arrive is, since whoever comes back after `ID_MEMORY` has a new id.
    """

    def __init__(self) -> None:
        self.person: int | None = None
        self._deliberate = False
        self._in_view: list[Result] = []
        self._seen_at = -math.inf
        self._newest_id = 0  # when the person was last seen; ids only rise
        self._rival: int | None = None
        self._rival_since = 0.0

    def update(self, people: list[Result], seconds: float) -> Result:
        """The coached person's result, which is "no_person" while they are out of sight."""
        self._in_view = people
        by_id = {result.person: result for result in people}
        if self.person not in by_id:
            if seconds - self._seen_at >= ID_MEMORY:
                self._replace_absent()
        elif not self._deliberate:
            self._prefer_larger(by_id[self.person], seconds)
        if self.person not in by_id:
            return Result("no_person")
        self._seen_at = seconds
        self._newest_id = max(self._newest_id, *(person or 0 for person in by_id))
        return by_id[self.person]

    def choose(self, person: int | None) -> None:
        """Someone who has just left the picture is not chosen."""
        if any(result.person == person for result in self._in_view):
            self.person, self._deliberate = person, True

    def keep(self) -> None:
        """Treat whoever is coached now as the user's choice."""
        self.choose(self.person)

    def choose_next(self) -> None:
        """In order of id, and round again."""
        if ids := sorted(result.person or 0 for result in self._in_view):
            self.choose(next((person for person in ids if person > (self.person or 0)), ids[0]))

    def choose_at(self, x: float, y: float) -> None:
        """Whoever is at that pixel of the frame, if anyone is."""
        distances = {result.person: _distance(result, x, y) for result in self._in_view}
        if distances and min(distances.values()) < math.inf:
            self.choose(min(distances, key=distances.__getitem__))

    def _replace_absent(self) -> None:
        least_id = self._newest_id + 1 if self._deliberate else 0
        if eligible := [result for result in self._in_view if (result.person or 0) >= least_id]:
            self.person = max(eligible, key=_size).person

    def _prefer_larger(self, coached: Result, seconds: float) -> None:
        largest = max(self._in_view, key=_size)
        rival = largest.person if _size(largest) > _LARGER * _size(coached) else None
        if rival != self._rival:
            self._rival, self._rival_since = rival, seconds
        elif rival is not None and seconds - self._rival_since >= _LEAD:
            self.person = rival


def _size(result: Result) -> float:
    """The limbs' mean length in pixels, which unlike a box changes little with the pose."""
    return 0.0 if result.body is None else float(limbs.lengths(result.body).mean())


def _distance(result: Result, x: float, y: float) -> float:
    """From a point to the nearest joint or middle of a bone. Infinite well outside the box."""
    if result.body is None or result.box is None:
        return math.inf
    (left, top, right, bottom), margin = result.box, _size(result) / 2
    if not (left - margin <= x <= right + margin and top - margin <= y <= bottom + margin):
        return math.inf
    joints = result.body[:, PIXELS]
    return min(math.dist(point, (x, y)) for point in (*joints, *joints[BONES, :].mean(1)))
