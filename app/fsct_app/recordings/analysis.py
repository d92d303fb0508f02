"""Analyse a recording: its segments, their timeline and, on request, an annotated copy."""

from array import array
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import fsct
from fsct.coaching.coach import CHECK_EVERY
from fsct.coaching.segments import Box, Segment
from fsct.library.recogniser import Recogniser
from fsct.media import video
from fsct.system import extras
from fsct_app.recordings.subjects import Everyone, Practiser, Subjects

# Seconds.
_FRAME_GAP = 1 / 35  # slow motion is thinned out to this
_SETTLED = 3.0  # after which the result for an unchanging frame is reused
_SHORTEST = 1.0  # the last frame of a shorter clip is held this long, so that its pose counts


@dataclass(frozen=True)
class Analysis:
    segments: list[Segment]
    seconds: float
    saw_person: bool
    damage: fsct.ImageError | None  # why the recording could not be read whole
    everyone: bool  # whether more than one person was looked for
    without_pose: dict[int | None, Box | None]  # with `everyone`: those who have no segment
    frame_size: tuple[int, int]  # the width and height that boxes refer to

    def timeline(self) -> str:
        extras.require("app", "drawing a timeline")
        from fsct_app.views import timeline

        bars = [
            timeline.Bar(
                f"Person {s.person}: {s.pose}" if self.everyone else s.pose, s.start, s.end, s.form
            )
            for s in self.segments
        ]
        return timeline.svg(bars, self.seconds)


def analyse(
    library: Recogniser,
    path: Path,
    progress: Callable[[float], object],
    annotated: Path | None = None,
    people: int = 1,
) -> Analysis:
    """`progress` is given the share done, from 0 to 1. It may raise to cancel."""
    recording = video.Video(path)
    subjects = Everyone(library) if people > 1 else Practiser(library)
    results: list[fsct.Result] = []
    seconds, saw_person, damage, size = 0.0, False, None, (0, 0)
    times = array("d")
    with (
        closing(recording.frames(_FRAME_GAP)) as frames,
        _annotator(annotated, subjects) as annotate,
    ):
        try:
            for frame, results, seconds in _tracked(library, frames, people):
                subjects.update(results, seconds)
                annotate(frame, seconds)
                saw_person, size = saw_person or bool(results), frame.shape[1::-1]
                times.append(seconds)
                progress(recording.share_read)
        except fsct.ImageError as error:
            if not times:
                raise
            damage = error
    while seconds < _SHORTEST:
        seconds += video.REPEAT_SECONDS
        subjects.update(results, seconds)
    segments, without_pose = subjects.finish()
    # A segment lasts for as long as its last frame is shown.
    ends = times[1:] + array("d", [recording.seconds])
    segments = [replace(s, end=ends[bisect(times, s.end) - 1]) for s in segments]
    return Analysis(segments, recording.seconds, saw_person, damage, people > 1, without_pose, size)


def _tracked(
    library: Recogniser, frames: video.TimedFrames, people: int
) -> Iterator[tuple[np.ndarray, list[fsct.Result], float]]:
    """One tracker sees the frames in order, so the results are the same on any number of cores."""
    tracker = library.tracker(CHECK_EVERY, people=people)
    shown, shown_since = None, 0.0
    for frame, seconds in frames:
        if frame is not shown:
            shown, shown_since = frame, seconds
        if seconds - shown_since < _SETTLED:
            results = tracker.update_all(frame, seconds)
        yield frame, results, seconds


@contextmanager
def _annotator(
    path: Path | None, subjects: Subjects
) -> Iterator[Callable[[np.ndarray, float], None]]:
    """Yields a function that draws the subjects on a frame and records it, given a `path`."""
    if path is None:
        yield lambda frame, seconds: None
        return
    extras.require_opencv("annotating a video")
    with video.recording(path) as recorder:
        yield lambda frame, seconds: recorder.write(subjects.draw(frame), seconds)
