"""The report's pictures of attention, after the two papers' own."""

import numpy as np
import torch
from matplotlib.figure import Figure

from fsct_core.data import preprocessing
from fsct_core.data.episodes import Episode
from fsct_core.data.splits import Classes
from fsct_core.evaluation.accuracy import TorchSubject, gather
from fsct_core.evaluation.report.figures import figure, short, show
from fsct_core.methods.base_transformers.rule import BaseTransformer, evenly
from fsct_core.methods.cosine_transformer import Transformer

_SHOWN_CLASSES, _SHOWN_EXAMPLES = 5, 3


@torch.no_grad()
def heatmap(subject: TorchSubject, episode: Episode) -> Figure | None:
    """FS-CT's figure 5: the weight between each query and each prototype, over all heads."""
    model = subject.model
    if not isinstance(model.scorer, Transformer):
        return None
    support, queries = map(subject.tensor, gather(subject, episode))
    rows, dim = model.rule(support, subject.allowed_for(episode.classes))[:, 0], model.shape.dim
    if (weights := model.scorer.heatmap(queries[:, :dim], rows[:, :dim])) is None:
        return None
    names = [short(list(subject.found)[c]) for c in episode.classes]
    ends = np.cumsum([len(own) for own in episode.queries])
    page = figure(9, 2 + len(names) / 3)
    axes = page.subplots()
    drawn = axes.imshow(weights.T.cpu(), cmap="magma", aspect="auto")
    page.colorbar(drawn, label="attention")
    axes.set_yticks(range(len(names)), names)
    axes.set_xticks(ends - np.diff(ends, prepend=0) / 2 - 0.5, names, rotation=30, ha="right")
    axes.vlines(ends[:-1] - 0.5, -0.5, len(names) - 0.5, color="white")
    axes.set(xlabel="queries", ylabel="prototypes")
    return page


@torch.no_grad()
def over_base_images(subject: TorchSubject, episode: Episode, base: Classes) -> Figure | None:
    """BaseTransformers' figure 3: the base examples that each class drew on most, and where."""
    rule, backbone = subject.model.rule, subject.model.backbone
    if not isinstance(rule, BaseTransformer) or len(base) != len(rule.bank):
        return None
    support, held = subject.tensor(gather(subject, episode)[0]), rule.bank.shape[1]
    places = rule.query(support, subject.allowed_for(episode.classes))
    cells = rule.cells(support.mean(1, keepdim=True)), rule.cells(rule.bank.flatten(0, 1)[places])
    weights = rule.attention(*cells).mean(1).unflatten(1, (places.shape[1], -1)).cpu()
    shown, side = episode.classes[:_SHOWN_CLASSES], round(rule.shape.cells**0.5)
    square = not backbone.finds_people
    page = figure(1.7 * (1 + 2 * _SHOWN_EXAMPLES), 1.95 * len(shown))
    grid = page.subplots(len(shown), 1 + 2 * _SHOWN_EXAMPLES, squeeze=False)
    for way, (name, paths) in enumerate(list(subject.found.items())[c] for c in shown):
        show(grid[way, 0], paths[episode.support[way][0]], f"taught: {short(name)}", square=square)
        for rank, k in enumerate(weights[way].sum(1).argsort(descending=True)[:_SHOWN_EXAMPLES]):
            owner, slot = divmod(int(places[way, k]), held)
            label, pictures = list(base.items())[owner]
            if not square:  # the bank skipped the photos with nobody in them
                pictures = preprocessing.prepare(backbone, {label: pictures}).found[label]
            picture = pictures[evenly(len(pictures), held)[slot]]
            plain, lit = grid[way, 1 + 2 * rank : 3 + 2 * rank]
            show(plain, picture, short(label), square=square)
            show(lit, picture, f"{weights[way, k].sum():.0%} of attention", square=square)
            heat = weights[way, k].reshape(side, -1)
            lit.imshow(heat, "jet", alpha=0.45, extent=(0, 1, 1, 0), interpolation="bicubic")
    return page
