"""Synthetic poses. A few dozen real classes overfit, so each episode bends them into new ones.

Every member of a class gets the same bend, which keeps the real variation between people. The
constants were chosen on `val` and eight held-out training classes; angles are in radians.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct_core.backbones.pose.keypoints import (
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

# For each class:
_P_UNCHANGED = 0.05
_P_ONE_PERSON = 0.3  # all members come from one photo, as when users teach themselves
_P_BEND_LIMB = 0.25  # at each joint
_P_BEND_WAIST = 0.15
_P_ROTATE_BODY = 0.3
_P_BOTH_SIDES = 0.4  # left and right limbs bend alike
_MIN_BEND = 0.25  # anything smaller is the same pose
_MAX_LIMB_BEND = 2.6
_MAX_WAIST_BEND = 1.5

# For each member:
_P_MOVE_CAMERA = 0.4
_JOINT_ANGLE_STD = 0.05
_PITCH_STD = 0.12
_TILT_STD = 0.08
_POSITION_STD = 0.02
_DEPTH_STD = 0.1
_DEPTH_SCALE_STD = 0.4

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


def synthesise(classes: Tensor) -> Tensor:
    """Keypoints of real classes (ways, examples, 20, 4) -> those of synthetic ones."""
    classes = torch.where(_bernoulli(_P_ONE_PERSON, len(classes), 1, 1, 1), classes[:, :1], classes)
    points, visibility = _align(classes).split([3, 1], -1)
    points = _bend(points.clone())
    points = _rotate_limbs(
        points, [torch.randn(*points.shape[:2], 3) * _JOINT_ANGLE_STD for _ in _CHAINS]
    )
    return torch.cat([normalise(_random_camera(points)), visibility], -1)


def _align(classes: Tensor) -> Tensor:
    """Turn each member to the view that is nearest to its class's first."""
    options = views(classes)
    gaps = ((options - classes[:, :1]) * torch.tensor([1, 1, 0.3, 0])).norm(dim=-1).sum(-1)
    return options.take_along_dim(gaps.argmin(0)[None, ..., None, None], 0)[0]


def _bend(points: Tensor) -> Tensor:
    ways = len(points)
    changed = ~_bernoulli(_P_UNCHANGED, ways, 1, 1)

    def turn(probability: float, max_angle: float) -> Tensor:
        # Mostly within the picture's plane, where photographers put what matters.
        axes = F.normalize(torch.randn(ways, 1, 3) * torch.tensor([0.7, 0.7, 1]), dim=-1)
        angles = torch.empty(ways, 1, 1).uniform_(_MIN_BEND, max_angle)
        return axes * angles * _bernoulli(probability, ways, 1, 1) * changed

    left = [turn(_P_BEND_LIMB, _MAX_LIMB_BEND) for _ in range(len(_CHAINS) // 2)]
    both = _bernoulli(_P_BOTH_SIDES, ways, 1, 1)
    # Matching limbs turn alike in a profile, and as mirror images from the front.
    symmetry = torch.where(_bernoulli(0.5, ways, 1, 1), torch.tensor([1.0, -1, -1]), 1)
    right = [torch.where(both, t * symmetry, turn(_P_BEND_LIMB, _MAX_LIMB_BEND)) for t in left]
    points = _rotate_limbs(points, left + right)
    points[:, :, :HIP] = points[:, :, :HIP] @ _rotation(turn(_P_BEND_WAIST, _MAX_WAIST_BEND))
    return points @ _rotation(turn(_P_ROTATE_BODY, math.pi))


def _rotate_limbs(points: Tensor, turns: list[Tensor]) -> Tensor:
    for (pivot, below), turn in zip(_CHAINS, turns, strict=True):
        origin = points[:, :, pivot, None]
        points[:, :, below] = (points[:, :, below] - origin) @ _rotation(turn) + origin
    return points


def _random_camera(points: Tensor) -> Tensor:
    """Each member from a camera of its own, with the landmark network's kind of error."""
    shape = (*points.shape[:2], 1)
    x, y, z = torch.eye(3)
    moved = _bernoulli(_P_MOVE_CAMERA, *shape)
    yaw = (torch.rand(shape) - 0.5) * math.pi * moved  # the four views cover the other half
    pitch, tilt = torch.randn(shape) * _PITCH_STD * moved, torch.randn(shape) * _TILT_STD
    points = points @ (_rotation(yaw * y) @ _rotation(pitch * x) @ _rotation(tilt * z))
    noise = torch.randn_like(points) * torch.tensor([_POSITION_STD, _POSITION_STD, _DEPTH_STD])
    return points * (1 + z * torch.randn(*shape, 1) * _DEPTH_SCALE_STD) + noise


def _rotation(vectors: Tensor) -> Tensor:
    """Rodrigues' formula: axis times angle (..., 3) -> matrices (..., 3, 3)."""
    angle, identity = vectors.norm(dim=-1)[..., None, None], torch.eye(3)
    axes = F.normalize(vectors, dim=-1)[..., None, :]
    cross = torch.linalg.cross(axes, identity.expand(*vectors.shape, 3))
    return identity + angle.sin() * cross + (1 - angle.cos()) * cross @ cross


def _bernoulli(probability: float, *shape: int) -> Tensor:
    return torch.rand(shape) < probability
