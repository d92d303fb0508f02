"""What the recogniser says about one picture."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fsct.skeleton import PIXELS

Status = Literal["ok", "unknown", "no_person"]


@dataclass(frozen=True, eq=False)
class Result:
    """
    status: "ok", "unknown" (a person, but no taught pose) or "no_person".
    label:  the pose where the status is "ok".
    scores: pose -> probability among the taught poses, the likeliest first.
    match:  0 to 1, how well the best pose fits; comparable between frames and libraries.
    body:   the landmarks with their visibility and depth; see `fsct.skeleton`.
    studied: in video, the body by the slower and better network, on the frames that it saw.
    """

    status: Status
    label: str | None = None
    scores: dict[str, float] = field(default_factory=dict)
    match: float = 0.0
    body: np.ndarray | None = field(default=None, repr=False)
    studied: np.ndarray | None = field(default=None, repr=False)

    @property
    def landmarks(self) -> np.ndarray | None:
        """33 x 2 pixel positions in the caller's picture."""
        return None if self.body is None else self.body[:, PIXELS]
