"""CrossTransformers (Doersch et al. 2020), as the FS-CT paper ran them for a baseline."""

import torch
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.base import PrototypeRule, Scorer
from fsct_core.methods.cosine_transformer import cosine
from fsct_core.settings import Architecture

CHANNELS = 128


class AllShots(PrototypeRule):
    """A class's one row is its shots end to end, so a row has no fixed width to export."""

    exportable = False

    def forward(self, shots: Tensor) -> Tensor:
        maps, sides = shots[..., : self.shape.dim], shots[..., self.shape.dim :]
        return torch.cat([maps.flatten(1), sides.mean(1)], 1)[:, None]


class CosineCross(Scorer):
    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.project = nn.Linear(shape.channels, CHANNELS, bias=False)  # a 1 x 1 convolution

    def attention_map(self, queries: Tensor, shots: Tensor) -> Tensor:
        """(Q, 1, 1, n) and (P, shots, n) -> (Q, P, shots)."""
        # The authors' code does not divide, so its weighted sum grows with the number of shots.
        return cosine(queries, shots) / shots.shape[1]

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        query_maps = self._project(queries[:, None])
        shots = self._project(rows.unflatten(1, (-1, self.shape.dim)))
        aligned = (self.attention_map(query_maps[:, None], shots)[..., None] * shots).sum(2)
        return -(query_maps - aligned).square().sum(-1) / self.shape.cells

    def _project(self, embeddings: Tensor) -> Tensor:
        return self.project(self.shape.maps(embeddings)).flatten(-2).float()


class SoftmaxCross(CosineCross):
    def attention_map(self, queries: Tensor, shots: Tensor) -> Tensor:
        return ((queries * shots).sum(-1) / CHANNELS**0.5).softmax(-1)
