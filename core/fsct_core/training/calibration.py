"""Set where "unknown" begins, from validation classes that are queried but not taught."""

import numpy as np
import torch

from fsct_core.evaluation.accuracy import run_episodes
from fsct_core.evaluation.classifiers import TorchClassifier
from fsct_core.evaluation.settings import DEFAULT_WAYS

THRESHOLD = 0.5
_SHOTS = (1, 3, 5)
_MEDIAN_LOGIT = 3  # the median taught picture gets a match of 0.95, whatever the scorer's scale


def calibrate(classifier: TorchClassifier, episodes: int, seed: int) -> dict[str, float]:
    """Scale `match` so that at `THRESHOLD` as many taught poses are accepted as others refused."""
    class_count = len(classifier.embeddings)
    ways = min(DEFAULT_WAYS, class_count - 1)
    untaught_ways = min(DEFAULT_WAYS, class_count - ways)
    results = [
        result
        for shots in _SHOTS
        for result in run_episodes(
            classifier, episodes, ways=ways, shots=shots, seed=seed + shots, untaught=untaught_ways
        )
    ]
    taught = np.concatenate([result.confidence[result.labels < ways] for result in results])
    untaught = np.concatenate([result.confidence[result.labels >= ways] for result in results])
    boundary = _equal_error_boundary(taught, untaught)
    slope = _MEDIAN_LOGIT / max(np.median(taught) - boundary, taught.std() / 2, 1e-6)
    classifier.model.calibration.copy_(torch.tensor([slope, -slope * boundary]))
    return {
        "taught_accepted": round(100 * float((taught >= boundary).mean()), 1),
        "others_refused": round(100 * float((untaught < boundary).mean()), 1),
    }


def _equal_error_boundary(taught: np.ndarray, untaught: np.ndarray) -> float:
    error_rates = np.linspace(0, 1, 1001)
    lower, upper = np.quantile(taught, error_rates), np.quantile(untaught, 1 - error_rates)
    crossing = np.argmin(np.abs(lower - upper))
    return (lower[crossing] + upper[crossing]) / 2
