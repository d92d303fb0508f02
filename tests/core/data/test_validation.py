import shutil

import pytest

import fsct
from fsct_core.data import splits, validation
from fsct_core.settings import DataSettings
from tests.support import THINGS


@pytest.fixture
def root(things, tmp_path):
    for name, split in zip(THINGS, ["train"] * 4 + ["val"] * 2 + ["test"] * 2, strict=True):
        shutil.copytree(things / name, tmp_path / "set" / split / name)
    return tmp_path / "set"


def test_a_picture_in_two_splits_is_named_and_not_trained_on(things, root, capsys):
    shutil.copy(things / "rose/rose03.png", root / "train/bus/copy.png")
    found = validation.validate(splits.read_for_training(root, DataSettings()))
    assert (len(found.train["bus"]), len(found.test["rose"])) == (15, 15)
    assert "copy.png is the same picture as" in capsys.readouterr().err


def test_all_unreadable_files_are_named_at_once(root):
    (root / "train/bus/empty.jpg").touch()
    (root / "test/rose/page.jpg").write_text("<html>")
    with pytest.raises(fsct.ImageError, match=r"(?s)empty.jpg.*page.jpg"):
        validation.validate(splits.read_for_training(root, DataSettings()))
