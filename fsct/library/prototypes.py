"""The taught poses as the graphs take them, and the graphs' scores by pose."""

import bisect
import copy
import itertools
from collections.abc import Mapping

import numpy as np

from fsct.result import Result

_revisions = itertools.count(1)


class Prototypes:
    """An unchanging table: every pose's rows, one pose after another.

    No two tables have the same `revision`, so a new number means that the poses have changed.
    """

    def __init__(self, rows: Mapping[str, np.ndarray], width: int) -> None:
        self.revision = next(_revisions)
        self.names = list(rows)
        self._rows = np.concatenate([*rows.values()] or [np.empty((0, width), np.float32)])
        self._bounds = np.cumsum([0, *map(len, rows.values())])  # pose i has rows [i] to [i + 1]

    @property
    def rows(self) -> np.ndarray:
        """The graphs need a row even when nothing is taught; its score is ignored."""
        return self._rows if self.names else np.ones((1, self._rows.shape[1]), np.float32)

    @property
    def labels(self) -> list[str]:
        """Each row's pose."""
        sizes = np.diff(self._bounds).tolist()
        return [name for name, size in zip(self.names, sizes, strict=True) for _ in range(size)]

    def with_pose(self, name: str, rows: np.ndarray | None) -> "Prototypes":
        """A copy of a table in order of name, in which this pose has these rows, or none."""
        first = bisect.bisect_left(self.names, name)
        after = bisect.bisect_right(self.names, name)
        own = [] if rows is None else [rows]
        sizes = np.diff(self._bounds)
        sizes = np.concatenate([sizes[:first], np.array([*map(len, own)], int), sizes[after:]])
        table = copy.copy(self)
        table.revision = next(_revisions)
        table.names = self.names[:first] + [name] * len(own) + self.names[after:]
        table._rows = np.concatenate(
            [self._rows[: self._bounds[first]], *own, self._rows[self._bounds[after] :]]
        )
        table._bounds = np.concatenate([[0], sizes.cumsum()])
        return table

    def by_pose(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities of rows -> probabilities of poses. A pose takes its best row."""
        if not self.names:
            return np.empty(0)
        best = np.maximum.reduceat(scores, self._bounds[:-1], dtype=np.float64)
        return best / best.sum()

    def result(
        self, scores: np.ndarray, match: float, threshold: float, body: np.ndarray | None
    ) -> Result:
        """Chooses the label: the likeliest pose, if `match` reaches the threshold."""
        if not self.names:
            return Result("unknown", body=body)
        order = np.argsort(-scores, kind="stable").tolist()
        ranked = dict(zip(map(self.names.__getitem__, order), scores[order].tolist(), strict=True))
        if match < threshold:
            return Result("unknown", None, ranked, match, body)
        return Result("ok", self.names[order[0]], ranked, match, body)
