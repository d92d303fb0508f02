"""The report's plots: training curves, the confusion matrix and the worst mistakes."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageOps

from fsct.media import images
from fsct_core.evaluation.pipeline import Evaluation

_MAX_CLASSES = 40  # in the confusion matrix
_MAX_MISTAKES = 12
_COLUMNS = 4  # of mistakes
_THUMBNAIL_SIZE = 160  # px
_MAX_LABEL_LENGTH = 24  # characters


def new_figure(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def shorten(name: str) -> str:
    return name if len(name) <= _MAX_LABEL_LENGTH else name[: _MAX_LABEL_LENGTH - 1] + "…"


def show_picture(axes: Axes, path: Path, title: str = "", *, square: bool = False) -> None:
    """`square` shows only what an image backbone sees. Either way it spans 0..1."""
    fit = ImageOps.fit if square else ImageOps.pad
    picture = fit(Image.fromarray(images.read(path).pixels), (_THUMBNAIL_SIZE, _THUMBNAIL_SIZE))
    axes.imshow(picture, extent=(0, 1, 1, 0))
    axes.set_title(title, fontsize=9)
    axes.set_axis_off()


def curves(provenance: dict[str, Any]) -> Figure | None:
    history = provenance.get("history", [])
    if len(history) < 2:
        return None
    figure = new_figure(9, 3.2)
    loss, score = figure.subplots(1, 2)
    for axes, key, title in ((loss, "loss", "Loss"), (score, "validation", "Validation, %")):
        axes.plot(*zip(*((e["epoch"], e[key]) for e in history if key in e), strict=True), ".-")
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    score.axvline(provenance["epoch"], color="seagreen", label="the epoch that was kept")
    untrained = provenance["validation"]["untrained"]
    score.axhline(untrained, color="grey", linestyle=":", label="untrained prototypes")
    score.legend(fontsize=8)
    return figure


def confusion_rates(evaluation: Evaluation) -> np.ndarray:
    """(true class, predicted class): the share of queries, in the episodes that had both."""
    predicted, offered = np.zeros((2, *[len(evaluation.classifier.files)] * 2))
    for result in evaluation.results:
        classes = np.array(result.episode.classes)
        np.add.at(predicted, (classes[result.labels], classes[result.predicted]), 1)
        offered[np.ix_(classes, classes)] += np.bincount(result.labels)[:, None]
    return predicted / np.maximum(offered, 1)


def confusion_matrix(evaluation: Evaluation) -> Figure:
    shares, names = 100 * confusion_rates(evaluation), list(evaluation.classifier.files)
    worst = np.sort(np.argsort(shares.diagonal())[:_MAX_CLASSES])
    shares, labels = shares[np.ix_(worst, worst)], [shorten(names[c]) for c in worst]
    figure = new_figure(4.5 + len(worst) / 4, 3.5 + len(worst) / 4)
    axes = figure.subplots()
    figure.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=100), label="%", shrink=0.7)
    axes.set_xticks(range(len(labels)), labels, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="answer", ylabel="true class")
    for row, column in np.argwhere(shares >= 5):
        share = shares[row, column]
        colour = "white" if share > 55 else "black"
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", size=7, color=colour)
    return figure


def mistakes(evaluation: Evaluation) -> Figure | None:
    """The most confident errors, each beside an example of the class that was predicted."""
    names, paths = list(evaluation.classifier.files), list(evaluation.classifier.files.values())
    wrong = [(r, q) for r in evaluation.results for q in np.flatnonzero(r.predicted != r.labels)]
    worst: dict[tuple[int, int], tuple[Path, Path]] = {}  # one for each pair of classes
    for result, q in sorted(wrong, key=lambda pair: -pair[0].confidence[pair[1]]):
        if len(worst) == _MAX_MISTAKES:
            break
        episode, way = result.episode, result.predicted[q]
        true, predicted = episode.classes[result.labels[q]], episode.classes[way]
        if (predicted, true) not in worst:
            query = paths[true][np.concatenate(episode.queries)[q]]
            worst.setdefault((true, predicted), (query, paths[predicted][episode.support[way][0]]))
    if not worst:
        return None
    rows = -(-len(worst) // _COLUMNS)
    figure = new_figure(3.4 * _COLUMNS, 2.2 * rows)
    panels = figure.subfigures(rows, _COLUMNS, squeeze=False, wspace=0.08).flat
    for panel, ((true, predicted), (query, example)) in zip(panels, worst.items(), strict=False):
        left, right = panel.subplots(1, 2)
        show_picture(left, query, f"{shorten(names[true])}\n{shorten(query.name)}")
        show_picture(right, example, f"taken for\n{shorten(names[predicted])}")
    return figure
