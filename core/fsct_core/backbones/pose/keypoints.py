"""Keypoints are the landmarks that the embedding uses: (..., 20, 4), a row for each of `JOINTS`.

A row is x, y and depth, centred on the hips and free of scale, then visibility. x and y keep the
picture's axes, because gravity tells poses apart.
"""

import torch
from torch import Tensor

from fsct.skeleton import METRES, PIXELS, VISIBILITY

# Left and right alternate. The head is the corners of the mouth and the ears.
JOINTS = [9, 10, 7, 8, 11, 12, 13, 14, 15, 16, 19, 20, 23, 24, 25, 26, 27, 28, 31, 32]
# The row of each left joint. The right one is in the next row.
MOUTH, EAR, SHOULDER, ELBOW, WRIST, HAND, HIP, KNEE, ANKLE, TOE = range(0, 20, 2)
_SWAP_SIDES = [i ^ 1 for i in range(len(JOINTS))]


def from_landmarks(landmarks: Tensor) -> Tensor:
    """Landmarks (N, 33, 6) -> keypoints. x and y come from the pixels, which are more exact."""
    joints = landmarks[:, JOINTS]
    centred = joints - joints[:, HIP : HIP + 2].mean(1, keepdim=True)
    pixels, metres = centred[..., PIXELS], centred[..., METRES]
    points = torch.cat([pixels / _size(pixels) * _size(metres[..., :2]), metres[..., 2:]], -1)
    return torch.cat([normalise(points), joints[..., VISIBILITY, None]], -1)


def normalise(points: Tensor) -> Tensor:
    """Points (..., 20, 3), centred on the hips and at a mean square distance of 1 from them."""
    centred = points - points[..., HIP : HIP + 2, :].mean(-2, keepdim=True)
    return centred / _size(centred)


def views(keypoints: Tensor) -> Tensor:
    """The four views that count as one pose, (4, ...): as it is, mirrored, from behind, and both.

    The last is also what the network reports when it mistakes front for back.
    """
    swapped = keypoints[..., _SWAP_SIDES, :]
    signs = keypoints.new_tensor([[1, 1, 1, 1], [-1, 1, 1, 1], [-1, 1, -1, 1], [1, 1, -1, 1]])
    return torch.stack([keypoints, swapped * signs[1], keypoints * signs[2], swapped * signs[3]])


def _size(points: Tensor) -> Tensor:
    """The root mean square distance from the origin."""
    return (points.square().sum(-1, keepdim=True).mean(-2, keepdim=True) + 1e-8).sqrt()
