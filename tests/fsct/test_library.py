import io
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import fsct
from fsct.coaching import history
from fsct.coaching.shelf import Shelf
from tests.support import ROOT, picture, save, stranger


@pytest.fixture
def other_model():
    model = fsct.load()
    model.manifest = replace(model.manifest, fingerprint="another")
    return model


def test_a_library_reopens_without_embedding_again(library, library_file, shots, monkeypatch):
    model = fsct.load()
    monkeypatch.setattr(model, "recall", None)
    assert (
        fsct.Library(model, library_file).classify(shots["tree"]).scores
        == library.classify(shots["tree"]).scores
    )


def test_add_is_all_or_nothing_and_names_the_empty_picture(library, tmp_path):
    with pytest.raises(fsct.NoPersonError, match=r"room\.png"):
        library.add("star", [picture("star"), save(picture(None), tmp_path / "room.png")])
    with pytest.raises(fsct.ImageError):
        library.add("star", [picture("star"), tmp_path / "missing.png"])
    assert library.poses == {"tree": 1, "warrior": 1}


def test_the_same_picture_is_taught_once(library):
    assert library.add("tree", [picture("tree"), stranger("tree"), stranger("tree")]) == 1


def test_another_model_embeds_again_from_picture_or_landmarks(
    library, library_file, other_model, shots
):
    library.add("star", replace(shots["star"], picture=None))
    library.add("triangle", replace(shots["triangle"], picture=None, body=None))
    reopened = fsct.Library(other_model, library_file)
    assert [reopened.classify(stranger(pose)).label for pose in ("tree", "star")] == [
        "tree",
        "star",
    ]
    assert list(reopened.unusable()) == ["triangle"]
    assert library.classify(shots["triangle"]).label == "triangle"


def test_changes_by_another_connection_are_seen(library, library_file, model, shots):
    assert library.classify(shots["triangle"]).label is None
    with fsct.Library(model, library_file) as other:
        other.add("triangle", shots["triangle"])
        other.remove("tree")
    assert list(library.classify(shots["triangle"]).scores) == ["triangle", "warrior"]


def test_a_removed_photo_leaves_the_file_and_can_be_restored(library, library_file, shots):
    part = shots["tree"].picture[3000:3100]
    assert part in library_file.read_bytes()
    removed = library.remove("tree")
    assert part not in library_file.read_bytes()
    library.restore(removed)
    assert library.examples("tree")[0].picture == shots["tree"].picture
    assert library.classify(stranger("tree")).label == "tree"


def test_kept_pictures_have_no_metadata(library, tmp_path):
    exif = Image.Exif()
    exif[0x010F] = "a phone maker"
    Image.fromarray(picture("star")).save(tmp_path / "a.jpg", exif=exif)
    library.add("star", tmp_path / "a.jpg")
    assert not Image.open(io.BytesIO(library.examples("star")[0].picture)).getexif()


def test_rename_never_merges(library, shots):
    with pytest.raises(fsct.LibraryError, match="already"):
        library.rename("tree", "warrior")
    library.rename("tree", "oak")
    assert library.classify(shots["tree"]).label == "oak"


def test_a_lookalike_is_pointed_out(library):
    assert library.lookalike("tree") is None
    library.add("oak", stranger("tree"))
    assert library.lookalike("oak") == "tree"


def test_a_backup_has_no_photos_unless_asked_and_merges_once(library, model, tmp_path):
    library.backup(tmp_path / "bare.db")
    library.backup(tmp_path / "full.db", pictures=True)
    assert [b"JFIF" in (tmp_path / name).read_bytes() for name in ("bare.db", "full.db")] == [
        False,
        True,
    ]
    with pytest.raises(fsct.LibraryError, match="exists"):
        library.backup(tmp_path / "full.db")
    fresh = fsct.Library(model)
    assert [fresh.merge(tmp_path / name) for name in ("bare.db", "full.db")] == [2, 0]
    assert fresh.classify(stranger("warrior")).label == "warrior"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 99", "upgrade"),
        ("PRAGMA application_id = 1", "not a pose library"),
        (None, "not a database"),
    ],
)
def test_a_foreign_file_is_refused_and_left_alone(library, library_file, model, statement, message):
    if statement:
        with closing(sqlite3.connect(library_file)) as database:
            database.execute(statement)
    else:
        library_file.write_text("my notes " * 50)
    before = library_file.read_bytes()
    with pytest.raises(fsct.LibraryError, match=message):
        fsct.Library(model, library_file)
    assert library_file.read_bytes() == before


def test_the_stored_sample_of_format_1_opens_whole(model, tmp_path):
    sample = fsct.Library(model, shutil.copy(ROOT / "tests/samples/library-1.db", tmp_path))
    assert sample.poses == {"tree": 1, "warrior": 1}
    assert [sample.classify(stranger(pose)).label for pose in sample.poses] == ["tree", "warrior"]
    assert [step.title for step in Shelf(sample).find("Sample").steps] == [
        "tree, left side",
        "Rest",
    ]
    assert history.load(sample)[0].held == 5


@given(st.text(min_size=1, max_size=120))
def test_a_name_is_refused_or_comes_back_stable(model, shots, name):
    poses = fsct.Library(model)
    try:
        poses.add(name, shots["tree"])
    except fsct.LibraryError:
        assert poses.poses == {}
    else:
        label = poses.classify(shots["tree"]).label
        assert poses.add(label, shots["tree"]) == 0
        assert len(poses.remove(name)) == 1


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["add", "remove", "rename"]),
            *[st.sampled_from(["tree", "star", "warrior"])] * 2,
        ),
        max_size=8,
    )
)
def test_the_table_follows_any_edits(model, shots, edits):
    poses = fsct.Library(model)
    for action, pose, other in edits:
        if action == "add":
            poses.add(pose, shots[other])
        elif pose in poses.poses and action == "remove":
            poses.remove(pose)
        elif pose in poses.poses and other not in poses.poses:
            poses.rename(pose, other)
        fresh = fsct.Library(model)
        fresh.restore(poses.store.examples())
        assert poses.classify(shots["tree"]).scores == fresh.classify(shots["tree"]).scores
