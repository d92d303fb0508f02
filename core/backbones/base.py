"""The contract between a backbone and everything else."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from torch import Tensor, nn

from core.settings import Recipe
from fsct.bundle import Search

Outputs = dict[str, Tensor]


class Backbone(nn.Module):
    """Pictures -> embeddings of `dim + side_dim` numbers.

    Mirroring a picture leaves the first `dim` alone and negates the other `side_dim`.
    """

    dim: int
    side_dim: int = 0
    image_size: int
    licence: ClassVar[str] = "Apache-2.0"
    recipe: ClassVar[Recipe] = Recipe()
    invents: ClassVar[bool] = False  # whether `invent` makes new classes out of real ones
    search: ClassVar[Search | None] = None
    # Weights that the package ships already. A checkpoint names them by hash and leaves them out.
    pretrained: nn.Module | None

    def initialise(self) -> None:
        """Fetch the weights that a new training run starts from."""

    def prepare(self, files: Iterable[Path], *, training: bool) -> Iterable[Tensor | None]:
        """Do once for each file all that training does not change: (variants, ...).

        Variant 0 is the picture as it is. None stands for a picture with nobody in it.
        """
        raise NotImplementedError

    def invent(self, classes: Tensor) -> Tensor:
        """Vary a training episode's prepared inputs, (ways, examples, ...)."""
        return classes

    def forward(self, inputs: Tensor) -> Tensor:
        """Prepared inputs (N, ...) -> embeddings (N, dim + side_dim)."""
        raise NotImplementedError

    def look(self, image: Tensor, roi: Tensor, *, careful: bool) -> Outputs:
        """The whole path, as exported: `embedding`, `presence`, `next_roi` and any extras."""
        raise NotImplementedError
