"""A recording as a list of the poses that it shows."""

from collections import Counter
from dataclasses import dataclass

from fsct.coaching.coach import Coach, Feedback
from fsct.coaching.holds import Hold
from fsct.library.recogniser import Recogniser
from fsct.result import Result


@dataclass(frozen=True)
class Segment:
    """Times are seconds; `form`, `match` and `scores` are means over the segment."""

    pose: str
    start: float
    end: float
    form: int | None
    match: float
    scores: dict[str, float]


class Segmenter:
    """Feed it a recording's results in order. It keeps sums, so memory does not grow with time."""

    def __init__(self, library: Recogniser) -> None:
        self._coach = Coach(library)
        self._segments: list[Segment] = []
        self._hold: Hold | None = None
        self._scores: Counter[str] = Counter()
        self._match = 0.0
        self._frames = 0
        self.saw_person = False

    def update(self, result: Result, seconds: float) -> Feedback:
        feedback = self._coach.update(result, seconds)
        result = feedback.result  # the coach bridges a lost frame
        self.saw_person |= result.status != "no_person"
        self._keep(feedback.ended)
        if feedback.hold is not self._hold:
            self._hold, self._scores, self._match, self._frames = feedback.hold, Counter(), 0.0, 0
        if self._hold and result.label == self._hold.pose:
            self._scores.update(result.scores)
            self._match += result.match
            self._frames += 1
        return feedback

    def finish(self) -> list[Segment]:
        self._keep(self._coach.timer.finish())
        return self._segments

    def _keep(self, hold: Hold | None) -> None:
        if hold is not None:
            scores = {pose: total / self._frames for pose, total in self._scores.most_common()}
            match = self._match / self._frames
            self._segments.append(
                Segment(hold.pose, hold.start, hold.end, hold.form, match, scores)
            )
