import json
import shutil

import pytest

import fsct
from fsct_core.data import splits
from tests import forms


def test_a_lone_list_takes_the_copy_under_the_dataset_over_its_absolute_path(things, tmp_path):
    shutil.copytree(things, tmp_path / "images")
    lines = [f"{things}/bus/bus0{i}.png,{label}" for i, label in enumerate(["Bus", "bus "])]
    (tmp_path / "labels.csv").write_text("\n".join(["filename,label", *lines]))
    expected = [tmp_path / f"images/bus/bus0{i}.png" for i in range(2)]
    assert splits.read(tmp_path) == {splits.UNSPLIT: {"Bus": expected}}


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
        splits.read(tmp_path)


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
    assert splits.read(tmp_path / "list.csv") == {splits.UNSPLIT: {"Café au lait": paths}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], "has no list called label_names$"),
        ({"label_names": ["x"], "image_names": ["a"]}, "has no list called image_labels$"),
        ({"label_names": ["x"], "image_names": ["a"], "image_labels": []}, "1 image_names but 0"),
        ({"label_names": ["x"], "image_names": ["a"], "image_labels": [1]}, "from 0 to 0$"),
        ({"label_names": ["x"], "image_names": ["a"], "image_labels": [None]}, "the label null"),
    ],
)
def test_a_faulty_json_list_is_named(tmp_path, content, message):
    (tmp_path / "base.json").write_text(json.dumps(content))
    with pytest.raises(fsct.FsctError, match=message):
        splits.read(tmp_path)


def test_a_listed_path_may_begin_with_a_tilde(home):
    (path,) = forms.write(home / "photos", {"a.png": b""})
    (listed,) = forms.write(home / "lists", {"all.csv": b"filename,label\n~/photos/a.png,x"})
    assert splits.read(listed) == {splits.UNSPLIT: {"x": [path]}}
