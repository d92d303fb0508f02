"""Give each person of a picture a tag, with their number and label, where it covers no body."""

from dataclasses import dataclass

import numpy as np

from fsct.coaching import limbs
from fsct.coaching.segments import Box
from fsct.result import Result
from fsct.skeleton import Joint

_COACHED_COLOUR = "#5eead4"
_COLOURS = ("#f9a8d4", "#fdba74", "#93c5fd", "#bef264", "#c4b5fd", "#fde047", "#fca5a5", "#e2e8f0")
_LONGEST_LABEL = 20  # characters
_HEIGHT = 0.045  # of the picture's longer side
_CHARACTER_WIDTH = 0.38  # of a tag's height
# How far a body reaches beyond its landmarks, in torso lengths.
_ABOVE = 0.45
_BESIDE = 0.2
_SLACK = 2.0  # tag heights; a tag moves to a nearer place only to gain this much


@dataclass(frozen=True)
class Tag:
    """One person, as they are drawn. `box` is the tag's own, and may lie in the margin."""

    person: int | None
    text: str
    colour: str
    coached: bool
    body: list[list[float]]  # x, y and visibility
    box: Box


def margin_for(frame: np.ndarray) -> int:
    """The pixels that are kept free above the picture: one row of tags, for a crowded one."""
    return 2 * round(_HEIGHT * max(frame.shape[:2]) / 2)


class TagLayout:
    """One per stream. A tag stays where it is for as long as it can, so that it is easy to read."""

    def __init__(self) -> None:
        self._corners: dict[int | None, np.ndarray] = {}

    def update(self, frame: np.ndarray, people: list[Result], coached: int | None) -> list[Tag]:
        earlier, self._corners = self._corners, {}
        bodies = [(result, result.body) for result in people if result.body is not None]
        taken = [_outline(result, body) for result, body in bodies]
        height, tags = margin_for(frame), []
        for (result, body), outline in zip(bodies, list(taken), strict=True):
            text = f"{result.person} {_shortened(result.label or 'No pose I know')}"
            width = min(height * (0.6 + _CHARACTER_WIDTH * len(text)), frame.shape[1])
            size = np.array([width, height])
            above_head = np.array([body[Joint.NOSE, 0], outline[1] - height / 2])
            corner = _place(frame, size, above_head, np.array(taken), earlier.get(result.person))
            self._corners[result.person] = corner
            left, top = corner.tolist()
            taken.append(box := (left, top, left + width, top + height))
            is_coached = result.person == coached
            colour = _COLOURS[(result.person or 0) % len(_COLOURS)]
            points = body[:, :3].astype(float).round(2).tolist()
            colour = _COACHED_COLOUR if is_coached else colour
            tags.append(Tag(result.person, text, colour, is_coached, points, box))
        return tags


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"


def _outline(result: Result, body: np.ndarray) -> Box:
    """The box around all of a person that is in the picture."""
    assert result.box is not None
    (left, top, right, bottom), torso = result.box, float(limbs.lengths(body)[limbs.TORSO])
    beside = _BESIDE * torso
    return left - beside, max(top - _ABOVE * torso, 0), right + beside, bottom + beside


def _place(
    frame: np.ndarray,
    size: np.ndarray,
    ideal: np.ndarray,
    taken: np.ndarray,
    earlier: np.ndarray | None,
) -> np.ndarray:
    """The top left corner of the place that covers least of `taken`, and is nearest to `ideal`."""
    height = size[1]
    lowest, highest = np.array([0, -height]), np.subtract(frame.shape[1::-1], size)
    wanted = (ideal - size / 2).clip(lowest, highest)
    # The nearest free place is the wanted one, or else it touches something that is in the way.
    xs, ys = (np.r_[wanted[i], lowest[i], taken[:, i] - size[i], taken[:, i + 2]] for i in (0, 1))
    corners = np.stack(np.meshgrid(xs, ys), 2).reshape(-1, 2)
    corners = np.vstack([wanted if earlier is None else earlier, corners]).clip(lowest, highest)
    starts, ends = corners[:, None], corners[:, None] + size
    overlaps = np.minimum(ends, taken[:, 2:]) - np.maximum(starts, taken[:, :2])
    covered = overlaps.clip(0).prod(2).sum(1).round()
    distances = np.linalg.norm(corners - wanted, axis=1)
    distances[0] -= _SLACK * height
    return corners[np.lexsort([distances, covered])[0]]
