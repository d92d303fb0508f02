"""Poses go into an export only when asked for, stay in it, and are always named."""

import json
import shutil

import pytest

import fsct
from fsct.bundle import integrity
from fsct.system.resources import asset
from fsct_app.cli.options import library_path
from fsct_export import pipeline, poses
from fsct_export.options import Options
from tests import support
from tests.stored import SAMPLES
from tests.support import stranger
from tools.drawn import save


@pytest.fixture
def out(with_poses, tmp_path):
    return shutil.copytree(with_poses, tmp_path / "out")


def test_poses_go_along_without_pictures_and_answer_as_the_library(with_poses, taught, tmp_path):
    document = json.loads((with_poses / "poses.json").read_bytes())
    assert list(document) == ["fsct_poses", "fingerprint", "labels", "prototypes"]
    model = fsct.load(with_poses)
    with fsct.Library(model, taught) as library:
        expected = library.classify(stranger("tree"))
    assert fsct.ExportedPoses(model).classify(stranger("tree")).scores == expected.scores
    flags = "--bundle", with_poses, "--library", with_poses / "poses.json"
    photo = save(stranger("warrior"), tmp_path / "a.png")
    assert ": warrior" in support.fsct("classify", photo, *flags).stdout


def test_poses_of_another_bundle_are_refused(with_poses, image_bundle):
    with pytest.raises(fsct.LibraryError, match="belongs to bundle"):
        fsct.ExportedPoses(fsct.load(image_bundle), with_poses / "poses.json")
    with pytest.raises(fsct.LibraryError, match="not a file of exported poses"):
        fsct.ExportedPoses(fsct.load(with_poses), with_poses / "bundle.json")


def test_the_users_own_poses_go_in_on_request_and_else_are_named(taught, tmp_path):
    export = "export", "--out", tmp_path / "out"
    assert support.invoke(*export).stdout.endswith("- poses: none\n")
    library_path(None).parent.mkdir(parents=True)
    shutil.copy(taught, library_path(None))

    said = support.invoke(*export).stdout.splitlines()[-1]
    assert all(words in said for words in ("left out", "“tree”, “warrior”", "--my-poses"))
    assert poses.names_in(tmp_path / "out") == []

    said = support.invoke(*export, "--my-poses").stdout
    assert said.endswith("without pictures: “tree”, “warrior”\n")
    assert poses.names_in(tmp_path / "out") == ["tree", "warrior"]


def test_my_poses_needs_some_and_makes_no_library(tmp_path):
    said = support.fsct("export", "--my-poses", "--out", tmp_path / "out", status=1).stderr
    assert "taught no poses yet" in said
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("source", [None, asset("bundle")])
def test_an_earlier_exports_poses_stay(with_poses, out, source):
    assert f"poses kept from {out}: “tree”, “warrior”" in pipeline.export(source, out)
    assert integrity.sums(out) == integrity.sums(with_poses)


def test_the_poses_of_an_earlier_releases_export_stay(tmp_path):
    """The default model's graphs stand in for the sample's, which are too large to keep."""
    out = shutil.copytree(SAMPLES / "0.3.0/pose-bundle", tmp_path / "out")
    for graph in json.loads((out / "bundle.json").read_bytes())["graphs"].values():
        shutil.copy(asset("bundle") / graph, out)
    integrity.write_sums(out)
    before = json.loads((out / "poses.json").read_bytes())
    pipeline.export(None, out)
    after = json.loads((out / "poses.json").read_bytes())
    assert after == before | {"fingerprint": fsct.load().manifest.fingerprint}


def test_poses_that_cannot_stay_stop_the_export(with_poses, image_bundle, out):
    for source, options in ((image_bundle, Options()), (None, Options(precision="int8"))):
        with pytest.raises(fsct.FsctError, match=r"--library.*--out.*--replace"):
            pipeline.export(source, out, options)
    assert integrity.sums(out) == integrity.sums(with_poses)
    with pytest.raises(fsct.FsctError, match="give their --library"):
        pipeline.export(with_poses, out.with_name("new"), Options(precision="fp16"))


def test_a_library_takes_the_place_of_earlier_poses(library, library_file, shots, out):
    library.add("star", [shots["star"]])
    library.remove("warrior")
    notes = pipeline.export(None, out, Options(library=library_file))
    assert notes[-1] == f"poses that are no longer in {out}: “warrior”"
    assert poses.names_in(out) == ["star", "tree"]


def test_a_library_brings_earlier_poses_to_a_new_model(image_bundle, taught, out):
    pipeline.export(image_bundle, out, Options(library=taught))
    assert fsct.ExportedPoses(fsct.load(out)).prototypes().names == ["tree", "warrior"]


def test_a_long_list_of_names_is_cut_short():
    assert poses.listing([f"pose {i}" for i in range(3000)]).endswith("“pose 49” and 2,950 more")
