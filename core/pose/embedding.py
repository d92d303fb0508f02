"""Figures -> embeddings, through the directions of their limbs."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.pose.figures import (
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

    def __init__(self, width: int = 256, depth: int = 2) -> None:
        super().__init__()
        self.first = nn.Linear(5 * len(_PAIRS) + 4 * len(JOINTS), width)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width)
            )
            for _ in range(depth)
        )
        self.last = nn.Sequential(nn.LayerNorm(width), nn.GELU(), nn.Linear(width, self.DIM))

    def forward(self, figures: Tensor) -> Tensor:
        figures = views(figures)
        starts, ends = (figures[..., list(joints), :3] for joints in zip(*_PAIRS, strict=True))
        flat, solid = _direction((ends - starts)[..., :2]), _direction(ends - starts)
        x = self.first(torch.cat([part.flatten(-2) for part in (flat, solid, figures)], -1))
        for block in self.blocks:
            x = x + block(x)
        shape = F.normalize(self.last(x).mean(0), dim=-1)
        side = (flat[0] - flat[1])[:, : 2 * len(_LIMBS) : 2].flatten(1) / 2
        return torch.cat([shape, side], -1)


def _direction(limbs: Tensor) -> Tensor:
    return limbs / (limbs.square().sum(-1, keepdim=True) + _SOFTNESS**2).sqrt()
