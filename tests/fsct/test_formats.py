"""Stored samples open whole. Damaged and foreign files are refused by name, and left alone."""

import json
import shutil
import sqlite3
from contextlib import closing

import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct.bundle import checks
from fsct.bundle.manifest import MANIFEST, Manifest
from fsct.coaching import history
from fsct.coaching.routines.saved import Shelf
from fsct_export import folders
from tests import stored
from tests.stored import SAMPLES
from tests.support import picture, stranger

LIBRARY = (SAMPLES / "library-1.db").read_bytes()


@pytest.fixture
def bundle(tmp_path):
    return stored.bundle(tmp_path)


def test_a_format_1_library(model, tmp_path):
    sample = fsct.Library(model, stored.copy("library-1.db", tmp_path))
    assert sample.poses == {"tree": 1, "warrior": 1}
    assert [sample.classify(stranger(pose)).label for pose in sample.poses] == ["tree", "warrior"]
    steps = Shelf(sample).find("Sample").steps
    assert [step.title for step in steps] == ["tree, left side", "Rest"]
    assert history.load(sample)[0].held == 5


def test_a_format_1_bundle_with_its_checks_and_poses(bundle):
    model = fsct.load(bundle)
    gaps = checks.replay(checks.read(bundle), model.bundle.run, "fp32")
    assert (gaps.keys(), folders.changed(bundle)) == (model.manifest.graphs.keys(), [])
    poses = fsct.ExportedPoses(model)
    for pose in ("tree", "warrior"):
        assert poses.classify(picture(pose)).label == pose
    assert poses.tracker().update(picture("tree"), 0).scores.keys() == {"tree", "warrior"}


def test_a_format_1_manifest_of_a_pose_bundle(tmp_path):
    written = json.loads(stored.copy("pose-bundle-1.json", tmp_path).read_bytes())
    (tmp_path / "pose-bundle-1.json").rename(tmp_path / MANIFEST)
    for file in written["graphs"].values():
        (tmp_path / file).touch()
    manifest = Manifest.read(tmp_path)
    for part in ("search", "tracking"):
        found = json.loads(json.dumps(vars(getattr(manifest, part))))
        assert found.items() >= written[part].items()


def assert_refused(path, model, message=""):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    for attempt in (lambda: fsct.Library(model, path), lambda: fsct.Library(model).merge(path)):
        with pytest.raises(fsct.LibraryError, match=f"{path.name}.*{message}"):
            attempt()
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 99", "upgrade"),
        ("PRAGMA application_id = 1", "not a pose library"),
        ("DROP TABLE documents", "altered"),
        ("CREATE TRIGGER t AFTER INSERT ON embeddings BEGIN DELETE FROM examples; END", "altered"),
        ("DROP TABLE documents; CREATE VIEW documents AS SELECT 1 kind, 2 key, 3 json", "altered"),
        ("UPDATE examples SET picture = 'holiday.jpg'", "example 1 is malformed"),
        ("UPDATE examples SET body = x'00' WHERE id = 2", "example 2 is malformed"),
    ],
)
def test_a_library_that_is_newer_or_altered(model, tmp_path, script, message):
    with closing(sqlite3.connect(path := stored.copy("library-1.db", tmp_path))) as database:
        database.executescript(script)
    assert_refused(path, model, message)


def test_a_library_that_was_tidied_with_sqlite_still_opens(model, tmp_path):
    with closing(sqlite3.connect(path := stored.copy("library-1.db", tmp_path))) as database:
        database.executescript("ANALYZE; VACUUM")
    assert fsct.Library(model, path).poses == {"tree": 1, "warrior": 1}


@pytest.mark.parametrize(
    "content",
    [b"\n", b"my notes" * 128, LIBRARY[:-1], LIBRARY[:-512], LIBRARY[:-4096], LIBRARY[:4096]],
    ids=len,
)
def test_a_library_that_is_cut_short_or_another_kind_of_file(model, library_file, content):
    library_file.write_bytes(content)
    assert_refused(library_file, model)


@pytest.mark.parametrize("checked_whole", [0, len(LIBRARY)])
def test_a_library_with_a_lost_page_of_a_table(model, tmp_path, monkeypatch, checked_whole):
    monkeypatch.setattr("fsct.library.database._CHECKED_WHOLE", checked_whole)
    path = stored.copy("library-1.db", tmp_path)
    with fsct.Library(model, path) as poses:
        pages = poses.store.run("SELECT rootpage FROM sqlite_master WHERE name = tbl_name")
    for (page,) in pages:
        path.write_bytes(LIBRARY[: 4096 * (page - 1)] + b"\xff" * 4096 + LIBRARY[4096 * page :])
        assert_refused(path, model)


@given(st.integers(0, len(LIBRARY) - 1), st.binary(min_size=1, max_size=600))
def test_damage_anywhere_in_a_library_is_harmless_or_a_clear_error(
    model, tmp_path_factory, place, noise
):
    path = tmp_path_factory.mktemp("damaged") / "poses.db"
    damaged = (LIBRARY[:place] + noise + LIBRARY[place + len(noise) :])[: len(LIBRARY)]
    path.write_bytes(damaged)
    try:
        with fsct.Library(model, path) as poses:
            poses.store.examples()
            history.as_csv(history.load(poses))
            Shelf(poses).names()
    except fsct.LibraryError as error:
        assert "poses.db" in str(error)  # noqa: PT017
    assert path.read_bytes() == damaged


def test_a_damaged_routine_stops_a_merge_whole(library, tmp_path):
    with closing(sqlite3.connect(path := stored.copy("library-1.db", tmp_path))) as database:
        database.executescript("UPDATE documents SET json = '{' WHERE kind = 'routine'")
    with pytest.raises(fsct.LibraryError, match=r"library-1\.db is damaged: a routine"):
        library.merge(path)
    assert (library.poses, history.load(library)) == ({"tree": 1, "warrior": 1}, [])


@pytest.mark.parametrize(
    "name", ["bundle.json", "embed.onnx", "checks.bin", "poses.json", "engines/gpu/frame.engine"]
)
def test_a_bundle_with_a_link_out_of_it(bundle, tmp_path, name):
    (link := bundle / name).parent.mkdir(parents=True, exist_ok=True)
    link.touch()
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    for attempt in (fsct.load, folders.bundle_files):
        with pytest.raises(fsct.BundleError, match=f"{link.name} leads out"):
            attempt(bundle)


def test_a_link_to_a_bundle_and_links_beside_its_files_are_fine(bundle, tmp_path):
    (bundle / "my photos").symlink_to(tmp_path)
    (tmp_path / "latest").symlink_to(bundle)
    assert fsct.load(tmp_path / "latest").embed(picture("tree")).vector is not None


def test_a_bundle_that_names_files_outside_it(bundle, tmp_path):
    shutil.copy(bundle / "score.onnx", tmp_path)
    (bundle / "SHA256SUMS").write_text("0  ../score.onnx")
    with pytest.raises(fsct.BundleError, match="leads out"):
        folders.changed(bundle)
    about = json.loads((bundle / MANIFEST).read_bytes())
    for name in ("../score.onnx", str(tmp_path / "score.onnx")):
        about["graphs"]["score"] = name
        (bundle / MANIFEST).write_text(json.dumps(about))
        with pytest.raises(fsct.BundleError, match=r"score\.onnx"):
            fsct.load(bundle)


def test_a_graph_with_external_data(bundle):
    path = bundle / "embed.onnx"
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="weights")
    with pytest.raises(fsct.BundleError, match=r"embed\.onnx takes weights from another file"):
        fsct.load(bundle)


def test_a_graph_with_a_damaged_weight(bundle):
    content = bytearray((bundle / "embed.onnx").read_bytes())
    content[len(content) // 2] ^= 1
    (bundle / "embed.onnx").write_bytes(content)
    with pytest.raises(fsct.BundleError, match=r"embed\.onnx has changed"):
        fsct.load(bundle).embed(picture("tree"))


def test_a_bundle_that_is_exported_again_while_in_use(bundle):
    model, path = fsct.load(bundle), bundle / MANIFEST
    path.write_text(path.read_text().replace(model.manifest.fingerprint, "another"))
    with pytest.raises(fsct.BundleError, match="replaced while in use"):
        model.embed(picture("tree"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace(b'"fsct_poses": 1', b'"fsct_poses": 2'), "upgrade"),
        (lambda text: text[:-9], "not a file of exported poses"),
        (lambda text: text.replace(b"[[", b"[[0, "), "not a file of exported poses"),
        (lambda _: LIBRARY, "not a file of exported poses"),
        (lambda _: b"[" * 10**5, "not a file of exported poses"),
    ],
)
def test_exported_poses_that_are_newer_or_damaged(bundle, damage, message):
    (bundle / "poses.json").write_bytes(damage((bundle / "poses.json").read_bytes()))
    with pytest.raises(fsct.LibraryError, match=rf"poses\.json.*{message}.{{0,210}}$"):
        fsct.ExportedPoses(fsct.load(bundle))
