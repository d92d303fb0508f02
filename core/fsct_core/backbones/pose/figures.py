"""A *figure* is what the embedding needs of a body: (..., 20, 4), a row for each of `JOINTS`.

A row is x, y and depth, centred on the hips and free of scale, then visibility. x and y keep the
picture's axes, because gravity tells poses apart.
"""

import torch
from torch import Tensor

from fsct.skeleton import METRES, PIXELS, VISIBILITY

# Left and right alternate. The head is the corners of the mouth and the ears.
JOINTS = [9, 10, 7, 8, 11, 12, 13, 14, 15, 16, 19, 20, 23, 24, 25, 26, 27, 28, 31, 32]
MOUTH, EAR, SHOULDER, ELBOW, WRIST, HAND, HIP, KNEE, ANKLE, TOE = range(0, 20, 2)
SWAP = [i ^ 1 for i in range(len(JOINTS))]


def from_bodies(bodies: Tensor) -> Tensor:
    """Bodies (N, 33, 6) -> figures. Pixels are more exact than metres, which give depth alone."""
    bodies = bodies[:, JOINTS]
    centred = bodies - bodies[:, HIP : HIP + 2].mean(1, keepdim=True)
    flat, metres = centred[..., PIXELS], centred[..., METRES]
    points = torch.cat([flat / _size(flat) * _size(metres[..., :2]), metres[..., 2:]], -1)
    return torch.cat([normalise(points), bodies[..., VISIBILITY, None]], -1)


def normalise(points: Tensor) -> Tensor:
    """Points (..., 20, 3), centred on the hips and at a mean square distance of 1 from them."""
    centred = points - points[..., HIP : HIP + 2, :].mean(-2, keepdim=True)
    return centred / _size(centred)


def views(figures: Tensor) -> Tensor:
    """The four views that count as one pose, (4, ...): as it is, mirrored, from behind, and both.

    The last is also what the network reports when it mistakes front for back.
    """
    swapped = figures[..., SWAP, :]
    signs = figures.new_tensor([[1, 1, 1, 1], [-1, 1, 1, 1], [-1, 1, -1, 1], [1, 1, -1, 1]])
    return torch.stack([figures, swapped * signs[1], figures * signs[2], swapped * signs[3]])


def _size(points: Tensor) -> Tensor:
    return (points.square().sum(-1, keepdim=True).mean(-2, keepdim=True) + 1e-8).sqrt()
