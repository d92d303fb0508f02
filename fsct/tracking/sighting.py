"""What a network sees in one region, and how two sightings compare."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fsct.skeleton import MAIN_JOINTS, METRES, PIXELS, SWAPPED

_SAME_PLACE = 0.12  # of a region's side; two people's torsos are further apart
_SAME_JOINT = 0.05  # of a region's side
_MIRRORED_JOINTS = [SWAPPED[joint] for joint in MAIN_JOINTS]


@dataclass(frozen=True, eq=False)
class Sighting:
    """The outputs of the `frame` or `embed` graph, in the whole picture's pixels."""

    embedding: np.ndarray
    presence: float
    next_roi: np.ndarray
    body: np.ndarray  # empty from an image bundle
    doubt: float  # how badly the region that was given fits, as a share of its side
    scores: np.ndarray  # `frame` only, as is `match`
    match: float

    @property
    def side(self) -> float:
        """Of the region that fits the person, in pixels."""
        return float(self.next_roi[2])

    @property
    def scale(self) -> float:
        """Pixels to a metre of the body. Unlike `side`, it does not change with the pose."""
        joints = self.body[MAIN_JOINTS]
        pixels, metres = joints[:, PIXELS], joints[:, METRES][:, :2]
        return math.sqrt(pixels.var(0).sum() / (metres.var(0).sum() + 1e-6))

    def distance(self, other: "Sighting") -> float:
        """Between the two people's hips, as a share of this one's side."""
        return math.dist(self.next_roi[:2], other.next_roi[:2]) / self.side

    def joint_distances(self, other: "Sighting") -> np.ndarray:
        """From each main joint to the other's, as a share of this one's side.

        Left and right may be swapped, since the networks often mistake them from the side.
        """
        own = self.body[MAIN_JOINTS, PIXELS]
        theirs = other.body[[MAIN_JOINTS, _MIRRORED_JOINTS], PIXELS]
        gaps = np.linalg.norm(theirs - own, axis=2)
        return gaps[gaps.sum(1).argmin()] / self.side

    def contains(self, point: np.ndarray) -> bool:
        """Whether the point is in the box around the body."""
        points, margin = self.body[:, PIXELS], _SAME_JOINT * self.side
        return bool(((points.min(0) - margin <= point) & (point <= points.max(0) + margin)).all())

    def is_at(self, other: "Sighting") -> bool:
        """Whether both show one person, though perhaps not in the same way."""
        centres = [seen.body[MAIN_JOINTS, PIXELS].mean(0) for seen in (self, other)]
        apart = min(math.dist(*centres), math.dist(self.next_roi[:2], other.next_roi[:2]))
        return apart < _SAME_PLACE * max(self.side, other.side)

    def overlaps(self, other: "Sighting") -> bool:
        """Whether this is the other person again, or is mostly made of their limbs."""
        gaps = self.body[MAIN_JOINTS, None, PIXELS] - other.body[:, PIXELS]
        nearest = np.linalg.norm(gaps, axis=2).min(1)
        return self.is_at(other) or bool(np.median(nearest) < _SAME_JOINT * other.side)

    def moved(self, start: np.ndarray, end: np.ndarray) -> "Sighting":
        """Shifted and turned as the region `start` must be to become `end`."""
        angle = end[3] - start[3]
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, sin], [-sin, cos]], np.float32)
        body, roi = self.body.copy(), self.next_roi.copy()
        body[:, PIXELS] = (body[:, PIXELS] - start[:2]) @ turn + end[:2]
        roi[:2] = (roi[:2] - start[:2]) @ turn + end[:2]
        roi[3] += angle
        return replace(self, body=body, next_roi=roi)
