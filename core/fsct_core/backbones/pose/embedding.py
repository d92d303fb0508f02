"""Figures -> embeddings, through the directions of their limbs."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.pose.figures import (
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
_OTHERS = [
    (WRIST, HAND),
    (ANKLE, TOE),
    (SHOULDER, EAR),
    (EAR, MOUTH),
    (SHOULDER, WRIST),
    (HIP, ANKLE),
    (WRIST, ANKLE),
]
_PAIRS = [
    *((a + side, b + side) for a, b in _LIMBS + _OTHERS for side in (0, 1)),
    *((joint, joint + 1) for joint in (EAR, SHOULDER, WRIST, HIP, KNEE, ANKLE)),
]
_SOFTNESS = 0.1  # a limb that points at the camera has no direction worth trusting


class PoseEmbedding(nn.Module):
    """Figures (N, 20, 4) -> (N, DIM + SIDE_DIM): a unit vector that is the same for all four views
    of a pose, then the part of the limbs' directions that mirroring negates."""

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

    def forward(self, figures: Tensor) -> Tensor:
        return self.finish(self.features(figures))

    def features(self, figures: Tensor) -> Tensor:
        """(N, WIDTH + SIDE_DIM): all but the last layer."""
        figures = views(figures)
        limbs = self.ends @ figures[..., :3]
        flat, solid = _direction(limbs[..., :2]), _direction(limbs)
        x = self.first(torch.cat([part.flatten(-2) for part in (flat, solid, figures)], -1))
        for block in self.blocks:
            x = x + block(x)
        side = (flat[0] - flat[1])[:, : 2 * len(_LIMBS) : 2].flatten(1) / 2
        return torch.cat([self.last[:2](x).mean(0), side], -1)

    def finish(self, features: Tensor) -> Tensor:
        hidden, side = features[:, : -self.SIDE_DIM], features[:, -self.SIDE_DIM :]
        return torch.cat([F.normalize(self.last[2](hidden), dim=-1), side], -1)


def _direction(limbs: Tensor) -> Tensor:
    return limbs / (limbs.square().sum(-1, keepdim=True) + _SOFTNESS**2).sqrt()
