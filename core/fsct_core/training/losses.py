"""The loss functions."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct_core.methods.baselines import TEMPERATURE
from fsct_core.model import FewShotModel
from fsct_core.settings import Recipe

_METRIC_SCALE = 14.0  # 10 to 20 did equally well on held-out poses, and 6 a point worse


def episode_loss(
    model: FewShotModel, embeddings: Tensor, shots: int, names: Sequence[str], recipe: Recipe
) -> Tensor:
    """Embeddings (ways, shots + queries, width) of the named classes -> the method's loss."""
    if recipe.metric_loss:
        # The scorer's gradient cost the pose embedding 0.3 points on held-out classes.
        embeddings = embeddings.detach()
        if len(embeddings) > recipe.scored_ways:
            scored = _nearest_classes(embeddings[..., : model.shape.dim], recipe.scored_ways)
            embeddings, names = embeddings[scored], [names[way] for way in scored.tolist()]
    support, queries = embeddings[:, :shots], embeddings[:, shots:]
    logits = model.episode(support, queries.flatten(0, 1), names)
    labels = _labels(queries)
    return F.cross_entropy(logits, labels) + recipe.match_loss * _match_loss(logits, labels)


def metric_loss(vectors: Tensor) -> Tensor:
    """Vectors (ways, examples, dim): two of a class should be nearer than either is to others."""
    units, labels = F.normalize(vectors.flatten(0, 1), dim=-1), _labels(vectors)
    logits, same = _METRIC_SCALE * units @ units.T, labels[:, None] == labels
    others = logits.masked_fill(same, -torch.inf).logsumexp(1, keepdim=True)
    return F.softplus(others - logits)[same.clone().fill_diagonal_(False)].mean()


def distillation_loss(embeddings: Tensor, features: Tensor) -> Tensor:
    """Embeddings (N, dim) should have the cosines that the wider features (N, more) have."""
    student, teacher = F.normalize(embeddings, dim=-1), F.normalize(features.detach(), dim=-1)
    return (student @ student.T - teacher @ teacher.T).square().mean()


def info_nce(first: Tensor, second: Tensor) -> Tensor:
    """BaseTransformers' equations 7 and 8, on the pooled features (N, C) of two views."""
    views = torch.cat([first, second])
    with torch.autocast(views.device.type, enabled=False):  # the expansion cancels in bfloat16
        squares = views.square().sum(1)
        distances = (squares[:, None] + squares - 2 * views @ views.T) / views.shape[1]
    indices = torch.arange(len(views), device=views.device)
    similarity = (-distances / TEMPERATURE).masked_fill(indices[:, None] == indices, -torch.inf)
    return F.cross_entropy(similarity, indices.roll(len(first)))


def _match_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """A right pair should outscore the wrong pairs of other queries too, not only its own."""
    right = F.one_hot(labels, logits.shape[1]).bool()
    wrong = logits[~right].logsumexp(0) - torch.tensor(len(logits)).log()
    return F.softplus(wrong - logits[right]).mean()


def _nearest_classes(embeddings: Tensor, count: int) -> Tensor:
    """The classes nearest to the first: the scorer is costly, so it gets only the hard ones."""
    centres = F.normalize(embeddings.mean(1), dim=-1)
    return (centres @ centres[0]).topk(count).indices


def _labels(groups: Tensor) -> Tensor:
    """(ways, examples, ...) -> each example's way, flat."""
    return torch.arange(len(groups), device=groups.device).repeat_interleave(groups.shape[1])
