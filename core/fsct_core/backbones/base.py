"""The contract between a backbone and everything else."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from fsct_core.settings import Architecture, Recipe

Outputs = dict[str, Tensor]  # a graph's outputs, by name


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
    default_method: ClassVar[str] = Architecture.method
    default_recipe: ClassVar[Recipe] = Recipe()
    finds_people: ClassVar[bool] = False  # or else it embeds the picture as a whole
    synthesises_classes: ClassVar[bool] = False  # whether `augment` makes new classes of real ones
    # Networks whose weights come with fsct. A checkpoint stores their digest in place of them.
    pretrained: nn.Module | None

    def __init__(self, settings: Architecture) -> None:
        super().__init__()

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def feature_dim(self) -> int:
        return self.shape.dim

    def load_pretrained(self, folder: Path | None) -> None:
        """Fill `pretrained`, from fsct's own copy or from the original files in `folder`."""

    def pretrained_digest(self) -> str | None:
        """Identifies the `pretrained` weights that a checkpoint must be used with."""
        return None

    def initialise(self, weights: Path | None) -> bool:
        """Load the weights that training starts from. False if it starts from random ones."""
        raise NotImplementedError

    def frozen_weights(self) -> Iterator[Tensor]:
        """The weights that `preprocess` depends on. They are part of the cache's key."""
        raise NotImplementedError

    def preprocess(self, files: Iterable[Path], *, for_augment: bool) -> Iterable[Tensor | None]:
        """Each file -> its inputs (variants, ...), by all the steps that training leaves fixed.

        Variant 0 is the picture as it is. None stands for a picture with nobody in it.
        `for_augment` asks for inputs that `augment` can take.
        """
        raise NotImplementedError

    def augment(self, inputs: Tensor) -> Tensor:
        """Inputs (ways, examples, ...) -> randomly changed ones."""
        raise NotImplementedError

    def forward(self, inputs: Tensor) -> Tensor:
        """Inputs (N, ...) -> embeddings (N, width)."""
        raise NotImplementedError

    def forward_with_features(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The embeddings, and the features (N, feature_dim) that a metric loss trains."""
        embeddings = self(inputs)
        return embeddings, embeddings[:, : self.shape.dim]

    def embed_region(self, image: Tensor, roi: Tensor, *, full: bool) -> Outputs:
        """The whole path, as exported: `embedding`, `presence`, `next_roi` and any extras.

        `full` asks for the slower and better network, where there are two.
        """
        raise NotImplementedError
