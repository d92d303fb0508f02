"""Compare two bundles by what they call the same pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import fsct
from fsct import files, mannequin
from fsct.media import images
from fsct_core.evaluation.prediction import answer

Classes = Mapping[str, Sequence[images.Source]]
Vectors = Sequence[np.ndarray | None]  # None where nobody was found

_ROUNDS, _MOST_PICTURES, _DRAWN = 10, 600, 6


def read_classes(folder: Path) -> Classes:
    """One subfolder for each class; or pictures alone, as one class. Lone ones are left out."""
    if not (found := files.walk(folder)):
        raise fsct.FsctError(f"{folder} has no pictures")
    classes = files.classes(folder) if any(p.parent != folder for p in found) else {"": found}
    classes = {name: paths for name, paths in classes.items() if len(paths) > 1} or {"": found}
    most = max(_MOST_PICTURES // len(classes), 2)
    return {name: paths[:most] for name, paths in classes.items()}


def drawn_classes() -> Classes:
    random = np.random.default_rng(0)
    return {
        name: [mannequin.draw(stance, *mannequin.stranger(random)) for _ in range(_DRAWN)]
        for name, stance in mannequin.STANCES.items()
    }


@dataclass(frozen=True)
class Answers:
    """Each class is taught from one picture, in several rounds, and all others are asked about."""

    given: np.ndarray  # each answer's class; -1 where nobody was found
    truth: np.ndarray
    pictures: int

    @classmethod
    def of(cls, model: fsct.Model, classes: Classes) -> "Answers":
        seen = [
            [model.embed(source, picture=False).vector for source in sources]
            for sources in classes.values()
        ]
        given, truth = [], []
        for turn in range(min(_ROUNDS, *map(len, seen))):
            asked = [(c, v) for c, own in enumerate(seen) for v in own[:turn] + own[turn + 1 :]]
            truth += [c for c, _ in asked]
            given += _named(model, [own[turn] for own in seen], [v for _, v in asked])
        return cls(np.array(given), np.array(truth), sum(map(len, seen)))

    @property
    def accuracy(self) -> float:
        return 100 * float(np.mean(self.given == self.truth))

    def agreement(self, other: "Answers") -> float:
        return 100 * float(np.mean(self.given == other.given))


def can_compare(classes: Classes) -> bool:
    return len(classes) > 1


def _named(model: fsct.Model, shots: Vectors, queries: Vectors) -> list[int]:
    taught = {c: vector[None] for c, vector in enumerate(shots) if vector is not None}
    asked = {i: vector for i, vector in enumerate(queries) if vector is not None}
    names = np.full(len(queries), -1)
    if taught and asked:
        best, _ = answer(model, taught.values(), np.stack([*asked.values()]))
        names[[*asked]] = np.take([*taught], best)
    return names.tolist()
