"""Set a checkpoint or a bundle to work on the classes of a dataset that are new to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsct
from fsct import FsctError
from fsct_core.checkpoint import Checkpoint
from fsct_core.data import preprocessing, splits, validation
from fsct_core.evaluation.accuracy import (
    Accuracy,
    BundleSubject,
    Subject,
    TorchSubject,
    Trial,
    trials,
)
from fsct_core.methods.base_transformers import querying
from fsct_core.model import default_device
from fsct_core.progress import progress, say

_WAYS = 5


@dataclass(frozen=True)
class Task:
    ways: int | None = None  # None is 5, or all classes where there are fewer
    shots: int = 1
    episodes: int = 600
    seed: int = 0
    split: str | None = None
    images: int | None = None  # the most that are taken of a class


@dataclass(frozen=True)
class Examination:
    subject: Subject
    provenance: dict[str, Any]  # of the model's training
    trials: list[Trial]
    accuracy: Accuracy

    def figures(self) -> dict[str, float]:
        first = self.trials[0].episode
        return {
            "accuracy": self.accuracy.mean,
            "interval": self.accuracy.interval,
            "ways": len(first.classes),
            "shots": max(len(trial.episode.support[0]) for trial in self.trials),
            "episodes": len(self.trials),
        }

    def __str__(self) -> str:
        task = "{ways}-way {shots}-shot, {episodes} episodes".format(**self.figures())
        return f"{task}: {self.accuracy}"


def examine(
    root: Path, model: fsct.Model | Checkpoint, task: Task, cache: Path | None = None
) -> Examination:
    if isinstance(model, Checkpoint):
        provenance = model.provenance
    else:
        provenance = model.manifest.provenance["training"]
    classes = _choose(root, task, provenance.get("names", {}))
    ways = task.ways or max(min(_WAYS, len(classes)), 2)
    if ways > len(classes):
        raise FsctError(f"{ways} ways need as many classes, and {root} has {len(classes)}")
    for name, paths in classes.items():
        if len(paths) <= task.shots:
            raise FsctError(
                f"class {name!r} has {len(paths)} pictures; {task.shots} shots need one more"
            )
    validation.require_readable(classes)
    subject = (
        _torch_subject(model, classes, cache)
        if isinstance(model, Checkpoint)
        else BundleSubject(model, classes)
    )
    running = trials(subject, task.episodes, ways=ways, shots=task.shots, seed=task.seed)
    done = list(progress(running, "Episodes", task.episodes))
    return Examination(subject, provenance, done, Accuracy.of(subject, done))


def _choose(root: Path, task: Task, known: dict[str, list[str]]) -> splits.Classes:
    found = splits.read(root, task.images)
    if splits.WHOLE in found and task.split:
        found = _as_trained(found[splits.WHOLE], known)
    if not (classes := found.get(task.split or "test", found.get(splits.WHOLE))):
        raise FsctError(f"{root} has no {task.split or 'test'} classes; choose others with --split")
    met = {name for names in known.values() for name in names} & classes.keys()
    if splits.WHOLE in found and met and len(classes) - len(met) >= (task.ways or 2):
        say(f"Leaving out {len(met)} classes that the model was trained or validated on.")
        return {name: paths for name, paths in classes.items() if name not in met}
    if trained := met.intersection(known.get("train", ())):
        say(f"note: the model was trained on {len(trained)} of these classes, which score too well")
    return classes


def _as_trained(whole: splits.Classes, known: dict[str, list[str]]) -> dict[str, splits.Classes]:
    """An unsplit dataset, split as the model's training did; as the paper does if it is new."""
    sides = {name: split for split, names in known.items() for name in names}
    if not sides.keys() & whole:
        return splits.papers_split(whole)
    return {
        split: {name: paths for name, paths in whole.items() if sides.get(name, "test") == split}
        for split in splits.ALIASES
    }


def _torch_subject(
    checkpoint: Checkpoint, classes: splits.Classes, cache: Path | None
) -> TorchSubject:
    model, allowed = checkpoint.model.to(default_device()), None
    if related := checkpoint.provenance.get("related"):
        if strangers := classes.keys() - related:
            say(f"note: {len(strangers)} classes are of another dataset, and are queried visually")
        allowed = querying.allowed(classes, checkpoint.provenance["names"]["train"], related)
    return TorchSubject(model, preprocessing.prepare(model.backbone, classes, cache=cache), allowed)
