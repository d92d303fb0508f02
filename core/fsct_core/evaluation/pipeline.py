"""The steps of `fsct eval`: choose classes that are new to the model, and run episodes of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsct
from fsct import FsctError
from fsct.system.paths import expanded
from fsct_core.checkpoint import Checkpoint
from fsct_core.data import preprocessing, splits, validation
from fsct_core.data.splits import UNSPLIT, Classes
from fsct_core.evaluation.accuracy import Accuracy, EpisodeResult, run_episodes
from fsct_core.evaluation.classifiers import BundleClassifier, Classifier, TorchClassifier
from fsct_core.evaluation.settings import DEFAULT_WAYS, EvaluationSettings
from fsct_core.model import default_device
from fsct_core.progress import log, progress


@dataclass(frozen=True)
class Evaluation:
    classifier: Classifier
    provenance: dict[str, Any]  # of the model's training
    results: list[EpisodeResult]
    accuracy: Accuracy

    def summary(self) -> dict[str, float]:
        """What `--json` prints."""
        return {
            "accuracy": self.accuracy.mean,
            "interval": self.accuracy.interval,
            "ways": len(self.results[0].episode.classes),
            "shots": max(len(result.episode.support[0]) for result in self.results),
            "episodes": len(self.results),
        }

    @property
    def task(self) -> str:
        return "{ways}-way {shots}-shot, {episodes} episodes".format(**self.summary())

    def __str__(self) -> str:
        return f"{self.task}: {self.accuracy}"


def evaluate(
    root: Path,
    model: fsct.Model | Checkpoint,
    settings: EvaluationSettings,
    cache: Path | None = None,
) -> Evaluation:
    root = expanded(root)
    if isinstance(model, Checkpoint):
        provenance = model.provenance
    else:
        provenance = model.manifest.provenance["training"]
    classes = _choose_classes(root, settings, provenance.get("names", {}))
    ways, shots = settings.ways or max(min(DEFAULT_WAYS, len(classes)), 2), settings.shots
    if ways > len(classes):
        raise FsctError(f"{ways} ways need as many classes, and {root} has {len(classes)}")
    for name, paths in classes.items():
        if len(paths) <= shots:
            raise FsctError(
                f"--shots {shots} needs {shots + 1} pictures of each class, "
                f"and '{name}' has {len(paths)}"
            )
    validation.require_readable(classes)
    classifier = (
        _torch_classifier(model, classes, cache and expanded(cache))
        if isinstance(model, Checkpoint)
        else BundleClassifier(model, classes)
    )
    running = run_episodes(
        classifier, settings.episodes, ways=ways, shots=shots, seed=settings.seed
    )
    results = list(progress(running, "Episodes", settings.episodes))
    return Evaluation(classifier, provenance, results, Accuracy.of(classifier, results))


def _choose_classes(
    root: Path, settings: EvaluationSettings, seen: dict[str, list[str]]
) -> Classes:
    """`seen` has the names of the classes that the model was trained and validated on."""
    found, split = splits.read(root, settings.images), settings.split or "test"
    if UNSPLIT in found and settings.split:
        found = _split_as_in_training(found[UNSPLIT], seen)
    if not (classes := found.get(split, found.get(UNSPLIT))):
        raise FsctError(f"{root} has no {split} classes; choose others with --split")
    known = {name for names in seen.values() for name in names} & classes.keys()
    if UNSPLIT in found and known and len(classes) - len(known) >= (settings.ways or 2):
        log(f"Leaving out {len(known)} classes that the model was trained or validated on.")
        return {name: paths for name, paths in classes.items() if name not in known}
    if trained := known.intersection(seen.get("train", ())):
        log(f"note: the model was trained on {len(trained)} of these classes, which score too well")
    return classes


def _split_as_in_training(classes: Classes, seen: dict[str, list[str]]) -> dict[str, Classes]:
    """A dataset that is new to the model is split as the FS-CT authors do."""
    split_of = {name: split for split, names in seen.items() for name in names}
    if not split_of.keys() & classes:
        return splits.paper_split(classes)
    return {
        split: {
            name: paths for name, paths in classes.items() if split_of.get(name, "test") == split
        }
        for split in splits.SPLIT_NAMES
    }


def _torch_classifier(checkpoint: Checkpoint, classes: Classes, cache: Path | None) -> Classifier:
    model = checkpoint.model.to(default_device())
    model.rule.before_evaluation(checkpoint.provenance, classes)
    return TorchClassifier(model, preprocessing.preprocess(model.backbone, classes, cache=cache))
