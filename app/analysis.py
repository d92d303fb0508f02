"""A recording -> segments, a timeline and, on request, an annotated copy."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import fsct
from app import following, overlay, timeline
from app.video import Recorder, Video, recording
from app.view import view_of
from fsct.coaching.coach import STUDY_EVERY
from fsct.coaching.segments import Segment, Segmenter
from fsct.recogniser import Recogniser


@dataclass(frozen=True)
class Analysis:
    segments: list[Segment]
    seconds: float
    saw_person: bool
    damage: fsct.ImageError | None  # why the recording could not be read whole

    def timeline(self) -> str:
        return timeline.svg(
            [timeline.Bar(s.pose, s.start, s.end, s.form) for s in self.segments], self.seconds
        )


def analyse(
    library: Recogniser,
    path: Path,
    progress: Callable[[float], object],
    annotated: Path | None = None,
) -> Analysis:
    segmenter, seconds, damage = Segmenter(library), 0.0, None
    with Video(path) as video, recording(annotated) if annotated else nullcontext() as recorder:
        if recorder:
            times = _annotating(library, video, segmenter, recorder)
        else:
            times = _watching(library, path, segmenter)
        try:
            for seconds in times:
                progress(min(seconds / video.duration, 1) if video.duration else 0)
        except fsct.ImageError as error:
            if not seconds:
                raise
            damage = error
    return Analysis(segmenter.finish(), seconds, segmenter.saw_person, damage)


def _watching(library: Recogniser, path: Path, segmenter: Segmenter) -> Iterator[float]:
    for result, seconds in following.follow(library, path):
        segmenter.update(result, seconds)
        yield seconds


def _annotating(
    library: Recogniser, video: Video, segmenter: Segmenter, recorder: Recorder
) -> Iterator[float]:
    """Drawing needs each frame in turn; the encoder has work for the other cores."""
    tracker = library.tracker(STUDY_EVERY)
    for frame, seconds in video.frames(following.EVERY):
        feedback = segmenter.update(tracker.update(frame, seconds), seconds)
        recorder.write(overlay.draw(frame, view_of(feedback), mirror=False), seconds)
        yield seconds
