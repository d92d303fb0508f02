"""Plain baselines: prototypical networks (Snell et al. 2017), and the nearest by cosine."""

import torch
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import PrototypeRule, Scorer
from fsct_core.methods.cosine_transformer import cosine
from fsct_core.settings import Architecture

TEMPERATURE = 0.1  # BaseTransformers', for a squared difference that is averaged, not summed


class Mean(PrototypeRule):
    def forward(self, shots: Tensor) -> Tensor:
        return shots.mean(1, keepdim=True)


class Distance(Scorer):
    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        return -(queries[:, None] - rows).square().mean(-1) / TEMPERATURE


class Cosine(Scorer):
    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.log_scale = nn.Parameter(torch.tensor(10.0).log())

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        return self.log_scale.exp() * cosine(queries[:, None], rows)
