from types import SimpleNamespace

import numpy as np
import pytest

from fsct_core.data.episodes import Episode
from fsct_core.evaluation.accuracy import Accuracy, EpisodeResult
from fsct_core.evaluation.report import plots


def episode_result(classes, labels, predicted):
    return EpisodeResult(
        Episode(classes, [], []), np.array(labels), np.array(predicted), np.empty(0)
    )


def test_the_interval_and_the_confusions_of_a_small_case():
    classifier = SimpleNamespace(files="abc", embeddings=[[0] * 4] * 3, missed=[0] * 3)
    results = [
        episode_result([0, 1], [0, 0, 1, 1], [0, 1, 1, 1]),
        episode_result([2, 0], [0, 0, 1, 1], [1, 1, 0, 1]),
    ]
    assert Accuracy.of(classifier, results) == Accuracy(50, pytest.approx(1.96 * 25 / 2**0.5))
    shares = plots.confusion_rates(SimpleNamespace(classifier=classifier, results=results))
    assert shares.tolist() == [[0.5, 0.5, 0.5], [0, 1, 0], [1, 0, 0]]
