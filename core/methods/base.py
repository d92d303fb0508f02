"""The contracts of a method's two halves."""

from torch import Tensor, nn

from core.settings import Architecture


class PrototypeRule(nn.Module):
    """Runs at teaching time. The embeddings' first `dim` numbers are what it may compare."""

    def __init__(self, dim: int, settings: Architecture) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, shots: Tensor) -> Tensor:
        """Embeddings (ways, shots, width) -> prototypes (ways, rows, width)."""
        raise NotImplementedError


class Scorer(nn.Module):
    """Runs on every frame. A logit depends on its own query and row alone."""

    def __init__(self, dim: int, settings: Architecture) -> None:
        super().__init__()

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        """Queries (Q, dim) and prototype rows (P, dim) -> logits (Q, P)."""
        raise NotImplementedError
