"""The contracts of a method's two parts: a prototype rule, and a scorer."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.data.splits import Splits
from fsct_core.settings import Architecture, DataSettings

RelatedClasses = dict[str, list[int]]  # a class's name -> indices among the training classes


class AttendedExample(NamedTuple):
    """A training picture that went into a prototype."""

    training_class: int
    picture: int  # its index within that class
    weights: Tensor  # the attention on each of its cells


class MethodPart(nn.Module):
    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__()
        self.shape = shape


class PrototypeRule(MethodPart):
    """Runs at teaching time. It compares embeddings by their first `shape.dim` numbers.

    Most rules need only `forward`. The hooks are for those that draw on the training classes.
    """

    exportable: ClassVar[bool] = True
    uses_training_classes: ClassVar[bool] = False

    def forward(self, shots: Tensor) -> Tensor:
        """Embeddings (ways, shots, width) -> prototypes (ways, rows, width)."""
        raise NotImplementedError

    def forward_with_names(self, shots: Tensor, names: Sequence[str]) -> Tensor:
        """`forward` in training and evaluation, where each class's name is known."""
        return self(shots)

    def before_training(self, splits: Splits, settings: DataSettings, cache: Path | None) -> None:
        """Called once, with the whole dataset."""

    def after_encoder_update(
        self, inputs: Sequence[Tensor], embed: Callable[[Tensor], Tensor]
    ) -> None:
        """Called before the first epoch, and after each if the encoder was not pretrained.

        `inputs` has each training class's pictures, and `embed` takes any selection of them.
        """

    def related_classes(self) -> RelatedClasses:
        """For the checkpoint's provenance, as `related`."""
        return {}

    def before_evaluation(self, provenance: dict[str, Any], names: Collection[str]) -> None:
        """Called once, with the checkpoint's provenance and the classes to be evaluated."""

    def before_export(self) -> None:
        """Drop whatever a bundle should not carry."""

    def attended_examples(
        self, shots: Tensor, names: Sequence[str], class_sizes: Sequence[int]
    ) -> list[list[AttendedExample]]:
        """For the report, if `uses_training_classes`: what went into each class's prototype."""
        return [[] for _ in names]


class Scorer(MethodPart):
    """Runs on every frame. A logit never depends on another query."""

    learning_rate: ClassVar[float | None] = None  # a default that replaces the backbone's

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        """Queries (Q, dim) and prototype rows (P, dim) -> logits (Q, P)."""
        raise NotImplementedError

    def attention_weights(self, queries: Tensor, rows: Tensor) -> Tensor | None:
        """For the report: the attention (Q, P) between them, if the scorer has any."""
        return None
