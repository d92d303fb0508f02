"""A backbone, a prototype rule and a scorer, joined."""

from collections.abc import Mapping
from typing import TypeVar

import torch
from torch import Tensor, nn

from core.backbones import BACKBONES
from core.methods import METHODS
from core.methods.sides import break_ties
from core.settings import Architecture
from fsct import FsctError

T = TypeVar("T")


class FewShotModel(nn.Module):
    # The slope and offset from the best logit to the logit of `match`; see `core.calibration`.
    calibration: Tensor

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = architecture
        rule, scorer = _find(METHODS, "method", architecture.method)
        self.backbone = _find(BACKBONES, "backbone", architecture.backbone)(architecture)
        self.rule = rule(self.backbone.dim, architecture)
        self.scorer = scorer(self.backbone.dim, architecture)
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    @property
    def width(self) -> int:
        return self.backbone.dim + self.backbone.side_dim

    def logits(self, queries: Tensor, rows: Tensor) -> Tensor:
        """Embeddings (Q, width) and rows (P, width) -> the scorer's logits (Q, P)."""
        return self.scorer(queries[:, : self.backbone.dim], rows[:, : self.backbone.dim])

    def episode(self, support: Tensor, queries: Tensor) -> Tensor:
        """Embeddings (ways, shots, width) and (Q, width) -> logits (Q, ways), by each best row."""
        rows = self.rule(support)
        return self.logits(queries, rows.flatten(0, 1)).unflatten(1, rows.shape[:2]).amax(2)

    def scores(self, logits: Tensor, queries: Tensor, rows: Tensor) -> Tensor:
        """Logits (Q, P) -> the rows' probabilities."""
        if self.backbone.side_dim:
            logits = break_ties(logits, queries, rows, self.backbone.dim)
        return logits.softmax(1)

    def decide(self, queries: Tensor, rows: Tensor) -> dict[str, Tensor]:
        """As exported: `scores` (Q, P), and `match` (Q,), how well the best row fits."""
        logits = self.logits(queries, rows)
        match = (logits.amax(1) * self.calibration[0] + self.calibration[1]).sigmoid()
        return {"scores": self.scores(logits, queries, rows), "match": match}


def default_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _find(registry: Mapping[str, T], kind: str, name: str) -> T:
    if name not in registry:
        raise FsctError(f"there is no {kind} {name!r}; choose from {', '.join(registry)}")
    return registry[name]
