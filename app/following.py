"""Follow a person through a recording, on every core.

Each frame's crop comes from the frame before, so one tracker cannot use two cores. Instead the
recording is cut at key frames, and each part gets a decoder and a tracker of its own. Parts
overlap, and where two trackers disagree there, the earlier one does the later part again.
"""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import fsct
from app.video import Video
from fsct import parallel
from fsct.coaching.coach import STUDY_EVERY
from fsct.recogniser import Recogniser

# Seconds.
EVERY = 1 / 35  # slow motion is thinned out
_OVERLAP = 0.3  # a tracker's label settles in 0.2
_SHORTEST, _USUAL, _LONGEST = 2, 8, 60  # of a part; a longer one's results take too much memory

_SAME_PERSON = 0.15  # the most that landmarks differ on average, as a share of the body's size

Timed = tuple[fsct.Result, float]


@dataclass
class _Part:
    tracker: fsct.Tracker
    results: list[Timed]
    damage: fsct.ImageError | None = None


def follow(poses: Recogniser, path: Path) -> Generator[Timed, None, None]:
    """Each frame's result and time. A damaged file raises after all that could be read."""
    if len(spans := _spans(path)) < 2:
        tracker = poses.tracker(STUDY_EVERY)
        with Video(path) as video:
            for frame, seconds in video.frames(EVERY):
                yield tracker.update(frame, seconds), seconds
        return
    last: Timed | None = None
    tracker, damage = poses.tracker(STUDY_EVERY), None
    with closing(parallel.ordered(partial(_fresh, poses, path), spans, ahead=2)) as parts:
        for span, part in zip(spans, parts, strict=True):
            done = last[1] if last else -math.inf
            shared = [result for result, seconds in part.results if seconds <= done]
            if last and not (shared and _agree(last[0], shared[-1])):
                part = _track(tracker, path, span, done)
            tracker, damage = part.tracker, damage or part.damage
            for last in (timed for timed in part.results if timed[1] > done):
                yield last
    if damage:
        raise damage


def _spans(path: Path) -> list[tuple[float, float]]:
    """Parts of about one length, as many as keep all cores busy to the end."""
    cores = parallel.cores()
    with Video(path) as video:
        if cores < 2 or not (length := video.duration) or not (entries := video.entries()):
            return []
    count = min(cores * math.ceil(length / _USUAL / cores), int(length / _SHORTEST))
    times = np.array(entries)
    nearest = {entries[np.abs(times - length * i / count).argmin()] for i in range(1, count)}
    starts = [0.0, *sorted(start for start in nearest if 0 < start < length - _OVERLAP)]
    if max(np.diff([*starts, length])) > _LONGEST:
        return []
    return [(start, end + _OVERLAP) for start, end in pairwise([*starts, math.inf])]


def _fresh(poses: Recogniser, path: Path, span: tuple[float, float]) -> _Part:
    return _track(poses.tracker(STUDY_EVERY), path, span, -math.inf)


def _track(tracker: fsct.Tracker, path: Path, span: tuple[float, float], after: float) -> _Part:
    part = _Part(tracker, [])
    try:
        with Video(path) as video:
            for frame, seconds in video.frames(EVERY, *span):
                if seconds > after:
                    part.results.append((tracker.update(frame, seconds), seconds))
    except fsct.ImageError as error:
        part.damage = error
    return part


def _agree(first: fsct.Result, second: fsct.Result) -> bool:
    if (first.status, first.label) != (second.status, second.label):
        return False
    if first.landmarks is None or second.landmarks is None:
        return True
    gap = np.linalg.norm(first.landmarks - second.landmarks, axis=1).mean()
    return bool(gap <= _SAME_PERSON * np.ptp(first.landmarks, axis=0).max())
