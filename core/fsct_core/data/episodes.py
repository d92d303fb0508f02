"""Draw episodes: a few classes, and of each some pictures to learn from and some to classify.

Training draws from torch's generator, which the loop seeds for each epoch. Evaluation has a seed
of its own, so that every model gets the same episodes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from fsct_core.settings import Recipe


class Batch(NamedTuple):
    """The input of one training step."""

    inputs: Tensor  # (groups, examples, ...)
    classes: Tensor  # each group's class
    shots: int  # the first examples of a group are its support set, and the rest its queries


@dataclass(frozen=True)
class Episode:
    """`support[i]` and `queries[i]` are indices among the pictures of class `classes[i]`."""

    classes: list[int]
    support: list[np.ndarray]
    queries: list[np.ndarray]


def draw_training_episode(inputs: Sequence[Tensor], recipe: Recipe, repeat_classes: bool) -> Batch:
    """`inputs` has (pictures, variants, ...) for each class. Small data gives a smaller episode.

    `repeat_classes` is for augmentation that makes a new class of each draw of a real one.
    """
    if repeat_classes:
        classes = torch.randint(len(inputs), (recipe.ways,))
    else:
        classes = torch.randperm(len(inputs))[: recipe.ways]
    smallest = min(len(inputs[c]) for c in classes.tolist())
    shots = min(recipe.shots[int(torch.randint(len(recipe.shots), ()))], smallest - 1)
    count = min(shots + recipe.queries, smallest)
    return Batch(_draw_examples(inputs, classes, count), classes, shots)


def draw_pretraining_batch(inputs: Sequence[Tensor], size: int) -> Batch:
    """`size` single pictures, with every class equally likely."""
    classes = torch.randint(len(inputs), (size,))
    return Batch(_draw_examples(inputs, classes, 1), classes, shots=0)


def draw_evaluation_episodes(
    class_sizes: Sequence[int], count: int, *, ways: int, shots: int, queries: int, seed: int
) -> Iterator[Episode]:
    """A small class gives fewer queries. If it would have none, the episode gets fewer shots."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        classes = random.choice(len(class_sizes), ways, replace=False).tolist()
        taken = min(shots, *(class_sizes[c] - 1 for c in classes))
        orders = [random.permutation(class_sizes[c]) for c in classes]
        yield Episode(
            classes,
            support=[order[:taken] for order in orders],
            queries=[order[taken : taken + queries] for order in orders],
        )


def _draw_examples(inputs: Sequence[Tensor], classes: Tensor, count: int) -> Tensor:
    """`count` different pictures of each class, each as a random one of its variants."""
    groups = []
    for c in classes.tolist():
        pictures, variants = inputs[c].shape[:2]
        groups.append(
            inputs[c][torch.randperm(pictures)[:count], torch.randint(variants, (count,))]
        )
    return torch.stack(groups)
