"""What a model is made of, and how it is trained. docs/training.md lists every setting."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BeforeValidator, ConfigDict, Field, with_config

Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Shots = Annotated[
    tuple[Count, ...],
    Field(min_length=1),
    BeforeValidator(lambda v: v if isinstance(v, list | tuple) else str(v).strip("[]").split(",")),
]
Querying = Literal["visual", "wordnet", "text", "attributes", "oracle"]

_no_other_keys = with_config(ConfigDict(extra="forbid"))


@_no_other_keys
@dataclass(frozen=True)
class Architecture:
    """Names from the registries in `core.backbones` and `core.methods`, and their options."""

    backbone: str = "pose"
    method: str = "fsct"
    image_size: Annotated[int, Field(ge=16, le=1024)] | None = None  # None is the backbone's own
    flatten: bool = False  # an image backbone's map is flattened, as in the papers, or else pooled
    # The one episode shape that the paper's prototype weights serve; it follows the recipe.
    ways: int = 5
    shots: int = 5
    frozen: bool | None = None  # None freezes an image encoder that comes pretrained
    depth: Annotated[int, Field(ge=1, le=64)] = 1
    separate_qkv: bool = False


@_no_other_keys
@dataclass(frozen=True)
class Recipe:
    """The defaults are the FS-CT paper's, with a match loss added."""

    epochs: Annotated[int, Field(ge=0)] = 50
    episodes: Count = 200  # in an epoch, and in validation
    ways: Annotated[int, Field(ge=2)] = 5
    scored_ways: Annotated[int, Field(ge=2)] = 20  # the most that the scorer sees with metric_loss
    shots: Shots = (1, 5)  # each episode takes one of these
    queries: Count = 16
    batch: Annotated[int, Field(ge=2)] = 64  # pretraining takes batches in place of episodes
    augment: bool = False
    optimiser: Literal["adamw", "sgd"] = "adamw"
    learning_rate: Share = 1e-3
    encoder_rate: Share = 1.0  # the backbone's share of the learning rate
    weight_decay: Share = 1e-5
    anneal: bool = False  # warm up, then lower the rate to zero
    halve_every: Annotated[int, Field(ge=0)] = 0  # epochs; 0 is never
    match_loss: Share = 1.0  # makes a logit mean the same in every library
    metric_loss: bool = False  # train the embedding through a plain cosine, and the method on top
    contrast: Share = 0.0  # the weight of InfoNCE
    mixed_precision: bool = True  # where the hardware has it
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @property
    def varies(self) -> bool:
        """Whether episodes need the pictures themselves, so that features cannot be cached."""
        return self.augment or self.contrast > 0


@_no_other_keys
@dataclass(frozen=True)
class Sources:
    """What a run learns from."""

    images: Annotated[int, Field(ge=2)] | None = None  # the most that are taken of a class
    # What becomes of an unsplit folder; see `core.datasets`. "all" trains on a split one whole.
    split: Literal["holdout", "paper", "all"] = "holdout"
    weights: str | None = None  # a file that the backbone starts from
    querying: Querying = "visual"
    knowledge: str | None = None  # what that querying reads; see `core.querying`


@_no_other_keys
@dataclass(frozen=True)
class Plan:
    """A whole run. Its fields are the tables of a TOML file."""

    model: Architecture
    data: Sources
    training: Recipe
    pretraining: Recipe | None = None
