"""Whatever befalls an export, its folder holds the earlier one or the new one, whole."""

import shutil
import tempfile
from pathlib import Path

import pytest

import fsct
from fsct.bundle import integrity
from fsct_export import pipeline
from fsct_export.copying import copy_bundle
from fsct_export.destination import replacing_folder
from tests import mishaps, stored


@pytest.fixture
def source(tmp_path):
    return stored.bundle(tmp_path)


def export(source, out):
    """Leaves the source's poses out, which tells the new export from the old."""
    with replacing_folder(out) as draft:
        copy_bundle(source, draft)


@mishaps.forks
def test_an_export_that_is_killed_at_any_step(source, tmp_path):
    out, kinds = shutil.copytree(source, tmp_path / "out"), []
    for _ in mishaps.killed_at_each_step(lambda: export(source, out)):
        with pytest.raises(KeyboardInterrupt), replacing_folder(out):  # the next one fails too
            raise KeyboardInterrupt
        assert integrity.changed(out) == []
        kinds.append("old" if integrity.sums(out) == integrity.sums(source) else "new")
        assert fsct.load(out).manifest.width == 64
        shutil.rmtree(out)
        shutil.copytree(source, out)
    assert kinds == ["old"] * 5 + ["new"] * (len(kinds) - 5)


@mishaps.forks
def test_an_export_onto_a_full_disk(source, tmp_path):
    out = shutil.copytree(source, tmp_path / "out")
    assert f"cannot write {out}" in mishaps.run(lambda: export(source, out), mishaps.full_at(10**5))
    assert integrity.sums(out) == integrity.sums(source)
    assert {*tmp_path.iterdir()} == {source, out}


@mishaps.forks
def test_an_export_into_a_read_only_folder(source):
    with tempfile.TemporaryDirectory() as name:  # tmp_path is closed to other users
        out = shutil.copytree(source, Path(name, "out"))
        out.parent.chmod(0o555)
        message = mishaps.run(lambda: export(out, out), mishaps.without_privileges)
        assert message == f"cannot write {out}: Permission denied"
        assert integrity.sums(out) == integrity.sums(source)


@mishaps.forks
def test_of_two_exports_at_once_the_later_stays(source, tmp_path):
    with replacing_folder(out := tmp_path / "out") as draft:
        assert mishaps.run(lambda: export(source, out), lambda: None) == mishaps.DONE
        shutil.copytree(source, draft, dirs_exist_ok=True)
    assert (integrity.sums(out), integrity.changed(out)) == (integrity.sums(source), [])


def test_a_file_that_arrives_during_an_export_stays(source):
    with pytest.raises(fsct.FsctError, match="no export made"), replacing_folder(source):
        (source / "notes.txt").write_text("mine")
    assert ((source / "notes.txt").read_text(), integrity.changed(source)) == ("mine", [])


def test_export_replaces_only_what_it_made(image_bundle, with_poses, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(fsct.FsctError, match="not a bundle"):
        pipeline.export(image_bundle, tmp_path)
    out = shutil.copytree(with_poses, tmp_path / "out")
    for name, message in {"notes.txt": "no export made", "poses.json": "has changed"}.items():
        (out / name).write_text("mine")
        with pytest.raises(fsct.FsctError, match=message):
            pipeline.export(image_bundle, out)
        assert (out / name).read_text() == "mine"
        (out / name).unlink()
    pipeline.export(image_bundle, out)
    assert integrity.sums(out) == integrity.sums(image_bundle)
