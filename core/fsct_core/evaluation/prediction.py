"""A bundle's answers in one episode. It needs no torch, so exports are compared by it too."""

from collections.abc import Iterable

import numpy as np

import fsct
from fsct.library.prototypes import Prototypes

Answers = tuple[np.ndarray, np.ndarray]


def answer(model: fsct.Model, support: Iterable[np.ndarray], queries: np.ndarray) -> Answers:
    """Each class's shots (shots, width), and queries (Q, width) -> best places and matches (Q,)."""
    rows = {str(place): model.prototype(shots) for place, shots in enumerate(support)}
    table = Prototypes(rows, model.manifest.width)
    scores, match = model.score(queries, table.rows)
    return np.array([table.by_pose(row).argmax() for row in scores]), match
