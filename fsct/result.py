"""What the recogniser says about one picture."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from fsct.skeleton import PIXELS, VISIBILITY

Status = Literal["ok", "unknown", "no_person"]


@dataclass(frozen=True, eq=False)
class Result:
    """
    status: "ok", "unknown" (a person, but no taught pose) or "no_person".
    label:  the pose where the status is "ok".
    scores: pose -> probability among the taught poses, the likeliest first.
    match:  0 to 1, how well the best pose fits; comparable between frames and libraries.
    body:   the landmarks with their visibility and depth; see `fsct.skeleton`.
    studied: in video, the body by the full network, on the frames that it checked.
    person: in video, an id that stays with the person.
    """

    status: Status
    label: str | None = None
    scores: dict[str, float] = field(default_factory=dict)
    match: float = 0.0
    body: np.ndarray | None = field(default=None, repr=False)
    studied: np.ndarray | None = field(default=None, repr=False)
    person: int | None = None

    @property
    def landmarks(self) -> np.ndarray | None:
        """33 x 2 pixel positions in the caller's picture."""
        return None if self.body is None else self.body[:, PIXELS]

    @property
    def box(self) -> tuple[float, float, float, float] | None:
        """Left, top, right and bottom of the landmarks that are inside the picture."""
        if self.body is None:
            return None
        inside = self.body[self.body[:, VISIBILITY] > 0, PIXELS]
        points = inside if len(inside) else self.body[:, PIXELS]
        (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
        return left, top, right, bottom
