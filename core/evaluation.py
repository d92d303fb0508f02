"""Accuracy over episodes, for a torch model and for a bundle alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
import torch

import fsct
from core import data
from core.checkpoint import Checkpoint
from core.episodes import episodes
from core.model import FewShotModel, default_device
from fsct.prototypes import Prototypes

QUERIES = 15
_BATCH = 256


class Subject(Protocol):
    """A classifier with its embeddings of a dataset: one array (pictures, width) a class."""

    embeddings: list[np.ndarray]
    missed: list[int]  # each class's pictures in which nobody was found

    def answer(
        self, support: list[np.ndarray], queries: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each query: the best class's place in `support`, and how well it fits."""
        ...


class TorchSubject:
    """Its measure of fit is the best logit, which calibration turns into `match`."""

    @torch.no_grad()
    def __init__(self, model: FewShotModel, prepared: data.Prepared) -> None:
        self._model, self._device = model.eval(), model.calibration.device
        self.missed = prepared.missed
        self.embeddings = [
            torch.cat([model.backbone(x.to(self._device)) for x in inputs[:, 0].split(_BATCH)])
            .cpu()
            .numpy()
            for inputs in prepared.inputs
        ]

    @torch.no_grad()
    def answer(
        self, support: list[np.ndarray], queries: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        asked, *taught = (torch.tensor(x, device=self._device) for x in (queries, *support))
        if len({len(shots) for shots in taught}) == 1:
            rows = list(self._model.rule(torch.stack(taught)))
        else:
            rows = [self._model.rule(shots[None])[0] for shots in taught]
        owners = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
        logits = self._model.logits(asked, torch.cat(rows))
        best = self._model.scores(logits, asked, torch.cat(rows)).argmax(1)
        return owners[best.cpu().numpy()], logits.amax(1).cpu().numpy()


class BundleSubject:
    def __init__(self, model: fsct.Model, classes: data.Classes) -> None:
        self._model, self.embeddings, self.missed = model, [], []
        for name, paths in data.progress(classes.items(), "Reading pictures"):
            found = [
                v for path in paths if (v := model.embed(path, picture=False).vector) is not None
            ]
            data.require_two(name, len(found), len(paths))
            self.embeddings.append(np.stack(found))
            self.missed.append(len(paths) - len(found))

    def answer(
        self, support: list[np.ndarray], queries: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        rows = {str(i): self._model.prototype(shots) for i, shots in enumerate(support)}
        table = Prototypes(rows, self._model.manifest.width)
        scores, match = self._model.score(queries, table.rows)
        return np.array([table.by_pose(row).argmax() for row in scores]), match


@dataclass(frozen=True)
class Trial:
    """One episode's queries: their true places, the subject's answers, and how well those fit."""

    classes: list[int]
    truth: np.ndarray
    answers: np.ndarray
    fit: np.ndarray


def trials(
    subject: Subject, count: int, *, ways: int, shots: int, seed: int, strangers: int = 0
) -> Iterator[Trial]:
    """`strangers` more classes are asked about but not taught; their places come last."""
    sizes = [len(group) for group in subject.embeddings]
    for episode in episodes(
        sizes, count, ways=ways + strangers, shots=shots, queries=QUERIES, seed=seed
    ):
        groups = [subject.embeddings[c] for c in episode.classes]
        support = [group[i] for group, i in zip(groups, episode.support, strict=True)][:ways]
        queries = [group[i] for group, i in zip(groups, episode.queries, strict=True)]
        truth = np.repeat(np.arange(len(queries)), [len(own) for own in queries])
        yield Trial(episode.classes, truth, *subject.answer(support, np.concatenate(queries)))


@dataclass(frozen=True)
class Accuracy:
    """In per cent, with the half-width of its 95 % interval."""

    mean: float
    interval: float

    def __str__(self) -> str:
        return f"{self.mean:.1f} ± {self.interval:.1f} %"


def accuracy(subject: Subject, count: int, *, ways: int, shots: int, seed: int = 0) -> Accuracy:
    """A picture in which nobody was found counts as a wrong answer."""
    sizes = np.array([len(group) for group in subject.embeddings])
    found = sizes / (sizes + subject.missed)
    shares = [
        100 * np.mean((trial.answers == trial.truth) * found[trial.classes][trial.truth])
        for trial in trials(subject, count, ways=ways, shots=shots, seed=seed)
    ]
    return Accuracy(float(np.mean(shares)), float(1.96 * np.std(shares) / len(shares) ** 0.5))


def evaluate(
    root: Path, model: fsct.Model | str, count: int, *, ways: int | None, shots: int, seed: int
) -> tuple[Accuracy, int]:
    """A loaded bundle or a checkpoint's path, on a dataset. Also returns the ways used."""
    classes = data.test_split(root)
    ways = ways or max(min(5, len(classes)), 2)
    if ways > len(classes):
        raise fsct.FsctError(f"{ways} ways need as many classes, and {root} has {len(classes)}")
    for name, paths in classes.items():
        if len(paths) <= shots:
            raise fsct.FsctError(
                f"class {name!r} has {len(paths)} pictures; {shots} shots need one more"
            )
    subject: Subject
    if isinstance(model, fsct.Model):
        subject = BundleSubject(model, classes)
    else:
        loaded = Checkpoint.load(model).model.to(default_device())
        subject = TorchSubject(loaded, data.prepare(loaded.backbone, classes, training=False))
    return accuracy(subject, count, ways=ways, shots=shots, seed=seed), ways
