"""FS-CT's weighted prototype (equation 2), with weights that come from the shots themselves."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import PrototypeRule
from fsct_core.settings import Architecture


class ContentWeights(PrototypeRule):
    """Takes any number of shots in any order. A shot that is unlike the others counts less."""

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.sharpness = nn.Parameter(torch.tensor(1.0))

    def forward(self, shots: Tensor) -> Tensor:
        units = F.normalize(shots[..., : self.shape.dim], dim=-1)
        centre = F.normalize(units.mean(1, keepdim=True), dim=-1)
        agreement = (units * centre).sum(-1, keepdim=True)
        weights = (self.sharpness.exp() * agreement).softmax(1)
        return (shots * weights).sum(1, keepdim=True)  # (2)
