"""Keypoints -> embeddings, through the directions of their limbs."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.pose.keypoints import (
    ANKLE,
    EAR,
    ELBOW,
    HAND,
    HIP,
    JOINTS,
    KNEE,
    MOUTH,
    SHOULDER,
    TOE,
    WRIST,
    views,
)

_LIMBS = [(SHOULDER, ELBOW), (ELBOW, WRIST), (HIP, SHOULDER), (HIP, KNEE), (KNEE, ANKLE)]
_OTHER_SEGMENTS = [
    (WRIST, HAND),
    (ANKLE, TOE),
    (SHOULDER, EAR),
    (EAR, MOUTH),
    (SHOULDER, WRIST),
    (HIP, ANKLE),
    (WRIST, ANKLE),
]
_PAIRS = [
    *((a + side, b + side) for a, b in _LIMBS + _OTHER_SEGMENTS for side in (0, 1)),
    *((joint, joint + 1) for joint in (EAR, SHOULDER, WRIST, HIP, KNEE, ANKLE)),
]
# A limb that points at the camera looks short, and its direction is noise: this damps it.
_SOFTNESS = 0.1


class PoseEmbedding(nn.Module):
    """Keypoints (N, 20, 4) -> embeddings (N, DIM + SIDE_DIM).

    First comes a unit vector that is the same for all four views of a pose, then the part of the
    limbs' directions that mirroring negates.
    """

    DIM = 64
    SIDE_DIM = 2 * len(_LIMBS)
    WIDTH = 256
    ends: Tensor  # joints -> limbs

    def __init__(self, depth: int = 2) -> None:
        super().__init__()
        width, (starts, ends) = self.WIDTH, F.one_hot(torch.tensor(_PAIRS).T, len(JOINTS))
        self.register_buffer("ends", (ends - starts).float(), persistent=False)
        self.first = nn.Linear(5 * len(_PAIRS) + 4 * len(JOINTS), width)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            )
            for _ in range(depth)
        )
        self.last = nn.Sequential(nn.LayerNorm(width), nn.GELU(), nn.Linear(width, self.DIM))

    def forward(self, keypoints: Tensor) -> Tensor:
        return self.project(self.features(keypoints))

    def features(self, keypoints: Tensor) -> Tensor:
        """(N, WIDTH + SIDE_DIM): all but the last layer."""
        keypoints = views(keypoints)
        limbs = self.ends @ keypoints[..., :3]
        in_2d, in_3d = _direction(limbs[..., :2]), _direction(limbs)
        x = self.first(torch.cat([part.flatten(-2) for part in (in_2d, in_3d, keypoints)], -1))
        for block in self.blocks:
            x = x + block(x)
        side = (in_2d[0] - in_2d[1])[:, : 2 * len(_LIMBS) : 2].flatten(1) / 2
        return torch.cat([self.last[:2](x).mean(0), side], -1)

    def project(self, features: Tensor) -> Tensor:
        """The last layer."""
        hidden, side = features[:, : -self.SIDE_DIM], features[:, -self.SIDE_DIM :]
        return torch.cat([F.normalize(self.last[2](hidden), dim=-1), side], -1)


def _direction(limbs: Tensor) -> Tensor:
    return limbs / (limbs.square().sum(-1, keepdim=True) + _SOFTNESS**2).sqrt()
