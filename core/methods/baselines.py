"""Plain baselines: the mean of the shots (Snell et al. 2017), and the nearest by cosine."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from core.methods.base import PrototypeRule, Scorer
from core.settings import Architecture


class Mean(PrototypeRule):
    def forward(self, shots: Tensor) -> Tensor:
        return shots.mean(1, keepdim=True)


class Cosine(Scorer):
    def __init__(self, dim: int, settings: Architecture) -> None:
        super().__init__(dim, settings)
        self.log_scale = nn.Parameter(torch.tensor(10.0).log())

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        return self.log_scale.exp() * F.normalize(queries, dim=-1) @ F.normalize(rows, dim=-1).T
