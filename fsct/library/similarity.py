"""Examples that do not fit their pose, and poses that could be taken for each other."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from fsct.library.prototypes import Prototypes
from fsct.model import Model

_MAX_SAMPLED = 12  # examples of a pose
_MAX_PAIRS = 1000  # of a sampled example and a row, so that among many poses fewer are sampled
_ALIKE = 0.15  # a pose that scores this share of another, on that one's examples, is too like it


def lookalike(
    model: Model, table: Prototypes, pose: str, vectors: Sequence[np.ndarray]
) -> str | None:
    """The other pose that scores best on `pose`'s own embeddings, if it comes close."""
    if not vectors or pose not in table.names or len(table.names) < 2:
        return None
    count = min(_MAX_SAMPLED, math.ceil(_MAX_PAIRS / len(table.rows)))
    sample = np.stack(vectors[:: -math.ceil(len(vectors) / count)])  # the newest among them
    means = np.mean([table.by_pose(row) for row in model.score(sample, table.rows)[0]], 0)
    place = table.names.index(pose)
    own, means[place] = means[place], -1
    best = means.argmax()
    return table.names[best] if means[best] >= _ALIKE * own else None


def strays(model: Model, vectors: Mapping[int, np.ndarray]) -> list[int]:
    """The keys of the embeddings that match no other, while those are fewer than half."""
    if len(vectors) < 3:
        return []
    lone = [*vectors]
    # One match clears an example, so the first two or three usually clear all the rest.
    for anchor, vector in vectors.items():
        if asked := [key for key in lone if key != anchor]:
            rows = model.prototype(vector[None])
            matches = model.score(np.stack([vectors[key] for key in asked]), rows)[1]
            cleared = np.compress(matches >= model.manifest.match_threshold, asked)
            lone = sorted({*lone} - {*cleared.tolist()})
    return lone if 2 * len(lone) < len(vectors) else []
