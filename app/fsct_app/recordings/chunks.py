"""Follow a person through a recording, on every core.

Each frame's crop comes from the frame before, so one tracker cannot use two cores. Instead the
recording is cut into parts, each with a decoder and a tracker of its own. Parts overlap, and
where two trackers disagree there, the earlier one does the later part again.
"""

import math
from bisect import bisect
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from threading import Event

import numpy as np

import fsct
from fsct import parallel
from fsct.coaching.coach import STUDY_EVERY
from fsct.library.recogniser import Recogniser
from fsct.media import video

# Seconds.
EVERY = 1 / 35  # slow motion is thinned out
_OVERLAP = 0.3  # a tracker's label settles in 0.2
_SHORTEST, _USUAL, _LONGEST = 2, 16, 64  # of a part; a longer one's results take too much memory

_SAME_PERSON = 0.15  # the most that landmarks differ on average, as a share of the body's size

Timed = tuple[fsct.Result, float]
Span = tuple[float, float]


@dataclass
class _Part:
    tracker: fsct.Tracker
    results: list[Timed]
    damage: fsct.ImageError | None = None


def follow(poses: Recogniser, path: Path) -> Generator[Timed, None, None]:
    """Each frame's result and time. A damaged file raises after all that could be read."""
    tracker = poses.tracker(STUDY_EVERY)
    if len(spans := _spans(path)) < 2:
        for frame, seconds in video.read(path, EVERY):
            yield tracker.update(frame, seconds), seconds
        return
    leaving = Event()

    def fresh(span: Span) -> _Part:
        return _track(poses.tracker(STUDY_EVERY), path, span, leaving)

    last: Timed | None = None
    damage = None
    with closing(parallel.ordered(fresh, spans, ahead=2, leaving=leaving)) as parts:
        for (_, end), part in zip(spans, parts, strict=True):
            done = last[1] if last else -math.inf
            shared = [result for result, seconds in part.results if seconds <= done]
            if last and not (shared and _agree(last[0], shared[-1])):
                part = _track(tracker, path, (done, end), leaving)
            tracker, damage = part.tracker, damage or part.damage
            for last in (timed for timed in part.results if timed[1] > done):
                yield last
    if damage:
        raise damage


def _spans(path: Path) -> list[Span]:
    """Parts of one length, as many as keep all cores busy to the end."""
    cores = parallel.cores()
    with video.Video(path) as file:
        if cores < 2 or not (length := file.duration) or not (keys := file.key_frames()):
            return []
    count = min(cores * math.ceil(length / _USUAL / cores), int(length / _SHORTEST))
    # A part is decoded from the key frame before it, which must not be far.
    cuts = [length * i / count for i in range(1, count)]
    cuts = [cut for cut in cuts if 0 <= cut - keys[bisect(keys, cut) - 1] <= _USUAL]
    if max(np.diff([0, *cuts, length])) > _LONGEST:
        return []
    return [(start, end + _OVERLAP) for start, end in pairwise([-math.inf, *cuts, math.inf])]


def _track(tracker: fsct.Tracker, path: Path, span: Span, leaving: Event) -> _Part:
    part = _Part(tracker, [])
    try:
        with video.Video(path) as file:
            for frame, seconds in file.frames(EVERY, *span):
                if leaving.is_set():
                    break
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
