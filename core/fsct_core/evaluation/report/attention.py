"""The report's plots of attention, after the two papers' own figures."""

import numpy as np
import torch
from matplotlib.figure import Figure

from fsct_core.data.episodes import Episode
from fsct_core.data.splits import Classes
from fsct_core.evaluation.accuracy import gather
from fsct_core.evaluation.classifiers import TorchClassifier
from fsct_core.evaluation.report.plots import new_figure, shorten, show_picture

_SHOWN_CLASSES = 5
_SHOWN_EXAMPLES = 3


@torch.no_grad()
def heatmap(classifier: TorchClassifier, episode: Episode) -> Figure | None:
    """FS-CT's figure 5: the weight between each query and each prototype, over all heads."""
    model, dim = classifier.model, classifier.model.shape.dim
    names, support, queries = gather(classifier, episode)
    rows = model.prototypes(classifier.to_tensor(support), names)[:, 0]
    weights = model.scorer.attention_weights(classifier.to_tensor(queries)[:, :dim], rows[:, :dim])
    if weights is None:
        return None
    labels = [shorten(name) for name in names]
    ends = np.cumsum([len(indices) for indices in episode.queries])
    figure = new_figure(9, 2 + len(labels) / 3)
    axes = figure.subplots()
    figure.colorbar(
        axes.imshow(weights.T.cpu().numpy(), cmap="magma", aspect="auto"), label="attention"
    )
    axes.set_yticks(range(len(labels)), labels)
    axes.set_xticks(ends - np.diff(ends, prepend=0) / 2 - 0.5, labels, rotation=30, ha="right")
    axes.vlines(ends[:-1] - 0.5, -0.5, len(labels) - 0.5, color="white")
    axes.set(xlabel="queries", ylabel="prototypes")
    return figure


@torch.no_grad()
def over_training_pictures(
    classifier: TorchClassifier, episode: Episode, training: Classes
) -> Figure:
    """BaseTransformers' figure 3: the pictures that each class attended to most, and where."""
    model = classifier.model
    names, support, _ = gather(classifier, episode)
    sizes = [len(paths) for paths in training.values()]
    attended = model.rule.attended_examples(classifier.to_tensor(support), names, sizes)
    square, side = not model.backbone.finds_people, round(model.shape.cells**0.5)
    names, columns = names[:_SHOWN_CLASSES], 1 + 2 * _SHOWN_EXAMPLES
    figure = new_figure(1.7 * columns, 1.95 * len(names))
    grid = figure.subplots(len(names), columns, squeeze=False)
    for way, name in enumerate(names):
        shot = classifier.files[name][episode.support[way][0]]
        show_picture(grid[way, 0], shot, f"taught: {shorten(name)}", square=square)
        strongest = sorted(attended[way], key=lambda example: -float(example.weights.sum()))
        for rank, example in enumerate(strongest[:_SHOWN_EXAMPLES]):
            label, paths = list(training.items())[example.training_class]
            plain, overlaid = grid[way, 1 + 2 * rank : 3 + 2 * rank]
            share = f"{example.weights.sum():.0%} of attention"
            show_picture(plain, paths[example.picture], shorten(label), square=square)
            show_picture(overlaid, paths[example.picture], share, square=square)
            heat = example.weights.reshape(side, -1).cpu().numpy()
            overlaid.imshow(heat, "jet", alpha=0.45, extent=(0, 1, 1, 0), interpolation="bicubic")
    return figure
