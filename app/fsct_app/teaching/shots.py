"""Turn photos, videos and starter poses into shots: embedded pictures, ready for a library."""

import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import fsct
from fsct.coaching import starters
from fsct.coaching.capture import CapturedFrame, StillnessFinder
from fsct.media import formats, images, video
from fsct.skeleton import MAIN_JOINTS, PIXELS
from fsct.system import parallel
from fsct_app.teaching.plans import Plan

_FRAME_EVERY = 0.09  # seconds of a video between the frames that are looked at
_VIDEO_BYTES_PER_PHOTO = 200_000  # a guess at what takes as long as a photo; it paces the progress
# Both are shares of the longer side of a body's box.
_CROP_MARGIN = 0.25
_SAME_PERSON = 0.12  # two sightings of one person have their joints' centres this near


@dataclass
class FileShots:
    """What one file gave. A video that is cut off has both `shots` and an `error`."""

    pose: str
    path: Path
    shots: list[fsct.Embedding] = field(default_factory=list)
    error: str | None = None


def from_files(
    model: fsct.Model, plan: Plan, progress: Callable[[float], object] = lambda _: None
) -> Generator[FileShots, None, None]:
    """In the plan's order, read on every core.

    `progress` gets the share that is done, also in the course of a video. To cancel, raise from it.
    """
    files = [(pose, path) for pose, paths in plan.files.items() for path in paths]
    costs = []
    for _, path in files:
        progress(0)
        costs.append(_cost(path))
    meter, leaving = _Meter(sum(costs), progress), threading.Event()

    def read(index: int) -> FileShots:
        found, counted = FileShots(*files[index]), 0.0

        def go_on(share: float) -> bool:
            nonlocal counted
            cost = share * costs[index]
            meter.advance(cost - counted)
            counted = cost
            return not leaving.is_set()

        _read(model, found, go_on)
        meter.advance(costs[index] - counted)
        return found

    yield from parallel.ordered(read, range(len(files)), leaving=leaving)


def from_pictures(model: fsct.Model, pictures: Iterable[images.Source]) -> list[fsct.Embedding]:
    """Of those that have somebody in them."""
    return [shot for shot in map(model.embed, pictures) if shot.vector is not None]


def from_samples(
    model: fsct.Model, samples: list[CapturedFrame], *, crop: bool = False
) -> list[fsct.Embedding]:
    """Of the person who was followed, who may not be a frame's most prominent.

    A picture is cut down to that person where it has to be, or with `crop`. If even that shows
    someone else, only the landmarks are kept.
    """
    return [
        model.embed(frame) if body is None else _shot_of(model, frame, body, crop)
        for frame, body in samples
    ]


def _shot_of(model: fsct.Model, frame: np.ndarray, body: np.ndarray, crop: bool) -> fsct.Embedding:
    points, whole = body[:, PIXELS], np.array([(0, 0), frame.shape[1::-1]])
    side = np.ptp(points, axis=0).max()
    around = [points.min(0) - _CROP_MARGIN * side, points.max(0) + _CROP_MARGIN * side]
    cut_down = np.clip(around, 0, whole[1]).astype(int)
    for (left, top), (right, bottom) in [cut_down] if crop else [whole, cut_down]:
        shot = model.embed(frame[top:bottom, left:right])
        if shot.body is not None:
            shift = (shot.body - body)[MAIN_JOINTS, PIXELS].mean(0) + np.array([left, top])
            if np.linalg.norm(shift) < _SAME_PERSON * side:
                return shot
    return model.recall(body)


def starter(model: fsct.Model, pose: str) -> list[fsct.Embedding]:
    return [model.recall(body) for body in starters.poses()[starters.find(pose)]]


class _Meter:
    """Adds up the progress of several threads."""

    def __init__(self, total: float, progress: Callable[[float], object]) -> None:
        self._total = total
        self._done = 0.0
        self._progress = progress
        self._lock = threading.Lock()

    def advance(self, cost: float) -> None:
        with self._lock:
            self._done += cost
            self._progress(min(self._done / self._total, 1))


def _cost(path: Path) -> float:
    """Roughly how long the file takes to read, counted in photos."""
    with suppress(OSError):  # reading it reports that
        if formats.is_video(path):
            return 1 + path.stat().st_size / _VIDEO_BYTES_PER_PHOTO
    return 1


def _read(model: fsct.Model, found: FileShots, go_on: Callable[[float], bool]) -> None:
    """A video gives the pose that is held longest in it. `go_on` gets the share of it read."""
    finder = StillnessFinder()
    try:
        if formats.is_video(found.path):
            tracker, file = fsct.Library(model).tracker(), video.Video(found.path)
            with closing(file.frames(every=_FRAME_EVERY)) as frames:
                for frame, seconds in frames:
                    if not go_on(file.share_read):
                        return
                    finder.update(frame, tracker.update(frame, seconds), seconds)
        else:
            found.shots = from_pictures(model, [found.path])
    except fsct.FsctError as error:
        found.error = str(error)
    if finder.best:
        found.shots = from_samples(model, finder.best.samples())
