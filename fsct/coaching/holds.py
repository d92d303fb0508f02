"""Time holds and count them."""

from collections import Counter
from dataclasses import dataclass

WOBBLE = 1.0  # seconds out of a pose that do not end its hold
HOLD = 3.0  # seconds that make a hold
REPETITION = 0.4  # seconds that make a repetition
_STALL = 5.0  # seconds without any frame, after which a hold is over


@dataclass
class Hold:
    """One stay in a pose, from its first sighting to its last."""

    pose: str
    start: float
    end: float
    _form_sum: float = 0.0
    _form_count: int = 0

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def form(self) -> int | None:
        """The mean form score."""
        return round(self._form_sum / self._form_count) if self._form_count else None

    def extend(self, seconds: float, form: int | None) -> None:
        self.end = seconds
        if form is not None:
            self._form_sum += form
            self._form_count += 1


class HoldTimer:
    """Follows the label of each frame.

    Leaving a pose for a moment is a wobble, and does not end the stay. A stay that is not yet a
    hold does end as soon as another pose is steady, so that quick repetitions are counted.
    """

    def __init__(self) -> None:
        self.current: Hold | None = None
        self._candidate: Hold | None = None  # a stay in another pose, which may take over
        self._holds: Counter[str] = Counter()
        self._repetitions: Counter[str] = Counter()

    def update(self, pose: str | None, seconds: float, form: int | None = None) -> Hold | None:
        """Returns the hold that has just ended, if one has."""
        if self.current and seconds - self.current.end > _STALL:
            return self.finish()
        if self.current and pose == self.current.pose:
            self._candidate = None
            self.current.extend(seconds, form)
            return None
        if pose is None:
            self._candidate = None
        else:
            if self._candidate is None or self._candidate.pose != pose:
                self._candidate = Hold(pose, seconds, seconds)
            self._candidate.extend(seconds, form)
        replaced = self._candidate is not None and self._candidate.seconds >= REPETITION
        if (
            (hold := self.current)
            and seconds - hold.end <= WOBBLE
            and (hold.seconds >= HOLD or not replaced)
        ):
            return None
        candidate, ended = self._candidate, self.finish()
        self.current = candidate
        return ended

    def finish(self) -> Hold | None:
        """End the current hold. One too short to be a repetition is forgotten."""
        ended, self.current, self._candidate = self.current, None, None
        if ended is None or ended.seconds < REPETITION:
            return None
        self._repetitions[ended.pose] += 1
        self._holds[ended.pose] += ended.seconds >= HOLD
        return ended

    def counts(self) -> tuple[int, int]:
        """The current pose's holds and repetitions, this one included."""
        if (hold := self.current) is None:
            return 0, 0
        return (
            self._holds[hold.pose] + (hold.seconds >= HOLD),
            self._repetitions[hold.pose] + (hold.seconds >= REPETITION),
        )
