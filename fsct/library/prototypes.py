"""The taught poses as the graphs take them, and the graphs' answers by pose."""

from collections.abc import Mapping

import numpy as np

from fsct.result import Result


class Prototypes:
    """An unchanging table: every pose's rows, one pose after another."""

    def __init__(self, rows: Mapping[str, np.ndarray], width: int) -> None:
        self.names = list(rows)
        self.labels = [name for name, own in rows.items() for _ in own]  # one for each row
        # The graphs need a row even when nothing is taught; its score is ignored.
        self.rows = np.concatenate([*rows.values()] or [np.ones((1, width), np.float32)])
        self._starts = np.cumsum([0, *map(len, rows.values())])[:-1]

    def by_pose(self, scores: np.ndarray) -> np.ndarray:
        """Probabilities of rows -> probabilities of poses. A pose takes its best row."""
        if not self.names:
            return np.empty(0)
        best = np.maximum.reduceat(scores, self._starts, dtype=np.float64)
        return best / best.sum()

    def result(
        self, scores: np.ndarray, match: float, threshold: float, body: np.ndarray | None
    ) -> Result:
        """The verdict on a person, from the probabilities of poses."""
        if not self.names:
            return Result("unknown", body=body)
        order = np.argsort(-scores, kind="stable").tolist()
        ranked = dict(zip((self.names[i] for i in order), scores[order].tolist(), strict=True))
        if match < threshold:
            return Result("unknown", None, ranked, match, body)
        return Result("ok", self.names[order[0]], ranked, match, body)
