import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsct_core.data import splits
from fsct_core.settings import DataSettings
from tests.support import THINGS

SPLITS = {"train": THINGS[:4], "val": THINGS[4:6], "test": THINGS[6:]}


def rows(things, split):
    return [(path, name) for name in SPLITS[split] for path in sorted((things / name).iterdir())]


def in_folders(things, root):
    for split, folder in zip(SPLITS, ("Train", "valid", "novel"), strict=True):
        for name in SPLITS[split]:
            shutil.copytree(things / name, root / folder / name)


def in_json(things, root):
    """With the paths of the machine that wrote it."""
    shutil.copytree(things, root / "images")
    for split, file in zip(SPLITS, ("base", "val", "novel"), strict=True):
        listed = {
            "label_names": THINGS,
            "image_names": [rf"D:\sets\{name}\{path.name}" for path, name in rows(things, split)],
            "image_labels": [THINGS.index(name) for _, name in rows(things, split)],
        }
        (root / f"{file}.json").write_text(json.dumps(listed))


def in_flat_csv(things, root):
    """With further columns, as a spreadsheet saves it."""
    (root / "images").mkdir(parents=True)
    (root / "split").mkdir()
    for split in SPLITS:
        lines = [f"{path.name}; {name};1,5" for path, name in rows(things, split)]
        text = "\r\n".join(["Filename;Label;x", "", *lines, ";;"])
        (root / "split" / f"{split}.csv").write_bytes(text.encode("utf-8-sig"))
        for path, _ in rows(things, split):
            shutil.copy(path, root / "images")


def in_csv_without_suffixes(things, root):
    shutil.copytree(things, root)
    for split in SPLITS:
        lines = [f"{name},{path.stem}" for path, name in rows(things, split)]
        (root / f"{split}.csv").write_text("\n".join(["class_name,image_name", *lines]))


@pytest.mark.parametrize("write", [in_folders, in_json, in_flat_csv, in_csv_without_suffixes])
def test_every_layout_gives_the_same_splits(things, tmp_path, write):
    write(things, tmp_path / "set")
    for split, classes in vars(splits.read_for_training(tmp_path / "set", DataSettings())).items():
        found = [(path.name, name) for name, paths in classes.items() for path in paths]
        assert found == [(path.name, name) for path, name in rows(things, split)]


def test_the_papers_split(things):
    found = splits.read_for_training(things, DataSettings(split="paper", images=3))
    assert [list(classes) for classes in vars(found).values()] == [
        ["apple", "cat", "oak", "rose"],
        ["bus", "pear"],
        ["dog", "truck"],
    ]
    assert len(found.test["dog"]) == 3


@given(st.sets(st.text(min_size=1), max_size=40))
def test_the_papers_split_gives_each_class_to_one_side(names):
    parts = splits.paper_split({name: [] for name in names}).values()
    assert sorted(name for part in parts for name in part) == sorted(names)
