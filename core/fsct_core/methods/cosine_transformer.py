"""The Few-Shot Cosine Transformer (Nguyen et al. 2023, doi:10.1109/ACCESS.2023.3298299).

In the shapes, Q counts queries and P prototypes. Numbers in brackets are the paper's equations.
"""

import torch
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import Scorer
from fsct_core.settings import Architecture

HEADS = 8
HEAD_DIM = 64
FEED_FORWARD_DIM = 512
OUTPUT_DIM = 64
_ADAPTER_RANK = 128


def cosine(a: Tensor, b: Tensor) -> Tensor:
    """(3), over the last axis: the dot product, divided by the product of the magnitudes."""
    a, b = a.float(), b.float()  # bfloat16 logits would tie
    return (a * b).sum(-1) / (a.norm(dim=-1) * b.norm(dim=-1)).clamp(min=1e-12)


def _projection(dim: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(dim),
        nn.Linear(dim, HEADS * HEAD_DIM, bias=False),
        nn.Unflatten(-1, (HEADS, HEAD_DIM)),
    )


class CosineAttention(nn.Module):
    """Each prototype attends to the one query, by their cosine and with no softmax.

    (6)  h = [(q · kᵀ) ⊘ (|q| ⊗ |k|)] · v = A · v, for each head
    (7)  H = concat(h) · θₒᵀ
    """

    def __init__(self, dim: int, *, separate: bool = False) -> None:
        super().__init__()
        self.project = _projection(dim)  # for q, and unless `separate` for k and v too
        self.key_value = nn.ModuleList([_projection(dim), _projection(dim)] if separate else [])
        self.join = nn.Linear(HEADS * HEAD_DIM, dim)  # θₒ

    def forward(self, queries: Tensor, prototypes: Tensor) -> Tensor:
        """(Q, dim) and (1 or Q, P, dim) -> H, (Q, P, dim)."""
        q, k, v = self.qkv(queries, prototypes)
        attention = self.attention_map(q, k)
        # (7) is linear, so θₒ can be applied to v first: once a query, not once a prototype.
        v = self._project_out(v)
        return attention @ v + self.join.bias  # (6)

    def qkv(self, queries: Tensor, prototypes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """q (1 or Q, P, heads, 64) from the prototypes; k (Q, 1, heads, 64), v (Q, heads, 64)."""
        if self.key_value:
            k, v = (project(queries) for project in self.key_value)
        else:
            k = v = self.project(queries)
        return self.project(prototypes), k[:, None], v

    def attention_map(self, q: Tensor, k: Tensor) -> Tensor:
        """A of (6), (Q, P, heads)."""
        return cosine(q, k)

    def _project_out(self, v: Tensor) -> Tensor:
        """Each head's v times that head's part of θₒ: (Q, heads, 64) -> (Q, heads, dim)."""
        by_head = v.transpose(0, 1) @ self.join.weight.T.unflatten(0, (HEADS, HEAD_DIM))
        return by_head.transpose(0, 1)


class Transformer(Scorer):
    """Attention and a feed-forward network, each with a skip. A subclass adds the last layer."""

    attention_class = CosineAttention

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        dim, self.depth = shape.dim, settings.depth
        self.attention = self.attention_class(dim, separate=settings.separate_qkv)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(dim),
            nn.Linear(dim, FEED_FORWARD_DIM),
            nn.GELU(),
            nn.Linear(FEED_FORWARD_DIM, dim),
        )
        self.output = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, OUTPUT_DIM))

    def encode(self, queries: Tensor, rows: Tensor) -> Tensor:
        """(Q, dim) and (P, dim) -> (Q, P, dim)."""
        h = rows[None]
        for _ in range(self.depth):  # every layer has the same weights, as in the authors' code
            h = h + self.attention(queries, h)
            h = h + self.feed_forward(h)
        return h

    def attention_weights(self, queries: Tensor, rows: Tensor) -> Tensor | None:
        """The first layer's, averaged over the heads."""
        q, k, _ = self.attention.qkv(queries, rows[None])
        return self.attention.attention_map(q, k).mean(-1)


class CosineTransformer(Transformer):
    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.direction = nn.Parameter(torch.randn(OUTPUT_DIM) / OUTPUT_DIM**0.5)  # θ_out
        # Without a scale, confidence among five classes could never pass 0.65.
        self.log_scale = nn.Parameter(torch.tensor(10.0).log())

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        h = self.output(self.encode(queries, rows))
        return self.log_scale.exp() * cosine(h, self.direction)  # (8)


class ResidualTransformer(CosineTransformer):
    """The plain cosine, plus two corrections that start at zero: a feature adapter, and FS-CT.

    Trained from scratch on a few classes, FS-CT alone is worse than the cosine of good features.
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

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        queries, rows = queries + self.adapt(queries), rows + self.adapt(rows)
        plain = self.log_scale.exp() * cosine(queries[:, None], rows)
        return plain + self.gate * super().forward(queries, rows)

    def attention_weights(self, queries: Tensor, rows: Tensor) -> Tensor | None:
        if self.gate == 0:  # the attention has no effect
            return None
        return super().attention_weights(queries + self.adapt(queries), rows + self.adapt(rows))
