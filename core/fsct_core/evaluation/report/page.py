"""Write the report: index.html, and a PNG file for each figure."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from fsct import FsctError
from fsct.system.paths import expanded, replacing
from fsct_core.backbones import Backbone
from fsct_core.data import preprocessing, validation
from fsct_core.data.splits import Classes, read_for_training
from fsct_core.evaluation.classifiers import TorchClassifier
from fsct_core.evaluation.pipeline import Evaluation
from fsct_core.evaluation.report import attention, plots
from fsct_core.progress import log
from fsct_core.settings import DataSettings

_PAGE = "index.html"
_GENERATOR_TAG = b'<meta name="generator" content="fsct eval">'


def require_available(folder: Path, root: Path) -> None:
    """The folder must be new, empty or an earlier report, and outside the dataset at `root`."""
    folder, root = expanded(folder), expanded(root)
    if folder.resolve().is_relative_to(root.resolve()):
        raise FsctError(f"a report inside {root} would be taken for a class; put it elsewhere")
    page = folder / _PAGE
    is_report = page.is_file() and _GENERATOR_TAG in page.read_bytes()
    if not is_report and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FsctError(f"{folder} exists and is not a report; choose a new folder")


def write(evaluation: Evaluation, root: Path, folder: Path) -> Path:
    folder, root = expanded(folder), expanded(root)
    # A class name is text, whatever dollar signs or scripts it holds.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figures = _figures(evaluation, root)
        templates = Environment(
            loader=PackageLoader("fsct_core.evaluation.report"), autoescape=True
        )
        recall = plots.confusion_rates(evaluation).diagonal()
        text = templates.get_template("report.html").render(
            evaluation=evaluation, dataset=root.resolve().name, figures=figures, recall=recall
        )
        with replacing(folder / _PAGE) as draft:
            draft.write_text(text, encoding="utf-8")
        for name, figure in figures.items():
            if figure is None:
                (folder / f"{name}.png").unlink(missing_ok=True)  # an earlier report's
            else:
                with replacing(folder / f"{name}.png") as draft:
                    figure.savefig(draft, dpi=110)
    return folder / _PAGE


def _figures(evaluation: Evaluation, root: Path) -> dict[str, Figure | None]:
    classifier, episode = evaluation.classifier, evaluation.results[0].episode
    figures = {
        "curves": plots.curves(evaluation.provenance),
        "confusion": plots.confusion_matrix(evaluation),
        "mistakes": plots.mistakes(evaluation),
        "attention": None,
        "base-attention": None,
    }
    if isinstance(classifier, TorchClassifier):  # a bundle does not show its attention
        model = classifier.model
        figures["attention"] = attention.heatmap(classifier, episode)
        if model.rule.uses_training_classes and (
            pictures := _training_pictures(root, evaluation.provenance, model.backbone)
        ):
            figures["base-attention"] = attention.over_training_pictures(
                classifier, episode, pictures
            )
    return figures


def _training_pictures(root: Path, provenance: dict[str, Any], backbone: Backbone) -> Classes:
    """A checkpoint holds features alone, so their pictures are looked up in the dataset."""
    settings = DataSettings(**provenance["data"])
    try:
        splits = validation.without_duplicates(read_for_training(root, settings))
        classes = splits.all_classes if settings.split == "all" else splits.train
        if list(classes) == provenance["names"]["train"]:
            if backbone.finds_people:  # training skipped the photos with nobody in them
                classes = preprocessing.preprocess(backbone, classes).files
            if sum(map(len, classes.values())) == provenance["pictures"]:
                return classes
    except FsctError:
        pass  # not a dataset that could have been trained on
    log(f"note: {root} lacks the pictures that were trained on, so attention to them is not drawn")
    return {}
