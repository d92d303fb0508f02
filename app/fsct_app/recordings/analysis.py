"""Analyse a recording: its segments, their timeline and, on request, an annotated copy."""

from array import array
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import fsct
from fsct.coaching.coach import STUDY_EVERY, Feedback
from fsct.coaching.segments import Segment, Segmenter
from fsct.library.recogniser import Recogniser
from fsct.media import video
from fsct.system import extras

# Seconds.
_FRAME_GAP = 1 / 35  # slow motion is thinned out to this
_SETTLED = 3.0  # after which the result for an unchanging frame is reused
_SHORTEST = 1.0  # the last frame of a shorter clip is held this long, so that its pose counts

_Annotate = Callable[[np.ndarray, Feedback, float], None]


@dataclass(frozen=True)
class Analysis:
    segments: list[Segment]
    seconds: float
    saw_person: bool
    damage: fsct.ImageError | None  # why the recording could not be read whole

    def timeline(self) -> str:
        extras.require("app", "drawing a timeline")
        from fsct_app.views import timeline

        bars = [timeline.Bar(s.pose, s.start, s.end, s.form) for s in self.segments]
        return timeline.svg(bars, self.seconds)


def analyse(
    library: Recogniser,
    path: Path,
    progress: Callable[[float], object],
    annotated: Path | None = None,
) -> Analysis:
    """`progress` is given the share done, from 0 to 1. It may raise to cancel."""
    recording, segmenter = video.Video(path), Segmenter(library)
    result, seconds, damage = None, 0.0, None
    times = array("d")
    with closing(recording.frames(_FRAME_GAP)) as frames, _annotator(annotated) as annotate:
        try:
            for frame, result, seconds in _tracked(library, frames):
                annotate(frame, segmenter.update(result, seconds), seconds)
                times.append(seconds)
                progress(recording.share_read)
        except fsct.ImageError as error:
            if result is None:
                raise
            damage = error
    while result and seconds < _SHORTEST:
        seconds += video.REPEAT_SECONDS
        segmenter.update(result, seconds)
    # A segment lasts for as long as its last frame is shown.
    ends = times[1:] + array("d", [recording.seconds])
    segments = [replace(s, end=ends[bisect(times, s.end) - 1]) for s in segmenter.finish()]
    return Analysis(segments, recording.seconds, segmenter.saw_person, damage)


def _tracked(
    library: Recogniser, frames: video.TimedFrames
) -> Iterator[tuple[np.ndarray, fsct.Result, float]]:
    """One tracker sees the frames in order, so the results are the same on any number of cores."""
    tracker = library.tracker(STUDY_EVERY)
    shown, shown_since = None, 0.0
    for frame, seconds in frames:
        if frame is not shown:
            shown, shown_since = frame, seconds
        if seconds - shown_since < _SETTLED:
            result = tracker.update(frame, seconds)
        yield frame, result, seconds


@contextmanager
def _annotator(path: Path | None) -> Iterator[_Annotate]:
    """Yields a function that draws a frame's feedback on it and records it, given a `path`."""
    if path is None:
        yield lambda frame, feedback, seconds: None
        return
    extras.require_opencv("annotating a video")
    from fsct_app.views import overlay
    from fsct_app.views.view import view_of

    with video.recording(path) as recorder:
        yield lambda frame, feedback, seconds: recorder.write(
            overlay.draw(frame, view_of(feedback), mirror=False), seconds
        )
