"""Set where "unknown" begins, from validation classes that are asked about but not taught."""

import numpy as np
import torch

from fsct_core.evaluation.accuracy import TorchSubject, trials
from fsct_core.model import FewShotModel

THRESHOLD = 0.5
_WAYS, _SHOTS = 5, (1, 3, 5)


def calibrate(
    model: FewShotModel, subject: TorchSubject, count: int, seed: int
) -> dict[str, float]:
    """Scale `match` so that at `THRESHOLD` as many taught poses are accepted as others refused."""
    ways = min(_WAYS, len(subject.embeddings) - 1)
    strangers = min(_WAYS, len(subject.embeddings) - ways)
    runs = [
        trial
        for shots in _SHOTS
        for trial in trials(
            subject, count, ways=ways, shots=shots, seed=seed + shots, strangers=strangers
        )
    ]
    taught = np.concatenate([trial.fit[trial.truth < ways] for trial in runs])
    others = np.concatenate([trial.fit[trial.truth >= ways] for trial in runs])
    shares = np.linspace(0, 1, 1001)
    lower, upper = np.quantile(taught, shares), np.quantile(others, 1 - shares)
    crossing = np.argmin(np.abs(lower - upper))
    boundary = (lower[crossing] + upper[crossing]) / 2
    # The median taught picture gets a match of 0.95, whatever the scorer's scale.
    slope = 3 / max(np.median(taught) - boundary, taught.std() / 2, 1e-6)
    model.calibration.copy_(torch.tensor([slope, -slope * boundary]))
    return {
        "taught_accepted": round(100 * float((taught >= boundary).mean()), 1),
        "others_refused": round(100 * float((others < boundary).mean()), 1),
    }
