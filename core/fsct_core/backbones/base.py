"""The contract between a backbone and everything else."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from fsct.bundle.manifest import Search
from fsct_core.settings import Architecture, Recipe

Outputs = dict[str, Tensor]


class Shape(NamedTuple):
    """An embedding: `dim` numbers that mirroring leaves alone, then `side_dim` that it negates.

    The first part is a feature map of `cells` cells, flattened channel by channel.
    """

    dim: int
    cells: int = 1
    side_dim: int = 0

    @property
    def width(self) -> int:
        return self.dim + self.side_dim

    @property
    def channels(self) -> int:
        return self.dim // self.cells

    def maps(self, embeddings: Tensor) -> Tensor:
        """(..., dim or width) -> (..., cells, channels)."""
        return embeddings[..., : self.dim].unflatten(-1, (self.channels, self.cells)).mT


class Backbone(nn.Module):
    """Pictures -> embeddings."""

    shape: Shape
    image_size: int
    licence = "Apache-2.0"
    frozen = False
    method: ClassVar[str] = "fsct"  # the default
    recipe: ClassVar[Recipe] = Recipe()
    invents: ClassVar[bool] = False  # whether `vary` makes new classes out of real ones
    search: ClassVar[Search | None] = None
    # Weights that the package ships already. A checkpoint names them by hash and leaves them out.
    pretrained: nn.Module | None

    def __init__(self, settings: Architecture) -> None:
        super().__init__()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def feature_dim(self) -> int:
        return self.shape.dim

    def initialise(self, weights: Path | None) -> bool:
        """Load what a new run starts from: this file, or the backbone's own. False if nothing."""
        raise NotImplementedError

    def fixed_weights(self) -> Iterator[Tensor]:
        """The weights that `prepare` depends on."""
        raise NotImplementedError

    def prepare(self, files: Iterable[Path], *, varied: bool) -> Iterable[Tensor | None]:
        """Do once for each file all that training does not change: (variants, ...).

        Variant 0 is the picture as it is. None stands for a picture with nobody in it.
        `varied` asks for inputs that `vary` can take.
        """
        raise NotImplementedError

    def vary(self, classes: Tensor) -> Tensor:
        """Augment prepared inputs, (ways, examples, ...)."""
        raise NotImplementedError

    def forward(self, inputs: Tensor) -> Tensor:
        """Prepared inputs (N, ...) -> embeddings (N, width)."""
        raise NotImplementedError

    def with_features(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings, and the features (N, feature_dim) that a metric loss trains."""
        embeddings = self(inputs)
        return embeddings, embeddings[:, : self.shape.dim]

    def look(self, image: Tensor, roi: Tensor, *, careful: bool) -> Outputs:
        """The whole path, as exported: `embedding`, `presence`, `next_roi` and any extras."""
        raise NotImplementedError
