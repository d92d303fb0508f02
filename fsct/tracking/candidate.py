"""How strong a figure's claim is to be the one who is practising."""

from fsct.tracking.track import Frame, Track

STEP = 0.15  # of a person's side; whoever's hips go further has left their place
SETTLED = 1.0  # seconds in one place that make it a person's own
ESTABLISHED = 3.0  # seconds in one place that give a full claim
_UNMOVED = 0.25  # what is left of the claim of a figure that has never moved
_MARGIN = 1.4  # how much stronger a rival's claim must be
_LARGE = 0.85  # a region's side over the picture's shorter one; a rival would not fit in view


class Candidate:
    """A poster never moves, a passer-by never stays, and a figure on a screen is small."""

    def __init__(self, track: Track, now: float) -> None:
        self.track = track
        self.stay = 0.0  # the longest time in one place
        self._place, self._since = track.seen, now

    def update_stay(self, now: float) -> bool:
        """Returns whether they have settled where they are."""
        if self._place.distance(self.track.seen) > STEP:
            self._place, self._since = self.track.seen, now
        self.stay = max(self.stay, now - self._since)
        return now - self._since >= SETTLED

    def claim(self, least_stay: float = 0) -> float:
        stay = min(max(self.stay, least_stay) / ESTABLISHED, 1)
        return self.track.seen.scale * stay * (1 if self.track.has_moved else _UNMOVED)

    def is_unbeatable(self, frame: Frame) -> bool:
        """Large, alive, and not on the way somewhere else: no rival need be looked for."""
        large = self.track.seen.side >= _LARGE * min(frame.pixels.shape[:2])
        return large and self.track.has_moved and self._since < frame.seconds

    def beats(self, chosen: "Candidate") -> bool:
        """The one who is being followed counts as settled, even on their way to the mat."""
        return self.claim() > _MARGIN * chosen.claim(least_stay=SETTLED)
