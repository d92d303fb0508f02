"""Seeded episodes: which pictures teach, and which are asked about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Episode:
    """Places within each of `classes`: `support[i]` and `queries[i]` belong to `classes[i]`."""

    classes: list[int]
    support: list[np.ndarray]
    queries: list[np.ndarray]


def episodes(
    sizes: Sequence[int], count: int, *, ways: int, shots: int, queries: int, seed: int
) -> Iterator[Episode]:
    """A small class gives fewer queries, then its episode fewer shots. It keeps one query."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        classes = random.choice(len(sizes), ways, replace=False).tolist()
        taken = min(shots, *(sizes[c] - 1 for c in classes))
        orders = [np.split(random.permutation(sizes[c]), [taken]) for c in classes]
        yield Episode(
            classes, [taught for taught, _ in orders], [rest[:queries] for _, rest in orders]
        )
