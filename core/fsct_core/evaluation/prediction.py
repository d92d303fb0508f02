"""A bundle's predictions in one episode. This needs no torch, so exports are compared by it too."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

import fsct
from fsct.library.prototypes import Prototypes


class Predictions(NamedTuple):
    """One entry for each query."""

    labels: np.ndarray  # the index of the best class in the support set
    confidence: np.ndarray  # higher is surer; the scale is the classifier's own


def predict(model: fsct.Model, support: Iterable[np.ndarray], queries: np.ndarray) -> Predictions:
    """`support` has each class's shots (shots, width), and `queries` is (Q, width)."""
    rows = {str(label): model.prototype(shots) for label, shots in enumerate(support)}
    prototypes = Prototypes(rows, model.manifest.width)
    scores, match = model.score(queries, prototypes.rows)
    return Predictions(np.array([prototypes.by_pose(row).argmax() for row in scores]), match)
