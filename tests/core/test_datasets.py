import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct_core.checkpoint import build
from fsct_core.data import preprocessing, validation
from fsct_core.data import splits as datasets
from fsct_core.settings import Architecture, Sources
from tests import forms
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
    for split, classes in vars(datasets.for_training(tmp_path / "set", Sources())).items():
        found = [(path.name, name) for name, paths in classes.items() for path in paths]
        assert found == [(path.name, name) for path, name in rows(things, split)]


def test_a_lone_list_takes_the_copy_under_the_dataset_over_its_absolute_path(things, tmp_path):
    shutil.copytree(things, tmp_path / "images")
    lines = [f"{things}/bus/bus0{i}.png,{label}" for i, label in enumerate(["Bus", "bus "])]
    (tmp_path / "labels.csv").write_text("\n".join(["filename,label", *lines]))
    expected = [tmp_path / f"images/bus/bus0{i}.png" for i in range(2)]
    assert datasets.read(tmp_path) == {datasets.WHOLE: {"Bus": expected}}


def test_the_papers_split(things):
    splits = datasets.for_training(things, Sources(split="paper", images=3))
    assert [list(classes) for classes in vars(splits).values()] == [
        ["apple", "cat", "oak", "rose"],
        ["bus", "pear"],
        ["dog", "truck"],
    ]
    assert len(splits.test["dog"]) == 3


@given(st.sets(st.text(min_size=1), max_size=40))
def test_the_papers_split_gives_each_class_to_one_side(names):
    parts = datasets.papers_split({name: [] for name in names}).values()
    assert sorted(name for part in parts for name in part) == sorted(names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,class\na,b", "needs the columns"),
        ("filename,label\nb.png,", "line 2: there is no label"),
        ("filename,label\nlost.png,x", "lost.png, which is not under"),
        ("filename,label\na.png,z", "which may be"),
        ("filename,label\nx/a.png,p\nx/a.png,q", "as both 'p' and 'q'"),
        ("filename,label", "lists no pictures"),
        ("", "is empty"),
    ],
)
def test_a_faulty_list_is_named(tmp_path, text, message):
    for folder in "xy":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.png").touch()
    (tmp_path / "train.csv").write_text(text)
    with pytest.raises(fsct.FsctError, match=message):
        datasets.read(tmp_path)


def test_a_picture_in_two_splits_is_named_and_not_trained_on(things, tmp_path, capsys):
    in_folders(things, tmp_path)
    shutil.copy(things / "rose/rose03.png", tmp_path / "Train/bus/copy.png")
    splits = validation.vet(datasets.for_training(tmp_path, Sources()))
    assert (len(splits.train["bus"]), len(splits.test["rose"])) == (15, 15)
    assert "copy.png is the same picture as" in capsys.readouterr().err


def test_all_unreadable_files_are_named_at_once(things, tmp_path):
    in_folders(things, tmp_path)
    (tmp_path / "Train/bus/empty.jpg").touch()
    (tmp_path / "novel/rose/page.jpg").write_text("<html>")
    with pytest.raises(fsct.ImageError, match=r"(?s)empty.jpg.*page.jpg"):
        validation.vet(datasets.for_training(tmp_path, Sources()))


@pytest.mark.parametrize(
    "text",
    [
        "Pictures, first batch\n\nLabel;File name;Size\nCafé au lait;a.png;1,5\nCAFÉ AU LAIT;b;2,5",
        'sep=,\rfilename,label,note\ra.png,Café au lait,"x; y"\rb.png,Café\xa0au  lait,z; z',
        "\ufeffimage_name\tclass_name\r\n\t\r\nA.PNG\tCafe\u0301 au lait\r\nb.png\tcafé au lait ",
    ],
)
def test_a_list_is_read_as_spreadsheets_save_it(tmp_path, text):
    paths = forms.write(tmp_path, {"a.png": b"", "b.png": b""})
    (tmp_path / "list.csv").write_bytes(text.encode())
    assert datasets.read(tmp_path / "list.csv") == {datasets.WHOLE: {"Café au lait": paths}}


@pytest.mark.parametrize("backbone", ["pose", "conv4"])
def test_training_takes_every_form_of_a_photo(tmp_path, backbone):
    forms.write(tmp_path / "tree", forms.same() | forms.LITTER)
    classes = datasets.read(tmp_path)[datasets.WHOLE]
    validation.require_readable(classes)
    network = build(Architecture(backbone, "nearest")).backbone
    prepared = preprocessing.prepare(network, classes)
    inputs = dict(
        zip((path.name for path in prepared.found["tree"]), prepared.inputs[0], strict=True)
    )
    assert inputs.keys() == forms.same().keys()
    # Landmarks in metres, or crops in levels of 255.
    part, tolerance = (slice(3, 6), 0.05) if backbone == "pose" else (slice(None), 4)
    for name in ("phone.jpg", "IMG_0001.HEIC", "cmyk.jpg", "web.avif", "large.jpg"):
        gap = inputs[name].float() - inputs["clean.png"].float()
        assert gap[..., part].abs().mean() < tolerance, name
