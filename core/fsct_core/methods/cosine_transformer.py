"""The Few-Shot Cosine Transformer (Nguyen et al. 2023, doi:10.1109/ACCESS.2023.3298299)."""

import torch
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import Scorer
from fsct_core.settings import Architecture

HEADS, HEAD_DIM, HIDDEN, OUTPUT_DIM = 8, 64, 512, 64
_ADAPTER_RANK = 128


def cosine(a: Tensor, b: Tensor) -> Tensor:
    """Equation 3, over the last axis. In float32 always: bfloat16 logits would tie."""
    a, b = a.float(), b.float()
    return (a * b).sum(-1) / (a.norm(dim=-1) * b.norm(dim=-1)).clamp(min=1e-12)


def _projection(dim: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(dim),
        nn.Linear(dim, HEADS * HEAD_DIM, bias=False),
        nn.Unflatten(-1, (HEADS, HEAD_DIM)),
    )


class CosineAttention(nn.Module):
    """Each prototype attends to the one query."""

    def __init__(self, dim: int, *, separate: bool = False) -> None:
        super().__init__()
        self.project = _projection(dim)
        self.key_value = nn.ModuleList(_projection(dim) for _ in range(2 * separate))
        self.join = nn.Linear(HEADS * HEAD_DIM, dim)

    def weigh(self, q: Tensor, k: Tensor) -> Tensor:
        """(1 or Q, P, heads, 64) and (Q, 1, heads, 64) -> (Q, P, heads)."""
        return cosine(q, k)

    def attend(self, queries: Tensor, prototypes: Tensor) -> tuple[Tensor, Tensor]:
        """The weights (Q, P, heads), and the values (Q, heads, 64)."""
        if self.key_value:
            k, v = (project(queries) for project in self.key_value)
        else:
            k = v = self.project(queries)
        return self.weigh(self.project(prototypes), k[:, None]), v

    def forward(self, queries: Tensor, prototypes: Tensor) -> Tensor:
        """(Q, dim) and (1 or Q, P, dim) -> (Q, P, dim)."""
        weights, v = self.attend(queries, prototypes)
        # (6) and (7), with each head's value joined once for all the prototypes.
        joined = v.transpose(0, 1) @ self.join.weight.T.unflatten(0, (HEADS, HEAD_DIM))
        return weights @ joined.transpose(0, 1) + self.join.bias


class Transformer(Scorer):
    """All but the last step. Further depth reuses the same weights, as the authors' code does."""

    attention_kind = CosineAttention

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        dim, self.depth = shape.dim, settings.depth
        self.attention = self.attention_kind(dim, separate=settings.separate_qkv)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim), nn.Linear(dim, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, dim)
        )
        self.output = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, OUTPUT_DIM))

    def heatmap(self, queries: Tensor, rows: Tensor) -> Tensor | None:
        """The first layer's attention (Q, P), over all heads; None where it has no effect."""
        return self.attention.attend(queries, rows[None])[0].mean(-1)

    def encode(self, queries: Tensor, rows: Tensor) -> Tensor:
        """(Q, dim) and (P, dim) -> (Q, P, dim)."""
        h = rows[None]
        for _ in range(self.depth):
            h = h + self.attention(queries, h)
            h = h + self.feed_forward(h)
        return h


class CosineTransformer(Transformer):
    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.direction = nn.Parameter(torch.randn(OUTPUT_DIM) / OUTPUT_DIM**0.5)
        # Without a scale, confidence among five classes could never pass 0.65.
        self.log_scale = nn.Parameter(torch.tensor(10.0).log())

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        h = self.output(self.encode(queries, rows))
        return self.log_scale.exp() * cosine(h, self.direction)  # (8)


class ResidualTransformer(CosineTransformer):
    """The plain cosine, with two corrections that start from nothing: to the features, and FS-CT.

    Learned from nothing on a few classes, FS-CT falls short of good features' own cosine.
    """

    learning_rate = 2e-4  # 1e-3 overfits DINOv2's features within three epochs

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.gate = nn.Parameter(torch.zeros(()))
        self.adapt = nn.Sequential(
            nn.Linear(shape.dim, _ADAPTER_RANK, bias=False), nn.Linear(_ADAPTER_RANK, shape.dim)
        )
        for weight in self.adapt[1].parameters():
            nn.init.zeros_(weight)

    def heatmap(self, queries: Tensor, rows: Tensor) -> Tensor | None:
        adapted = (x + self.adapt(x) for x in (queries, rows))
        return super().heatmap(*adapted) if self.gate else None

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        queries, rows = queries + self.adapt(queries), rows + self.adapt(rows)
        plain = self.log_scale.exp() * cosine(queries[:, None], rows)
        return plain + self.gate * super().forward(queries, rows)
