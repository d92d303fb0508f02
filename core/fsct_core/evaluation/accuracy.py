"""Accuracy over episodes, for a torch model and for a bundle alike."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

import fsct
from fsct import parallel
from fsct_core.data import preprocessing
from fsct_core.data.episodes import Episode, episodes
from fsct_core.data.splits import Classes
from fsct_core.evaluation.prediction import Answers, answer
from fsct_core.model import FewShotModel
from fsct_core.progress import progress

QUERIES = 15


class Subject(Protocol):
    """A classifier with its embeddings of a dataset: one array (pictures, width) a class."""

    found: Classes  # the pictures that show somebody
    embeddings: list[np.ndarray]
    missed: list[int]  # how many of each class do not

    def answer(self, classes: list[int], support: np.ndarray, queries: np.ndarray) -> Answers:
        """For each query: the best class's place in `support`, and how well it fits."""
        ...


class TorchSubject:
    """Its measure of fit is the best logit, which calibration turns into `match`."""

    def __init__(
        self, model: FewShotModel, prepared: preprocessing.Prepared, allowed: Tensor | None = None
    ) -> None:
        self.model, self.allowed = model.eval(), allowed
        self.found, self.missed = prepared.found, prepared.missed
        self.embeddings = [
            preprocessing.embed(model.backbone, x).cpu().numpy() for x in prepared.inputs
        ]

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.model.backbone.device)

    def allowed_for(self, classes: list[int]) -> Tensor | None:
        return None if self.allowed is None else self.tensor(self.allowed[classes].numpy())

    @torch.no_grad()
    def answer(self, classes: list[int], support: np.ndarray, queries: np.ndarray) -> Answers:
        asked = self.tensor(queries)
        by_class = self.model.rule(self.tensor(support), self.allowed_for(classes))
        rows = by_class.flatten(0, 1)
        logits = self.model.logits(asked, rows).float()
        best = self.model.scores(logits, asked, rows).argmax(1) // by_class.shape[1]
        return best.cpu().numpy(), logits.amax(1).cpu().numpy()


class BundleSubject:
    """It embeds on every core, which is fastest with a model of one thread."""

    def __init__(self, model: fsct.Model, classes: Classes) -> None:
        self._model = model
        self.found: Classes = {}
        self.embeddings, self.missed = [], []
        vectors = parallel.ordered(
            lambda path: model.embed(path, picture=False).vector, chain(*classes.values())
        )
        for name, paths in progress(classes.items(), "Reading pictures"):
            own = zip(paths, islice(vectors, len(paths)), strict=True)
            seen = {path: vector for path, vector in own if vector is not None}
            preprocessing.require_people(name, len(seen), len(paths))
            self.found[name] = list(seen)
            self.embeddings.append(np.stack(list(seen.values())))
            self.missed.append(len(paths) - len(seen))

    def answer(self, classes: list[int], support: np.ndarray, queries: np.ndarray) -> Answers:
        return answer(self._model, support, queries)


@dataclass(frozen=True)
class Trial:
    """One episode's queries: their true places, the subject's answers, and how well those fit."""

    episode: Episode
    truth: np.ndarray
    answers: np.ndarray
    fit: np.ndarray


def gather(subject: Subject, episode: Episode) -> tuple[np.ndarray, np.ndarray]:
    """The episode's embeddings: support (ways, shots, width), and queries (Q, width)."""
    groups = [subject.embeddings[c] for c in episode.classes]
    support, queries = (
        [group[i] for group, i in zip(groups, places, strict=True)]
        for places in (episode.support, episode.queries)
    )
    return np.stack(support), np.concatenate(queries)


def trials(
    subject: Subject, count: int, *, ways: int, shots: int, seed: int, strangers: int = 0
) -> Iterator[Trial]:
    """`strangers` more classes are asked about but not taught; their places come last."""
    sizes = [len(group) for group in subject.embeddings]
    for episode in episodes(
        sizes, count, ways=ways + strangers, shots=shots, queries=QUERIES, seed=seed
    ):
        support, queries = gather(subject, episode)
        truth = np.repeat(np.arange(len(support)), [len(own) for own in episode.queries])
        answers = subject.answer(episode.classes[:ways], support[:ways], queries)
        yield Trial(episode, truth, *answers)


@dataclass(frozen=True)
class Accuracy:
    """In per cent, with the half-width of its 95 % interval."""

    mean: float
    interval: float

    def __str__(self) -> str:
        return f"{self.mean:.1f} ± {self.interval:.1f} %"

    @classmethod
    def of(cls, subject: Subject, runs: Iterable[Trial]) -> "Accuracy":
        """A picture in which nobody was found counts as a wrong answer."""
        sizes = np.array([len(group) for group in subject.embeddings])
        found = sizes / (sizes + subject.missed)
        shares = [
            100 * np.mean((run.answers == run.truth) * found[run.episode.classes][run.truth])
            for run in runs
        ]
        return cls(float(np.mean(shares)), float(1.96 * np.std(shares) / len(shares) ** 0.5))


def accuracy(subject: Subject, count: int, *, ways: int, shots: int, seed: int = 0) -> Accuracy:
    return Accuracy.of(subject, trials(subject, count, ways=ways, shots=shots, seed=seed))
