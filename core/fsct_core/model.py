"""A backbone, a prototype rule and a scorer, joined."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from fsct_core import backbones, methods
from fsct_core.backbones import Backbone
from fsct_core.methods.sides import break_ties
from fsct_core.settings import Architecture


class FewShotModel(nn.Module):
    # The slope and offset from the best logit to that of `match`; see training/calibration.py.
    calibration: Tensor

    def __init__(self, architecture: Architecture, backbone: Backbone | None = None) -> None:
        super().__init__()
        self.architecture = architecture
        rule, scorer = methods.find(architecture.method)
        self.backbone = backbone or backbones.find(architecture.backbone)(architecture)
        self.shape = self.backbone.shape
        self.rule = rule(self.shape, architecture)
        self.scorer = scorer(self.shape, architecture)
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    def with_method(self, method: str) -> "FewShotModel":
        """An untrained method on this very backbone."""
        other = FewShotModel(replace(self.architecture, method=method), self.backbone)
        return other.to(self.backbone.device)

    def prototypes(self, support: Tensor, names: Sequence[str] | None = None) -> Tensor:
        """Embeddings (ways, shots, width) -> (ways, rows, width). A bundle knows no `names`."""
        return self.rule(support) if names is None else self.rule.forward_with_names(support, names)

    def logits(self, queries: Tensor, rows: Tensor) -> Tensor:
        """Embeddings (Q, width) and rows (P, width) -> the scorer's logits (Q, P)."""
        end = -self.shape.side_dim or None
        return self.scorer(queries[:, :end], rows[:, :end])

    def episode(
        self, support: Tensor, queries: Tensor, names: Sequence[str] | None = None
    ) -> Tensor:
        """Embeddings (ways, shots, width) and (Q, width) -> logits (Q, ways), by each best row."""
        rows = self.prototypes(support, names)
        return self.logits(queries, rows.flatten(0, 1)).unflatten(1, rows.shape[:2]).amax(2)

    def scores(self, logits: Tensor, queries: Tensor, rows: Tensor) -> Tensor:
        """Logits (Q, P) -> the rows' probabilities."""
        if self.shape.side_dim:
            logits = break_ties(logits, queries, rows, self.shape.side_dim)
        return logits.softmax(1)

    def decide(self, queries: Tensor, rows: Tensor) -> dict[str, Tensor]:
        """As exported: `scores` (Q, P), and `match` (Q,), how well the best row fits."""
        logits = self.logits(queries, rows)
        match = (logits.amax(1) * self.calibration[0] + self.calibration[1]).sigmoid()
        return {"scores": self.scores(logits, queries, rows), "match": match}


def default_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
