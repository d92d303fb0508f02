"""Set where "unknown" begins, from validation classes that are asked about but not taught."""

from itertools import chain

import numpy as np
import torch

from core.evaluation import TorchSubject, trials
from core.model import FewShotModel

THRESHOLD = 0.5
_WAYS, _SHOTS = 5, (1, 3, 5)
_ACCEPTED = 0.95  # this level was nearly the same on easy and on hard held-out poses


def calibrate(
    model: FewShotModel, subject: TorchSubject, count: int, seed: int
) -> dict[str, float]:
    """Scale `match` so that at `THRESHOLD` as many taught poses are accepted as others refused.

    Where validation classes are far apart, that would let any near neighbour in. So it is never
    below what accepts `_ACCEPTED` of the pictures of poses with the most shots.
    """
    ways = min(_WAYS, len(subject.embeddings) - 1)
    strangers = min(_WAYS, len(subject.embeddings) - ways)
    fits = [
        [
            (trial.fit[trial.truth < ways], trial.fit[trial.truth >= ways])
            for trial in trials(
                subject, count, ways=ways, shots=shots, seed=seed + shots, strangers=strangers
            )
        ]
        for shots in _SHOTS
    ]
    taught, others = map(np.concatenate, zip(*chain(*fits), strict=True))
    floor = np.quantile(np.concatenate([own for own, _ in fits[-1]]), 1 - _ACCEPTED)
    shares = np.linspace(0, 1, 1001)
    lower, upper = np.quantile(taught, shares), np.quantile(others, 1 - shares)
    crossing = np.argmin(np.abs(lower - upper))
    boundary = max((lower[crossing] + upper[crossing]) / 2, floor)
    # The median taught picture gets a match of 0.95, whatever the scorer's scale.
    slope = 3 / max(np.median(taught) - boundary, taught.std() / 2, 1e-6)
    model.calibration.copy_(torch.tensor([slope, -slope * boundary]))
    return {
        "taught_accepted": round(100 * float((taught >= boundary).mean()), 1),
        "others_refused": round(100 * float((others < boundary).mean()), 1),
    }
