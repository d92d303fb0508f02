"""Compare two bundles by the labels that they give the same pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import fsct
from fsct import mannequin
from fsct.media import folders, images
from fsct_core.evaluation.prediction import predict

Classes = Mapping[str, Sequence[images.Source]]
Vectors = Sequence[np.ndarray | None]  # None where nobody was found

_ROUNDS = 10
_MAX_PICTURES = 600
_DRAWINGS_PER_POSE = 6
_NOBODY = -1


def read_classes(folder: Path) -> Classes:
    """A class for each subfolder of two or more pictures, or else all pictures as one class."""
    if not (pictures := folders.scan(folder).files):
        raise fsct.FsctError(f"{folder} has no pictures")
    has_subfolders = any(picture.parent != folder for picture in pictures)
    classes = folders.classes(folder) if has_subfolders else {}
    classes = {name: paths for name, paths in classes.items() if len(paths) > 1} or {"": pictures}
    per_class = max(_MAX_PICTURES // len(classes), 2)
    return {name: paths[:per_class] for name, paths in classes.items()}


def drawn_classes() -> Classes:
    random = np.random.default_rng(0)
    return {
        name: [
            mannequin.draw(stance, *mannequin.stranger(random)) for _ in range(_DRAWINGS_PER_POSE)
        ]
        for name, stance in mannequin.STANCES.items()
    }


def can_compare(classes: Classes) -> bool:
    return len(classes) > 1


@dataclass(frozen=True)
class OneShotLabels:
    """In each of several rounds, a class is taught from one picture and the rest are labelled."""

    predicted: np.ndarray  # a class's index, or -1 where nobody was found
    truth: np.ndarray
    pictures: int

    @classmethod
    def of(cls, model: fsct.Model, classes: Classes) -> "OneShotLabels":
        by_class = [
            [model.embed(source, picture=False).vector for source in sources]
            for sources in classes.values()
        ]
        predicted, truth = [], []
        for shot in range(min(_ROUNDS, *map(len, by_class))):
            queries = []
            for label, vectors in enumerate(by_class):
                queries += vectors[:shot] + vectors[shot + 1 :]
                truth += [label] * (len(vectors) - 1)
            predicted += _labels(model, [vectors[shot] for vectors in by_class], queries)
        return cls(np.array(predicted), np.array(truth), sum(map(len, by_class)))

    @property
    def accuracy(self) -> float:
        """In per cent, as is `agreement`."""
        return 100 * float(np.mean(self.predicted == self.truth))

    def agreement(self, other: "OneShotLabels") -> float:
        return 100 * float(np.mean(self.predicted == other.predicted))


def _labels(model: fsct.Model, shots: Vectors, queries: Vectors) -> list[int]:
    support = {label: vector[None] for label, vector in enumerate(shots) if vector is not None}
    found = {i: vector for i, vector in enumerate(queries) if vector is not None}
    labels = np.full(len(queries), _NOBODY)
    if support and found:
        best = predict(model, support.values(), np.stack(list(found.values()))).labels
        labels[list(found)] = np.take(list(support), best)
    return labels.tolist()
