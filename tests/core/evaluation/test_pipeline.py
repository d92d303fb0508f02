import shutil

import numpy as np
import pytest
from PIL import Image

import fsct
from fsct_core.evaluation.pipeline import evaluate
from fsct_core.evaluation.report import page
from fsct_core.evaluation.settings import EvaluationSettings
from fsct_core.training import pipeline, run_folder
from tests import support

ODD = "R&D $a_$ 树"  # as odd as Windows lets a folder be


@pytest.fixture(scope="module")
def trained(things, tmp_path_factory):
    root = shutil.copytree(things, tmp_path_factory.mktemp("report") / "set")
    for name in ("dog", "truck"):  # both for testing, and now hard to tell apart
        shutil.copytree(root / "rose", root / name, dirs_exist_ok=True, copy_function=_as_jpeg)
    (root / "truck").rename(root / f"truck {ODD}")
    settings = {
        "model": {"backbone": "conv4", "method": "base+fsct", "image_size": 32, "flatten": True},
        "data": {"split": "paper"},
        "training": {"epochs": 2, "episodes": 5},
    }
    return root, pipeline.train(root, root.parent / "run", settings)


def _as_jpeg(source, target):
    Image.open(source).save(target, "JPEG")


def test_an_unsplit_folder_is_evaluated_on_the_classes_that_are_new(trained):
    root, checkpoint = trained
    result = evaluate(root, checkpoint, EvaluationSettings(shots=3, episodes=9))
    assert list(result.classifier.files) == ["dog", f"truck {ODD}"]
    assert str(result).startswith("2-way 3-shot, 9 episodes")
    again, other = (
        evaluate(root, checkpoint, EvaluationSettings(None, 3, 9, seed)).accuracy for seed in (0, 1)
    )
    assert again == result.accuracy != other
    assert list(
        evaluate(root, checkpoint, EvaluationSettings(episodes=1, split="val")).classifier.files
    ) == [
        "bus",
        "pear",
    ]


def test_the_report_has_every_figure_and_keeps_names_as_text(trained, tmp_path):
    root, _ = trained
    flags = "--ckpt", root.parent / "run" / run_folder.BEST, "--episodes", 9
    support.invoke("eval", root, *flags, "--report", tmp_path)
    text = (tmp_path / "index.html").read_text("utf-8")
    assert "truck R&amp;D $a_$ 树" in text
    for name in ("curves", "confusion", "mistakes", "attention", "base-attention"):
        assert f'src="{name}.png"' in text
        assert np.asarray(Image.open(tmp_path / f"{name}.png")).std() > 10
    page.require_available(tmp_path, root)
    with pytest.raises(fsct.FsctError, match="taken for a class"):
        page.require_available(root / "report", root)
    with pytest.raises(fsct.FsctError, match="not a report"):
        page.require_available(root.parent, root)
