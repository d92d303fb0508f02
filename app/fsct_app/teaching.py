"""Teaching from files, for the command and the web app alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event

import fsct
from fsct import extras, files, parallel
from fsct.coaching import starters
from fsct.coaching.capture import StillnessFinder
from fsct.media import images
from fsct_app.views.words import count


@dataclass
class Lesson:
    """What a pose's files gave, and a line on each file that gave nothing."""

    shots: list[fsct.Embedding] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    unreadable: bool = False


def lessons(model: fsct.Model, paths: Iterable[Path]) -> Iterator[Lesson]:
    """One for each file, in order, worked out on every core."""
    leaving = Event()
    return parallel.ordered(partial(_lesson, model, leaving), paths, leaving=leaving)


def study(
    model: fsct.Model, paths: Sequence[Path], progress: Callable[[float], object] = lambda _: None
) -> Lesson:
    whole = Lesson()
    for done, lesson in enumerate(lessons(model, paths), 1):
        progress(done / len(paths))
        whole.shots += lesson.shots
        whole.problems += lesson.problems
        whole.unreadable |= lesson.unreadable
    return whole


def _lesson(model: fsct.Model, leaving: Event, path: Path) -> Lesson:
    lesson, stillest = Lesson(), StillnessFinder()
    try:
        if files.is_video(path):
            _watch(model, path, stillest, leaving)
        else:
            lesson.shots = usable(model, [path])
    except fsct.FsctError as error:
        lesson.problems, lesson.unreadable = [str(error)], True
    if stillest.best:  # also of a video that is cut off
        lesson.shots = usable(model, stillest.best.frames())
        lesson.problems = [f"a part of {problem}" for problem in lesson.problems]
    if not (lesson.shots or lesson.problems):
        lesson.problems = [f"{path}: nobody in it"]
    return lesson


def usable(model: fsct.Model, pictures: Iterable[images.Source]) -> list[fsct.Embedding]:
    return [seen for seen in map(model.embed, pictures) if seen.vector is not None]


def starter(model: fsct.Model, pose: str) -> list[fsct.Embedding]:
    if pose not in starters.poses():
        raise fsct.FsctError(f"there is no starter pose {pose!r}")
    return [model.recall(body) for body in starters.poses()[pose]]


def teach(library: fsct.Library, pose: str, shots: Sequence[fsct.Embedding]) -> str:
    """Add the shots, and say what came of it."""
    return report(library, pose, library.add(pose, shots))


def report(library: fsct.Library, pose: str, added: int) -> str:
    if not added:
        return f"“{pose}” has these examples already."
    text = f"Learnt “{pose}” from {count(added, 'example')}."
    if rival := library.lookalike(pose):
        text += f" It looks very like “{rival}”, so I may mix them up."
    return text


def _watch(model: fsct.Model, path: Path, stillest: StillnessFinder, leaving: Event) -> None:
    """A video teaches the pose that is held longest in it."""
    extras.require("app")
    from fsct.media import video

    tracker = fsct.Library(model).tracker()
    for frame, seconds in video.read(path, every=0.09):
        if leaving.is_set():
            break
        stillest.update(frame, tracker.update(frame, seconds), seconds)
