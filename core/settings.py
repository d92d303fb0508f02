"""What a model is made of, and how it is trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Architecture:
    """Names from the registries in `core.backbones` and `core.methods`, and their options."""

    backbone: str = "pose"
    method: str = "fsct"
    image_size: int | None = None  # None is the backbone's own
    flatten: bool = False  # an image backbone's map is flattened, as in the paper, or else pooled
    # The one episode shape that the paper's prototype weights serve.
    ways: int = 5
    shots: int = 5


@dataclass(frozen=True)
class Recipe:
    """The defaults are the FS-CT paper's, with a match loss added."""

    epochs: int = 50
    episodes: int = 200  # in an epoch, and in validation
    ways: int = 5
    scored_ways: int = 20  # the most that the scorer sees; the metric loss sees all
    shots: tuple[int, ...] = (1, 5)  # each episode takes one of these
    queries: int = 16
    learning_rate: float = 1e-3
    weight_decay: float = 1e-5
    anneal: bool = False  # warm up, then lower the rate to zero
    match_loss: float = 1.0  # makes a logit mean the same in every library
    metric_loss: bool = False  # train the embedding through a plain cosine, and the method on top
    seed: int = 0
