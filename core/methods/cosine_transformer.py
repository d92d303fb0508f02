"""The Few-Shot Cosine Transformer (Nguyen et al. 2023, doi:10.1109/ACCESS.2023.3298299)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.methods.base import Scorer
from core.settings import Architecture

HEADS, HEAD_DIM, HIDDEN, OUTPUT_DIM = 8, 64, 512, 64


def cosine(a: Tensor, b: Tensor) -> Tensor:
    """Equation 3, over the last axis."""
    return (F.normalize(a, dim=-1) * F.normalize(b, dim=-1)).sum(-1)


class CosineAttention(nn.Module):
    """Each prototype attends to the one query. q, k and v share a projection."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.project = nn.Sequential(
            nn.LayerNorm(dim),
            nn.Linear(dim, HEADS * HEAD_DIM, bias=False),
            nn.Unflatten(-1, (HEADS, HEAD_DIM)),
        )
        self.join = nn.Linear(HEADS * HEAD_DIM, dim)

    def forward(self, queries: Tensor, prototypes: Tensor) -> Tensor:
        """(Q, dim) and (P, dim) -> (Q, P, dim)."""
        q = self.project(prototypes)[None]
        k = v = self.project(queries)[:, None]
        heads = cosine(q, k)[..., None] * v  # (6)
        return self.join(heads.flatten(-2))  # (7)


class CosineTransformer(Scorer):
    def __init__(self, dim: int, settings: Architecture) -> None:
        super().__init__(dim, settings)
        self.attention = CosineAttention(dim)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim), nn.Linear(dim, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, dim)
        )
        self.output = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, OUTPUT_DIM))
        self.direction = nn.Parameter(torch.randn(OUTPUT_DIM) / OUTPUT_DIM**0.5)
        # Without a scale, confidence among five classes could never pass 0.65.
        self.log_scale = nn.Parameter(torch.tensor(10.0).log())

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        h = rows + self.attention(queries, rows)
        h = h + self.feed_forward(h)
        return self.log_scale.exp() * cosine(self.output(h), self.direction)  # (8)
