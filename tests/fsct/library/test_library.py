import io
import json
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import fsct
from fsct.coaching import starters
from fsct.coaching.routines.routine import Routine
from fsct.library import exported
from fsct.library.names import MAX_NAME
from fsct.library.tables import MAX_POSES
from tests import stored
from tests.support import picture, save, stranger


def all_examples(library):
    return [example for pose in library.poses for example in library.examples(pose)]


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


def test_a_library_of_an_earlier_model_embeds_again_once(model, tmp_path, monkeypatch):
    path = stored.copy("library-1.db", tmp_path)
    with fsct.Library(model, path) as poses:
        tree, warrior = (poses.examples(pose)[0] for pose in ("tree", "warrior"))
        assert model.manifest.fingerprint not in tree.vectors
        assert poses.unusable() == {}
        expected = {"tree": model.embed(tree.picture), "warrior": model.recall(warrior.body)}
        for pose, seen in expected.items():
            vectors = poses.examples(pose)[0].vectors
            assert vectors.pop(seen.fingerprint) == pytest.approx(seen.vector, abs=1e-5)
            assert vectors.keys() == tree.vectors.keys()
    monkeypatch.setattr(model, "recall", None)
    assert fsct.Library(model, path).classify(stranger("tree")).label == "tree"


def test_what_another_kind_of_model_cannot_use_is_kept_until_it_gains_a_picture(
    library, library_file, shots, tmp_path
):
    library.backup(tmp_path / "bare.db")
    things = fsct.Library(fsct.load(stored.bundle(tmp_path)), tmp_path / "bare.db")
    assert things.unusable() == {"tree": [1], "warrior": [2]}
    assert things.classify(picture("tree")).status == "unknown"
    assert things.poses == library.poses
    assert things.merge(library_file) == 0
    assert things.unusable() == {}
    assert things.classify(shots["warrior"].picture).label == "warrior"


def test_landmarks_stand_in_for_a_picture_that_is_damaged(library, library_file, other_model):
    library._tables.run("UPDATE examples SET picture = substr(picture, 1, 300)")
    assert fsct.Library(other_model, library_file).classify(stranger("tree")).label == "tree"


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


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_kept_pictures_say_nothing_of_where_they_were_taken(library, library_file, tmp_path, kind):
    exif, place = Image.Exif(), b"my own street"
    exif[ExifTags.IFD.GPSInfo] = {
        ExifTags.GPS.GPSLatitude: (48.0, 51.0, 30.0),
        ExifTags.GPS.GPSMapDatum: place.decode(),
    }
    path = tmp_path / "photo"
    Image.fromarray(picture("star")).save(path, kind, exif=exif, xmp=place, comment=place)
    assert place in path.read_bytes()
    library.add("from a file", path)
    with Image.open(path) as opened:
        library.add("from Pillow", opened)
    assert place not in library_file.read_bytes()
    for example in all_examples(library):
        assert [name for name, _ in Image.open(io.BytesIO(example.picture)).applist] == ["APP0"]


def test_long_names_and_too_many_poses_are_refused_before_any_picture_is_read(
    model, shots, library, library_file, tmp_path
):
    assert library.add("é" * MAX_NAME, shots["star"]) == 1
    for name in ("x" * (MAX_NAME + 1), "e" + "\u0301\u0316" * 10**6):
        with pytest.raises(fsct.LibraryError, match=f"up to {MAX_NAME} characters"):
            library.add(name, "missing.jpg")
    full, example = fsct.Library(model), replace(library.examples("tree")[0], picture=None)
    full.restore(replace(example, pose=str(i), vectors={}) for i in range(MAX_POSES))
    labels = [*full.poses, "one more"]
    document = {"fsct_poses": 1, "fingerprint": model.manifest.fingerprint, "labels": labels}
    (tmp_path / "poses.json").write_text(json.dumps(document))
    for attempt in (
        lambda: full.add("one more", "missing.jpg"),
        lambda: full.restore([example]),
        lambda: full.merge(library_file),
        lambda: fsct.ExportedPoses(model, tmp_path / "poses.json"),
    ):
        with pytest.raises(fsct.LibraryError, match="10,000 poses"):
            attempt()
    assert full.add("7", shots["star"]) == 1
    assert len(full.poses) == MAX_POSES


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
    assert fresh.examples("tree")[0].picture == library.examples("tree")[0].picture
    assert library.merge(library.path) == 0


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
        fresh.restore(all_examples(poses))
        assert poses.prototypes().labels == fresh.prototypes().labels
        assert poses.classify(shots["tree"]).scores == fresh.classify(shots["tree"]).scores


@pytest.mark.parametrize("kind", [fsct.Library, fsct.ExportedPoses])
def test_a_path_in_place_of_the_model_is_answered_with_the_right_call(kind):
    with pytest.raises(fsct.LibraryError, match=r'\(fsct.load\(\), "poses.db"\)'):
        kind("poses.db")


def test_a_tilde_is_the_home_folder(model, library, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    library.backup("~/backup.db")
    assert fsct.Library(model, "~/own.db").merge("~/backup.db") == 2
    exported.write(library, Path("~/poses.json"))
    assert fsct.ExportedPoses(model, "~/poses.json").prototypes().names == ["tree", "warrior"]
    starters.routine().write("~/routine.json")
    assert Routine.read("~/routine.json").name == "Beginner flow"
    assert (len([*(tmp_path / "home").iterdir()]), (tmp_path / "~").exists()) == (4, False)


def test_a_library_names_the_bundle_that_it_needs(model, library, tmp_path):
    things = fsct.load(stored.bundle(tmp_path))
    own = fsct.Library(things, tmp_path / "things.db")
    with pytest.raises(fsct.LibraryError, match="has no poses"):
        own.require_poses()
    own.add("room", picture(None))
    own.require_poses()
    with pytest.raises(fsct.LibraryError, match=f"“bundle-1”.*{things.manifest.fingerprint}"):
        fsct.Library(model, own.path).require_poses()
    library.backup(tmp_path / "bare.db")
    with pytest.raises(fsct.LibraryError, match="need the default bundle"):
        fsct.Library(things, tmp_path / "bare.db").require_poses()


def test_a_library_says_how_to_use_it_in_another_process(library):
    with pytest.raises(fsct.LibraryError, match="open it in each process"):
        pickle.dumps(library.classify)


@pytest.mark.parametrize(("version", "cause"), [(2, "newer fsct"), ("1", "without quotes")])
def test_exported_poses_of_another_format_are_refused_with_the_cause(
    model, tmp_path, version, cause
):
    (path := tmp_path / "poses.json").write_text(json.dumps({"fsct_poses": version}))
    with pytest.raises(fsct.LibraryError, match=cause):
        fsct.ExportedPoses(model, path)


def test_an_earlier_releases_library_names_the_default_bundle(tmp_path):
    image_model = fsct.load(stored.unpack("0.3.0/image-bundle", tmp_path))
    with fsct.Library(image_model, stored.copy("0.3.0/library.db", tmp_path)) as library:
        assert list(library.unusable()) == ["Krieger – 戦士"]  # noqa: RUF001
        assert library.needed_bundle().startswith("the default bundle")
