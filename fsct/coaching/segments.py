"""A recording as a list of the poses that it shows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fsct.coaching.coach import Coach, Feedback
from fsct.coaching.holds import WOBBLE, Hold
from fsct.library.recogniser import Recogniser
from fsct.result import Result

Box = tuple[float, float, float, float]  # as `Result.box`
_BRIEF = 1.0  # seconds; whoever is in view for less, and holds no pose, is not listed


@dataclass(frozen=True)
class Segment:
    """Times are seconds; `form`, `match`, `scores` and `box` are means over the segment."""

    pose: str
    start: float
    end: float
    form: int | None
    match: float
    scores: dict[str, float]
    person: int | None
    box: Box | None


class Segmenter:
    """Feed it one result a frame. It keeps sums, so memory does not grow with time."""

    def __init__(self, library: Recogniser) -> None:
        self._coach = Coach(library)
        self._segments: list[Segment] = []
        self.saw_person = False
        self._begin(None, None)

    def _begin(self, hold: Hold | None, person: int | None) -> None:
        self._hold, self._person = hold, person
        self._scores: Counter[str] = Counter()
        self._match = 0.0
        self._frames = 0
        self._box_sum = np.zeros(4)
        self._boxes = 0

    def update(self, result: Result, seconds: float) -> Feedback:
        feedback = self._coach.update(result, seconds)
        result = feedback.result  # the coach bridges a lost frame
        self.saw_person |= result.status != "no_person"
        self._keep(feedback.ended)
        if feedback.hold is not self._hold:
            self._begin(feedback.hold, result.person)
        if self._hold and result.label == self._hold.pose:
            self._scores.update(result.scores)
            self._match += result.match
            self._frames += 1
            if box := result.box:
                self._box_sum += box
                self._boxes += 1
        return feedback

    def finish(self) -> list[Segment]:
        self._keep(self._coach.timer.finish())
        return self._segments

    def _keep(self, hold: Hold | None) -> None:
        if hold is not None:
            scores = {pose: total / self._frames for pose, total in self._scores.most_common()}
            match = self._match / self._frames
            box = tuple((self._box_sum / self._boxes).tolist()) if self._boxes else None
            self._segments.append(
                Segment(
                    hold.pose, hold.start, hold.end, hold.form, match, scores, self._person, box
                )
            )


@dataclass
class Appearance:
    """When someone was in view, and where they were last."""

    start: float
    end: float
    box: Box | None


class GroupSegmenter:
    """Feed it everyone's results for each frame. Each person has segments of their own."""

    def __init__(self, library: Recogniser) -> None:
        self._library = library
        self._segmenters: dict[int | None, Segmenter] = {}  # of those who may be holding a pose
        self._segments: list[Segment] = []
        self._appearances: dict[int | None, Appearance] = {}

    def update(self, people: list[Result], seconds: float) -> None:
        by_id = {result.person: result for result in people}
        for person, result in by_id.items():
            start = self._appearances[person].start if person in self._appearances else seconds
            self._appearances[person] = Appearance(start, seconds, result.box)
            if person not in self._segmenters:
                self._segmenters[person] = Segmenter(self._library)
        for person, segmenter in list(self._segmenters.items()):
            segmenter.update(by_id.get(person, Result("no_person")), seconds)
            if seconds - self._appearances[person].end > 2 * WOBBLE:
                self._segments += self._segmenters.pop(person).finish()

    def finish(self) -> list[Segment]:
        """By person, and then by time."""
        while self._segmenters:
            self._segments += self._segmenters.popitem()[1].finish()
        return sorted(self._segments, key=lambda segment: (segment.person, segment.start))

    def without_pose(self) -> dict[int | None, Box | None]:
        """After `finish`: those who held no known pose, each with their last box."""
        posed = {segment.person for segment in self._segments}
        return {
            person: seen.box
            for person, seen in self._appearances.items()
            if person not in posed and seen.end - seen.start >= _BRIEF
        }
