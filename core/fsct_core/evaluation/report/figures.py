"""The report's pictures of results: curves, confusions and mistakes."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from PIL import Image, ImageOps

from fsct.media import images
from fsct_core.evaluation.held_out import Examination

_MOST_CLASSES, _MISTAKES, _COLUMNS, _THUMBNAIL, _LABEL = 40, 12, 4, 160, 24


def figure(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def short(name: str) -> str:
    return name if len(name) <= _LABEL else name[: _LABEL - 1] + "…"


def show(axes: Axes, path: Path, title: str = "", *, square: bool = False) -> None:
    """`square` shows only what an image backbone sees. Either way it spans 0..1."""
    fit = ImageOps.fit if square else ImageOps.pad
    picture = fit(Image.fromarray(images.read(path).pixels), (_THUMBNAIL, _THUMBNAIL))
    axes.imshow(picture, extent=(0, 1, 1, 0))
    axes.set_title(title, fontsize=9)
    axes.set_axis_off()


def curves(provenance: dict[str, Any]) -> Figure | None:
    history = provenance.get("history", [])
    if len(history) < 2:
        return None
    page = figure(9, 3.2)
    loss, score = page.subplots(1, 2)
    for axes, key, title in ((loss, "loss", "Loss"), (score, "validation", "Validation, %")):
        axes.plot(*zip(*((e["epoch"], e[key]) for e in history if key in e), strict=True), ".-")
        axes.set(title=title, xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    score.axvline(provenance["epoch"], color="seagreen", label="the epoch that was kept")
    untrained = provenance["validation"]["untrained"]
    score.axhline(untrained, color="grey", linestyle=":", label="untrained prototypes")
    score.legend(fontsize=8)
    return page


def confusions(result: Examination) -> np.ndarray:
    """(true class, answer): the share of queries, counted where that answer was on offer."""
    given, offered = np.zeros((2, *[len(result.subject.found)] * 2))
    for trial in result.trials:
        classes = np.array(trial.episode.classes)
        np.add.at(given, (classes[trial.truth], classes[trial.answers]), 1)
        offered[np.ix_(classes, classes)] += np.bincount(trial.truth)[:, None]
    return given / np.maximum(offered, 1)


def confusion_matrix(result: Examination) -> Figure:
    shares, names = 100 * confusions(result), list(result.subject.found)
    worst = np.sort(np.argsort(shares.diagonal())[:_MOST_CLASSES])
    shares, labels = shares[np.ix_(worst, worst)], [short(names[c]) for c in worst]
    page = figure(4.5 + len(worst) / 4, 3.5 + len(worst) / 4)
    axes = page.subplots()
    page.colorbar(axes.imshow(shares, cmap="Blues", vmin=0, vmax=100), label="%", shrink=0.7)
    axes.set_xticks(range(len(labels)), labels, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="answer", ylabel="true class")
    for row, column in np.argwhere(shares >= 5):
        share = shares[row, column]
        colour = "white" if share > 55 else "black"
        axes.text(column, row, f"{share:.0f}", ha="center", va="center", size=7, color=colour)
    return page


def mistakes(result: Examination) -> Figure | None:
    """The wrong answers that fitted best, each beside an example of what it was taken for."""
    names, paths = list(result.subject.found), list(result.subject.found.values())
    wrong = [(t, q) for t in result.trials for q in np.flatnonzero(t.answers != t.truth)]
    worst: dict[tuple[int, int], tuple[Path, Path]] = {}  # one for each pair of classes
    for trial, q in sorted(wrong, key=lambda pair: -pair[0].fit[pair[1]]):
        if len(worst) == _MISTAKES:
            break
        episode, answer = trial.episode, trial.answers[q]
        true, given = episode.classes[trial.truth[q]], episode.classes[answer]
        if (given, true) not in worst:
            query = paths[true][np.concatenate(episode.queries)[q]]
            worst.setdefault((true, given), (query, paths[given][episode.support[answer][0]]))
    if not worst:
        return None
    rows = -(-len(worst) // _COLUMNS)
    page = figure(3.4 * _COLUMNS, 2.2 * rows)
    panels = page.subfigures(rows, _COLUMNS, squeeze=False, wspace=0.08).flat
    for panel, ((true, given), (query, example)) in zip(panels, worst.items(), strict=False):
        left, right = panel.subplots(1, 2)
        show(left, query, f"{short(names[true])}\n{short(query.name)}")
        show(right, example, f"taken for\n{short(names[given])}")
    return page
