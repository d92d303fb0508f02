"""What a model is trained on."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct_core.methods.baselines import TEMPERATURE
from fsct_core.model import FewShotModel
from fsct_core.settings import Recipe

_METRIC_SCALE = 14.0  # 10 to 20 did equally well on held-out poses, and 6 a point worse


def episode_loss(
    model: FewShotModel, embeddings: Tensor, shots: int, allowed: Tensor, recipe: Recipe
) -> Tensor:
    """Embeddings (ways, shots + queries, width) -> the method's loss."""
    if recipe.metric_loss:
        # The scorer's gradient cost the pose embedding 0.3 points on held-out classes.
        embeddings = embeddings.detach()
        if len(embeddings) > recipe.scored_ways:
            scored = _neighbourhood(embeddings[..., : model.shape.dim], recipe.scored_ways)
            embeddings, allowed = embeddings[scored], allowed[scored]
    support, queries = embeddings[:, :shots], embeddings[:, shots:]
    logits = model.episode(support, queries.flatten(0, 1), allowed)
    truth = _labels(queries)
    return F.cross_entropy(logits, truth) + recipe.match_loss * _match_loss(logits, truth)


def likeness_loss(shapes: Tensor, features: Tensor) -> Tensor:
    """Short vectors (N, dim) should have the cosines that the features (N, more) have."""
    short, long = F.normalize(shapes, dim=-1), F.normalize(features.detach(), dim=-1)
    return (short @ short.T - long @ long.T).square().mean()


def info_nce(first: Tensor, second: Tensor) -> Tensor:
    """BaseTransformers' equations 7 and 8, on the pooled features (N, C) of two views."""
    views = torch.cat([first, second])
    with torch.autocast(views.device.type, enabled=False):  # the expansion cancels in bfloat16
        squares = views.square().sum(1)
        distances = (squares[:, None] + squares - 2 * views @ views.T) / views.shape[1]
    places = torch.arange(len(views), device=views.device)
    similarity = (-distances / TEMPERATURE).masked_fill(places[:, None] == places, -torch.inf)
    return F.cross_entropy(similarity, places.roll(len(first)))


def _labels(groups: Tensor) -> Tensor:
    return torch.arange(len(groups), device=groups.device).repeat_interleave(groups.shape[1])


def _neighbourhood(shapes: Tensor, count: int) -> Tensor:
    """The classes nearest to the first: the scorer is costly, so it gets the hard ones."""
    centres = F.normalize(shapes.mean(1), dim=-1)
    return (centres @ centres[0]).topk(count).indices


def _match_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """A right pair should outscore the wrong pairs of other queries too, not only its own."""
    right = F.one_hot(truth, logits.shape[1]).bool()
    wrong = logits[~right].logsumexp(0) - torch.tensor(len(logits)).log()
    return F.softplus(wrong - logits[right]).mean()


def metric_loss(shapes: Tensor) -> Tensor:
    """Every two examples of a class should be nearer than either is to any other class."""
    units, labels = F.normalize(shapes.flatten(0, 1), dim=-1), _labels(shapes)
    logits, same = _METRIC_SCALE * units @ units.T, labels[:, None] == labels
    others = logits.masked_fill(same, -torch.inf).logsumexp(1, keepdim=True)
    return F.softplus(others - logits)[same.clone().fill_diagonal_(False)].mean()
