import unicodedata

import pytest

import fsct
from fsct.media import folders, formats
from fsct.media.folders import Reason
from tests import forms


def test_a_folder_gives_its_pictures_and_nothing_else(tmp_path):
    raw = {"phone.dng": forms.same()["no extension"]}
    forms.write(tmp_path / "木/a/b", forms.same() | forms.LITTER | raw | {"me.MOV": b""})
    forms.write(tmp_path / "only litter", forms.LITTER)
    forms.write(tmp_path / "__MACOSX/木", {"clean.png": b""})
    (tmp_path / "empty/inner").mkdir(parents=True)
    (tmp_path / "木/a/loop").symlink_to(tmp_path / "木")
    found = {name: [path.name for path in own] for name, own in folders.classes(tmp_path).items()}
    assert found == {"木": sorted(forms.same())}
    assert len(folders.scan(tmp_path, videos=True).files) == len(forms.same()) + 1
    with pytest.raises(fsct.FsctError, match="no subfolders with pictures"):
        folders.classes(tmp_path / "empty")


def test_each_file_is_either_listed_or_left_out_with_its_reason(tmp_path):
    photo, tiff = forms.same()["phone.jpg"], forms.same()["no extension"]
    reasons = {
        ".DS_Store": Reason.SYSTEM,
        "._a.jpg": Reason.SYSTEM,
        "Thumbs.db": Reason.SYSTEM,
        "a.xmp": Reason.SIDECAR,
        "A.CR2": Reason.RAW_COPY,
        "notes.txt": Reason.NOT_MEDIA,
        "me.mov": Reason.VIDEO,
    }
    unreadable = {"b.cr2": tiff, "c.jxl": b"\xff\x0a", "d.jp2": b"", "e.php": photo[:300]}
    forms.write(tmp_path, dict.fromkeys(reasons, b"text") | unreadable | {"a.jpg": photo})
    listing = folders.scan(tmp_path)
    assert [path.name for path in listing.files] == ["a.jpg", *unreadable]
    assert {left.path.name: left.reason for left in listing.left_out} == reasons


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_names_and_their_order_are_the_same_in_either_unicode_form(tmp_path, form):
    names = ["ez", "zèbre", "été", "나무"]
    for name in names:
        forms.write(tmp_path / unicodedata.normalize(form, name), {"a.jpg": b""})
    assert list(folders.classes(tmp_path)) == names


def test_a_picture_with_a_videos_suffix_is_no_video(tmp_path):
    photo = forms.same()["phone.jpg"]
    paths = forms.write(tmp_path, {"a.mp4": photo, "b.mjpeg": photo * 2, "c.MOV": b""})
    assert list(map(formats.is_video, paths)) == [False, True, True]
