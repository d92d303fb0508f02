"""BaseTransformers (Maniparambil et al. 2022, arXiv:2210.02476), as the authors' code has it.

A prototype's cells attend to similar examples of the training ("base") classes.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import PrototypeRule
from fsct_core.settings import Architecture

BANKED, NEAREST_CLASSES, EXAMPLES = 200, 5, 30
DROPOUT = 0.5
_BUNDLED_NUMBERS = 2**24  # 32 MB as float16


def evenly(size: int, count: int) -> Tensor:
    """`count` places spread over a class of `size` examples: those that the bank holds."""
    return torch.arange(count) * size // count


class SupportTransformer(PrototypeRule):
    """The ablation: a prototype attends to its own shots."""

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.q, self.k, self.v, self.join = (
            nn.Linear(shape.channels, shape.channels, bias=bias)
            for bias in (False, False, False, True)
        )
        self.dropout, self.norm = nn.Dropout(DROPOUT), nn.LayerNorm(shape.channels)

    def examples(self, shots: Tensor, allowed: Tensor | None) -> Tensor:
        """What each class attends to: (ways, examples, dim)."""
        return shots

    def cells(self, embeddings: Tensor) -> Tensor:
        """(ways, n, dim) -> the cells of the standardised maps, (ways, n x cells, channels)."""
        standard = F.layer_norm(embeddings[..., : self.shape.dim], [self.shape.dim])
        return self.shape.maps(standard).flatten(1, 2)

    def attention(self, support: Tensor, others: Tensor) -> Tensor:
        """Equation 4: each support cell's softmax over all examples and their cells."""
        return (self.q(support) @ self.k(others).mT / self.shape.channels**0.5).softmax(-1)

    def forward(self, shots: Tensor, allowed: Tensor | None = None) -> Tensor:
        mean = shots.mean(1, keepdim=True)
        support, others = self.cells(mean), self.cells(self.examples(shots, allowed))
        borrowed = self.join(self.attention(support, others) @ self.v(others))
        adapted = self.norm(support + self.dropout(borrowed))  # (5)
        return torch.cat([adapted.mT.flatten(1)[:, None], mean[..., self.shape.dim :]], -1)


class BaseTransformer(SupportTransformer):
    bank: Tensor  # (base classes, examples, dim)
    centres: Tensor  # (base classes, dim)

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.register_buffer("bank", torch.zeros(2, 1, shape.dim))
        self.register_buffer("centres", torch.zeros(2, shape.dim))
        self.register_load_state_dict_pre_hook(_make_room)

    def remember(self, bank: Tensor) -> None:
        self.bank = bank[..., : self.shape.dim].contiguous()
        self.centres = self.bank.mean(1)

    def cap(self) -> None:
        self.before_export()

    def before_export(self) -> None:
        """Thin the bank to the size that a bundle carries."""
        classes, held, dim = self.bank.shape
        kept = max(_BUNDLED_NUMBERS // (classes * dim), EXAMPLES // NEAREST_CLASSES)
        self.bank = self.bank[:, evenly(held, min(kept, held))]

    def query(self, shots: Tensor, allowed: Tensor | None) -> Tensor:
        """Section 3.3: places (ways, k) in the flattened bank, from the nearest allowed classes.

        Training samples them. Otherwise they are the nearest, so that an answer repeats.
        """
        classes, held, _ = self.bank.shape
        mean = F.normalize(shots[..., : self.shape.dim].mean(1), dim=-1)
        nearness = mean @ F.normalize(self.centres, dim=-1).T
        if allowed is not None:
            nearness = nearness.masked_fill(~allowed, -torch.inf)
        chosen = nearness.topk(min(NEAREST_CLASSES, classes - 1)).indices
        places = (chosen[..., None] * held + torch.arange(held, device=mean.device)).flatten(1)
        if self.training:
            merit = torch.rand(places.shape, device=mean.device)
        else:
            candidates = self.bank.flatten(0, 1)[places]
            merit = (F.normalize(candidates, dim=-1) * mean[:, None]).sum(-1)
        return places.gather(1, merit.topk(min(EXAMPLES, places.shape[1])).indices)

    def examples(self, shots: Tensor, allowed: Tensor | None) -> Tensor:
        return self.bank.flatten(0, 1)[self.query(shots.detach(), allowed)]


def _make_room(rule: BaseTransformer, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """The bank's size comes from the data, so a stored one says what it is."""
    for name in ("bank", "centres"):
        size = (*state[prefix + name].shape[:-1], rule.shape.dim)
        setattr(rule, name, rule.bank.new_empty(size))
