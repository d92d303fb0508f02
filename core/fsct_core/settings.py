"""Every training setting, with its default. docs/training.md describes them.

A backbone may replace a default (`default_method`, `default_recipe`), and a scorer the learning
rate. `training/config.py` lays presets, TOML files and flags over them.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, with_config


def _as_list(value: object) -> object:
    """One number, or the text "1,5" of a flag, stands for a list."""
    return value if isinstance(value, list | tuple) else str(value).strip("[]").split(",")


Count = Annotated[int, Field(ge=1)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Counts = Annotated[tuple[Count, ...], Field(min_length=1), BeforeValidator(_as_list)]

_no_other_keys = with_config(ConfigDict(extra="forbid"))


@_no_other_keys
@dataclass(frozen=True)
class Recipe:
    """The `[training]` table. The defaults are the FS-CT paper's, with a match loss added."""

    epochs: Annotated[int, Field(ge=0)] = 50
    episodes: Count = 200  # in an epoch, and in validation
    ways: Annotated[int, Field(ge=2)] = 5
    scored_ways: Annotated[int, Field(ge=2)] = 20  # the most that the scorer sees with metric_loss
    shots: Counts = (1, 5)  # each episode takes one of these
    queries: Count = 16
    batch: Annotated[int, Field(ge=2)] = 64  # pretraining takes batches in place of episodes
    augment: bool = False
    optimiser: Literal["adamw", "sgd"] = "adamw"
    learning_rate: NonNegative = 1e-3
    encoder_rate: NonNegative = 1.0  # the backbone learns at this times `learning_rate`
    weight_decay: NonNegative = 1e-5
    anneal: bool = False  # warm up, then lower the rate to zero
    halve_every: Annotated[int, Field(ge=0)] = 0  # epochs; 0 is never
    match_loss: NonNegative = 1.0  # the weight of a loss that makes logits compare across episodes
    metric_loss: bool = False  # train the embedding through a plain cosine, and the method on top
    contrast: NonNegative = 0.0  # the weight of InfoNCE
    mixed_precision: bool = True  # where the hardware has it
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @property
    def uses_augmentation(self) -> bool:
        """If so, each episode needs the pictures themselves, and features cannot be cached."""
        return self.augment or self.contrast > 0


# The defaults of the `[pretraining]` table, after BaseTransformers.
PRETRAINING_RECIPE = Recipe(
    shots=(1,), augment=True, optimiser="sgd", learning_rate=0.1, weight_decay=5e-4, anneal=True
)


@_no_other_keys
@dataclass(frozen=True)
class Architecture:
    """The `[model]` table: names from the `backbones` and `methods` registries, and options."""

    backbone: str = "pose"
    method: str = "fsct"
    image_size: Annotated[int, Field(ge=16, le=1024)] | None = None  # None is the backbone's own
    flatten: bool = False  # an image backbone's map is flattened, as in the papers, or else pooled
    # The episode size that the `slots` rule has weights for. Training copies it from its recipe.
    ways: int = Recipe.ways
    shots: int = max(Recipe.shots)
    frozen: bool | None = None  # None freezes an image encoder that comes pretrained
    depth: Annotated[int, Field(ge=1, le=64)] = 1
    separate_qkv: bool = False


@_no_other_keys
@dataclass(frozen=True)
class DataSettings:
    """The `[data]` table."""

    images: Annotated[int, Field(ge=2)] | None = None  # the most that are taken of a class
    # How an unsplit dataset is divided; see `data/splits.py`. "all" trains on every split.
    split: Literal["holdout", "paper", "all"] = "holdout"
    weights: str | None = None  # a file that the backbone starts from
    # How BaseTransformers finds similar training classes, and the file or model that it reads.
    querying: Literal["visual", "wordnet", "text", "attributes", "oracle"] = "visual"
    knowledge: str | None = None


@_no_other_keys
@dataclass(frozen=True)
class RunSettings:
    """All settings of a run. Its fields are the tables of a TOML file."""

    model: Architecture
    data: DataSettings
    training: Recipe
    pretraining: Recipe | None = None
