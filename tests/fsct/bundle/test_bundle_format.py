"""Stored samples open whole. Damaged and foreign files are refused by name, and left alone."""

import json
import shutil

import onnx
import pytest

import fsct
from fsct.bundle import checks, integrity
from fsct.bundle.manifest import MANIFEST
from fsct_export.copying import bundle_files
from tests import stored
from tests.support import picture


@pytest.fixture
def bundle(tmp_path):
    return stored.bundle(tmp_path)


def test_a_format_1_bundle_with_its_checks_and_poses(bundle):
    model = fsct.load(bundle)
    gaps = checks.replay(checks.read(bundle), model.bundle.run, "fp32")
    assert (gaps.keys(), integrity.changed(bundle)) == (model.manifest.graphs.keys(), [])
    poses = fsct.ExportedPoses(model)
    for pose in ("tree", "warrior"):
        assert poses.classify(picture(pose)).label == pose
    assert poses.tracker().update(picture("tree"), 0).scores.keys() == {"tree", "warrior"}


@pytest.mark.parametrize(
    "name", ["bundle.json", "embed.onnx", "checks.bin", "poses.json", "engines/gpu/frame.engine"]
)
def test_a_bundle_with_a_link_out_of_it(bundle, tmp_path, name):
    (link := bundle / name).parent.mkdir(parents=True, exist_ok=True)
    link.touch()
    link.symlink_to(link.rename(tmp_path / "elsewhere"))
    for attempt in (fsct.load, bundle_files):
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
        integrity.changed(bundle)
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
        (lambda _: (stored.SAMPLES / "library-1.db").read_bytes(), "not a file of exported poses"),
        (lambda _: b"[" * 10**5, "not a file of exported poses"),
    ],
)
def test_exported_poses_that_are_newer_or_damaged(bundle, damage, message):
    (bundle / "poses.json").write_bytes(damage((bundle / "poses.json").read_bytes()))
    with pytest.raises(fsct.LibraryError, match=rf"poses\.json.*{message}.{{0,210}}$"):
        fsct.ExportedPoses(fsct.load(bundle))
