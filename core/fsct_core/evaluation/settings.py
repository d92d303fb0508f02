"""The settings of an evaluation. The command line reads their defaults, so this imports little."""

from dataclasses import dataclass

DEFAULT_WAYS = 5
QUERIES = 15  # of each class in an episode


@dataclass(frozen=True)
class EvaluationSettings:
    ways: int | None = None  # None is `DEFAULT_WAYS`, or all classes where there are fewer
    shots: int = 1
    episodes: int = 600
    seed: int = 0
    split: str | None = None  # None is the test split, or the new classes of an unsplit dataset
    images: int | None = None  # the most that are taken of a class
