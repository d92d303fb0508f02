"""The contracts of a method's two halves."""

from typing import ClassVar

from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.settings import Architecture


class Part(nn.Module):
    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__()
        self.shape = shape


class PrototypeRule(Part):
    """Runs at teaching time. It compares embeddings by their first `shape.dim` numbers."""

    exportable: ClassVar[bool] = True

    def forward(self, shots: Tensor, allowed: Tensor | None = None) -> Tensor:
        """Embeddings (ways, shots, width) -> prototypes (ways, rows, width).

        `allowed` (ways, base classes) is for rules that draw on the training classes.
        """
        raise NotImplementedError

    def before_export(self) -> None:
        """Drop whatever a bundle should not carry."""


class Scorer(Part):
    """Runs on every frame. A logit never depends on another query."""

    learning_rate: ClassVar[float | None] = None  # where the backbone's default does not suit

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        """Queries (Q, dim) and prototype rows (P, dim) -> logits (Q, P)."""
        raise NotImplementedError
