"""FS-CT's prototype as published (Nguyen et al. 2023, equation 2)."""

import torch
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import PrototypeRule
from fsct_core.settings import Architecture


class SlotWeights(PrototypeRule):
    """One learned weight for each place in the episode; a plain mean at any other size."""

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.weights = nn.Parameter(torch.ones(settings.ways, settings.shots, 1))

    def forward(self, shots: Tensor) -> Tensor:
        if len(shots) != len(self.weights) or shots.shape[1] != self.weights.shape[1]:
            return shots.mean(1, keepdim=True)
        return (shots * self.weights.softmax(1)).sum(1, keepdim=True)  # (2)
