"""A recording -> segments, a timeline and, on request, an annotated copy."""

import math
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

import fsct
from fsct.coaching.coach import STUDY_EVERY
from fsct.coaching.segments import Segment, Segmenter
from fsct.library.recogniser import Recogniser
from fsct.media import video
from fsct_app.recordings import chunks
from fsct_app.views import overlay, timeline
from fsct_app.views.view import view_of

Times = Generator[float, None, None]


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
    with video.Video(path) as file:
        length = file.duration or math.inf
    with video.recording(annotated) if annotated else nullcontext() as recorder:
        if recorder:
            times = _annotating(library, path, segmenter, recorder)
        else:
            times = _watching(library, path, segmenter)
        try:
            with closing(times):
                for seconds in times:
                    progress(min(seconds / length, 1))
        except fsct.ImageError as error:
            if not seconds:
                raise
            damage = error
    return Analysis(segmenter.finish(), seconds, segmenter.saw_person, damage)


def _watching(library: Recogniser, path: Path, segmenter: Segmenter) -> Times:
    for result, seconds in chunks.follow(library, path):
        segmenter.update(result, seconds)
        yield seconds


def _annotating(
    library: Recogniser, path: Path, segmenter: Segmenter, recorder: video.Recorder
) -> Times:
    """Drawing needs each frame in turn; decoding and encoding go to the other cores."""
    tracker = library.tracker(STUDY_EVERY)
    for frame, seconds in video.read(path, chunks.EVERY):
        feedback = segmenter.update(tracker.update(frame, seconds), seconds)
        recorder.write(overlay.draw(frame, view_of(feedback), mirror=False), seconds)
        yield seconds
