"""Run a classifier on episodes, and compute its accuracy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from fsct_core.data.episodes import Episode, draw_evaluation_episodes
from fsct_core.evaluation.classifiers import Classifier
from fsct_core.evaluation.settings import QUERIES


@dataclass(frozen=True)
class EpisodeResult:
    """The arrays have an entry for each query. A label is an index into `episode.classes`."""

    episode: Episode
    labels: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray


@dataclass(frozen=True)
class Accuracy:
    """In per cent, with the half-width of its 95 % interval."""

    mean: float
    interval: float

    def __str__(self) -> str:
        return f"{self.mean:.1f} ± {self.interval:.1f} %"

    @classmethod
    def of(cls, classifier: Classifier, results: Iterable[EpisodeResult]) -> "Accuracy":
        """A picture in which nobody was found counts as an error."""
        sizes = np.array([len(group) for group in classifier.embeddings])
        found_rate = sizes / (sizes + classifier.missed)
        per_episode = [
            100 * np.mean((r.predicted == r.labels) * found_rate[r.episode.classes][r.labels])
            for r in results
        ]
        interval = 1.96 * np.std(per_episode) / len(per_episode) ** 0.5
        return cls(float(np.mean(per_episode)), float(interval))


def gather(classifier: Classifier, episode: Episode) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The episode's class names, support (ways, shots, width) and queries (Q, width)."""
    names = list(classifier.files)
    groups = [classifier.embeddings[c] for c in episode.classes]
    support = [group[i] for group, i in zip(groups, episode.support, strict=True)]
    queries = [group[i] for group, i in zip(groups, episode.queries, strict=True)]
    return [names[c] for c in episode.classes], np.stack(support), np.concatenate(queries)


def run_episodes(
    classifier: Classifier, count: int, *, ways: int, shots: int, seed: int, untaught: int = 0
) -> Iterator[EpisodeResult]:
    """`untaught` more classes give queries but no support. Their labels come after the others'."""
    sizes = [len(group) for group in classifier.embeddings]
    for episode in draw_evaluation_episodes(
        sizes, count, ways=ways + untaught, shots=shots, queries=QUERIES, seed=seed
    ):
        names, support, queries = gather(classifier, episode)
        labels = np.repeat(np.arange(len(names)), [len(indices) for indices in episode.queries])
        predictions = classifier.predict(names[:ways], support[:ways], queries)
        yield EpisodeResult(episode, labels, predictions.labels, predictions.confidence)


def measure_accuracy(
    classifier: Classifier, episodes: int, *, ways: int, shots: int, seed: int
) -> Accuracy:
    results = run_episodes(classifier, episodes, ways=ways, shots=shots, seed=seed)
    return Accuracy.of(classifier, results)
