"""Teaching from files, for the command and the web app alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import fsct
from app.words import count
from fsct import extras, files
from fsct.coaching import starters
from fsct.coaching.capture import Stillest


@dataclass
class Lesson:
    """What a pose's files gave, and a line on each file that gave nothing."""

    shots: list[fsct.Embedding] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unreadable: bool = False


def study(model: fsct.Model, paths: Iterable[Path]) -> Lesson:
    lesson = Lesson()
    for path in paths:
        try:
            shots = usable(model, _held_frames(model, path) if files.is_video(path) else [path])
        except fsct.FsctError as error:
            lesson.problems.append(str(error))
            lesson.unreadable = True
            continue
        lesson.shots += shots
        if not shots:
            lesson.problems.append(f"{path}: nobody in it")
    return lesson


def usable(model: fsct.Model, pictures: Iterable[fsct.images.Source]) -> list[fsct.Embedding]:
    return [seen for seen in map(model.embed, pictures) if seen.vector is not None]


def starter(model: fsct.Model, pose: str) -> list[fsct.Embedding]:
    if pose not in starters.poses():
        raise fsct.FsctError(f"there is no starter pose {pose!r}")
    return [model.recall(body) for body in starters.poses()[pose]]


def teach(library: fsct.Library, pose: str, shots: Sequence[fsct.Embedding]) -> str:
    """Add the shots, and say what came of it."""
    added = library.add(pose, shots)
    if not added:
        return f"“{pose}” has these examples already."
    report = f"Learnt “{pose}” from {count(added, 'example')}."
    if rival := library.lookalike(pose):
        report += f" It looks very like “{rival}”, so I may mix them up."
    return report


def _held_frames(model: fsct.Model, path: Path) -> list[fsct.images.Source]:
    """A video teaches the pose that is held longest in it."""
    extras.require("app")
    from app.video import Video

    tracker, stillest = fsct.Library(model).tracker(), Stillest()
    with Video(path) as video:
        for frame, seconds in video.frames(every=0.09):
            stillest.update(frame, tracker.update(frame, seconds), seconds)
    return [*stillest.best.frames()] if stillest.best else []
