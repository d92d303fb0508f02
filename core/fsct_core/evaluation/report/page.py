"""Write the report: index.html, and a PNG file for each figure."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from fsct import FsctError
from fsct.files import replacing
from fsct_core.data import splits as datasets
from fsct_core.data import validation
from fsct_core.evaluation.accuracy import TorchSubject
from fsct_core.evaluation.held_out import Examination
from fsct_core.evaluation.report import attention, figures
from fsct_core.methods.base_transformers.rule import BaseTransformer
from fsct_core.progress import say
from fsct_core.settings import Sources

_PAGE, _MARK = "index.html", b'<meta name="generator" content="fsct eval">'


def require_room(folder: Path, root: Path) -> None:
    if folder.resolve().is_relative_to(root.resolve()):
        raise FsctError(f"a report inside {root} would be taken for a class; put it elsewhere")
    page = folder / _PAGE
    ours = page.is_file() and _MARK in page.read_bytes()
    if not ours and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise FsctError(f"{folder} exists and is not a report; choose a new folder")


def write(result: Examination, root: Path, folder: Path) -> Path:
    # A class name is text, whatever dollar signs or scripts it holds.
    with matplotlib.rc_context({"text.parse_math": False}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        drawn = _figures(result, root)
        templates = Environment(
            loader=PackageLoader("fsct_core.evaluation.report"), autoescape=True
        )
        shares = zip(result.subject.found, figures.confusions(result).diagonal(), strict=True)
        text = templates.get_template("report.html").render(
            result=result, dataset=root.resolve().name, drawn=drawn, shares=shares
        )
        with replacing(folder / _PAGE) as draft:
            draft.write_text(text, encoding="utf-8")
        for name, figure in drawn.items():
            if figure is None:
                (folder / f"{name}.png").unlink(missing_ok=True)  # an earlier report's
            else:
                with replacing(folder / f"{name}.png") as draft:
                    figure.savefig(draft, dpi=110)
    return folder / _PAGE


def _figures(result: Examination, root: Path) -> dict[str, Figure | None]:
    subject, episode = result.subject, result.trials[0].episode
    drawn = {
        "curves": figures.curves(result.provenance),
        "confusion": figures.confusion_matrix(result),
        "mistakes": figures.mistakes(result),
        "attention": None,
        "base-attention": None,
    }
    if isinstance(subject, TorchSubject):
        drawn["attention"] = attention.heatmap(subject, episode)
        if isinstance(subject.model.rule, BaseTransformer):
            base = _base_classes(root, result.provenance)
            drawn["base-attention"] = attention.over_base_images(subject, episode, base)
    return drawn


def _base_classes(root: Path, provenance: dict[str, Any]) -> datasets.Classes:
    """The bank holds features alone, so its pictures are looked up in the dataset."""
    sources = Sources(**provenance["data"])
    try:
        splits = validation.distinct(datasets.for_training(root, sources))
        base = splits.train | splits.val | splits.test if sources.split == "all" else splits.train
    except FsctError:
        base = {}
    pictures = sum(map(len, base.values()))
    if (list(base), pictures) == (provenance["names"]["train"], provenance["pictures"]):
        return base
    say(f"note: {root} lacks the pictures that were trained on, so attention to them is not drawn")
    return {}
