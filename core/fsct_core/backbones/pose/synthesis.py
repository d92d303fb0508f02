"""Made-up poses. A few dozen real classes overfit, so each episode bends them into new ones.

Every member of a class gets the same bend, which keeps the real variation between people. The
constants were chosen on `val` and eight held-out training classes; angles are in radians.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct_core.backbones.pose.figures import (
    ANKLE,
    ELBOW,
    HAND,
    HIP,
    KNEE,
    SHOULDER,
    TOE,
    WRIST,
    normalise,
    views,
)

_UNBENT = 0.05  # the share of classes that stay real
_ONE_PERSON = 0.3  # the share whose members are all one photo, as when users teach themselves
_LIMB, _WAIST, _ROLL = 0.25, 0.15, 0.3  # the chance that each joint, or the whole body, turns
_BOTH_SIDES = 0.4
_LEAST_BEND = 0.25  # anything smaller is the same pose
_WOBBLE = 0.05
_OTHER_CAMERA, _PITCH, _TILT = 0.4, 0.12, 0.08
_NOISE, _DEPTH_NOISE, _DEPTH_SCALE = 0.02, 0.1, 0.4

# Each pivot with the joints that hang from it: the left ones, then the right ones.
_CHAINS = [
    (pivot + side, [joint + side for joint in below])
    for side in (0, 1)
    for pivot, below in [
        (ELBOW, [WRIST, HAND]),
        (SHOULDER, [ELBOW, WRIST, HAND]),
        (KNEE, [ANKLE, TOE]),
        (HIP, [KNEE, ANKLE, TOE]),
    ]
]


def invent(classes: Tensor) -> Tensor:
    """Figures of real classes (ways, examples, 20, 4) -> figures of made-up ones."""
    classes = torch.where(_chance(_ONE_PERSON, len(classes), 1, 1, 1), classes[:, :1], classes)
    points, visibility = _align(classes).split([3, 1], -1)
    points = _bend(points.clone())
    points = _swing(points, [torch.randn(*points.shape[:2], 3) * _WOBBLE for _ in _CHAINS])
    return torch.cat([normalise(_film(points)), visibility], -1)


def _align(classes: Tensor) -> Tensor:
    """Turn each member to the view that is nearest to its class's first."""
    options = views(classes)
    gaps = ((options - classes[:, :1]) * torch.tensor([1, 1, 0.3, 0])).norm(dim=-1).sum(-1)
    return options.take_along_dim(gaps.argmin(0)[None, ..., None, None], 0)[0]


def _bend(points: Tensor) -> Tensor:
    ways = len(points)
    made_up = ~_chance(_UNBENT, ways, 1, 1)

    def turn(chance: float, most: float) -> Tensor:
        # Mostly within the picture's plane, where photographers put what matters.
        axes = F.normalize(torch.randn(ways, 1, 3) * torch.tensor([0.7, 0.7, 1]), dim=-1)
        angles = torch.empty(ways, 1, 1).uniform_(_LEAST_BEND, most)
        return axes * angles * _chance(chance, ways, 1, 1) * made_up

    left = [turn(_LIMB, 2.6) for _ in range(len(_CHAINS) // 2)]
    both = _chance(_BOTH_SIDES, ways, 1, 1)
    # Matching limbs turn alike in a profile, and as mirror images from the front.
    echo = torch.where(_chance(0.5, ways, 1, 1), torch.tensor([1.0, -1, -1]), 1)
    points = _swing(points, left + [torch.where(both, t * echo, turn(_LIMB, 2.6)) for t in left])
    points[:, :, :HIP] = points[:, :, :HIP] @ _rotation(turn(_WAIST, 1.5))
    return points @ _rotation(turn(_ROLL, math.pi))


def _swing(points: Tensor, turns: list[Tensor]) -> Tensor:
    for (pivot, below), turn in zip(_CHAINS, turns, strict=True):
        origin = points[:, :, pivot, None]
        points[:, :, below] = (points[:, :, below] - origin) @ _rotation(turn) + origin
    return points


def _film(points: Tensor) -> Tensor:
    """Each member from a camera of its own, with the landmark network's kind of error."""
    shape = (*points.shape[:2], 1)
    x, y, z = torch.eye(3)
    moved = _chance(_OTHER_CAMERA, *shape)
    yaw = (torch.rand(shape) - 0.5) * math.pi * moved  # the four views cover the other half
    pitch, tilt = torch.randn(shape) * _PITCH * moved, torch.randn(shape) * _TILT
    points = points @ (_rotation(yaw * y) @ _rotation(pitch * x) @ _rotation(tilt * z))
    noise = torch.randn_like(points) * torch.tensor([_NOISE, _NOISE, _DEPTH_NOISE])
    return points * (1 + z * torch.randn(*shape, 1) * _DEPTH_SCALE) + noise


def _rotation(vectors: Tensor) -> Tensor:
    """Rodrigues' formula: axis times angle (..., 3) -> matrices (..., 3, 3)."""
    angle, identity = vectors.norm(dim=-1)[..., None, None], torch.eye(3)
    axes = F.normalize(vectors, dim=-1)[..., None, :]
    cross = torch.linalg.cross(axes, identity.expand(*vectors.shape, 3))
    return identity + angle.sin() * cross + (1 - angle.cos()) * cross @ cross


def _chance(share: float, *shape: int) -> Tensor:
    return torch.rand(shape) < share
