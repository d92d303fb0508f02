import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import fsct
from fsct.bundle import checks
from fsct.bundle.manifest import Manifest
from fsct.resources import asset
from fsct_core.checkpoint import Checkpoint
from fsct_core.settings import Architecture
from fsct_export import folders, pipeline
from fsct_export.pipeline import Options
from tests import support
from tests.support import ROOT, save, stranger


def test_the_shipped_bundle_is_what_the_shipped_checkpoint_exports_to(model, tmp_path):
    pipeline.export(Checkpoint.load("default"), tmp_path / "bundle")
    fresh = fsct.load(tmp_path / "bundle")
    assert len(checks.replay(checks.read(fresh.bundle.folder), model.bundle.run, "fp32")) == 6

    # Another release of torch may write other bytes for the same graph.
    def essence(manifest):
        about = manifest.provenance
        kept = {"model": Architecture(**about["architecture"]), "training": about["training"]}
        return replace(manifest, fingerprint="", provenance=kept)

    assert essence(fresh.manifest) == essence(model.manifest)
    assert not any(
        str(ROOT).encode() in file.read_bytes() for file in (tmp_path / "bundle").iterdir()
    )


def test_the_checks_allow_for_another_devices_last_digits(model):
    def run(graph, **inputs):
        if "roi" in inputs:
            inputs["roi"] = inputs["roi"] * np.float32(1 + 5e-7)
        return model.bundle.run(graph, **inputs)

    assert checks.replay(checks.read(asset("bundle")), run, "fp32")["frame"] < 1e-4


def test_assets_stay_under_20_megabytes():
    assert sum(file.stat().st_size for file in asset("").rglob("*") if file.is_file()) < 20e6


@pytest.fixture
def drifted(image_bundle, tmp_path):
    """A bundle whose graphs are 1 % off what its checks expect."""
    folder = shutil.copytree(image_bundle, tmp_path / "drifted")
    cases = checks.read(folder)
    cases[-1].outputs["score"]["match"] -= 0.01
    checks.write(cases, folder)
    return folder


def test_a_mismatch_fails_and_leaves_the_earlier_export(drifted, with_poses, tmp_path):
    out = shutil.copytree(with_poses, tmp_path / "out")
    with pytest.raises(fsct.FsctError, match=r"nothing was written.*match differs from torch's"):
        pipeline.export(drifted, out)
    assert folders.sums(out) == folders.sums(with_poses)
    assert {entry.name for entry in tmp_path.iterdir()} == {"drifted", "out"}


def test_verify_passes_an_export_and_names_what_differs(with_poses, drifted):
    assert "Passed on cpu" in support.fsct("verify", with_poses, "--device", "auto").stdout
    assert "score graph's match differs" in support.fsct("verify", drifted, status=1).stderr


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
    assert folders.sums(out) == folders.sums(image_bundle)


def test_a_bundle_is_not_replaced_by_a_lesser_form_of_itself(image_bundle, with_poses, tmp_path):
    for options in (Options(precision="fp16"), Options("mobile")):
        with pytest.raises(fsct.FsctError, match="for good"):
            pipeline.export(image_bundle, image_bundle, options)
    with pytest.raises(fsct.FsctError, match="give their --library"):
        pipeline.export(with_poses, tmp_path, Options(precision="fp16"))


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


def test_an_earlier_manifest_is_exported_with_every_key_that_hosts_read(tmp_path):
    source = shutil.copytree(asset("bundle"), tmp_path / "earlier")
    about = json.loads((source / "bundle.json").read_bytes())
    del about["search"]["windows"], about["tracking"]
    (source / "bundle.json").write_text(json.dumps(about))
    (source / "SHA256SUMS").unlink()
    pipeline.export(source, tmp_path / "out")
    assert (tmp_path / "out/bundle.json").read_text() == asset("bundle/bundle.json").read_text()


def test_a_bundle_from_before_checks_runs_and_says_why_it_cannot_be_verified(tmp_path):
    old = shutil.copytree(asset("bundle"), tmp_path / "old", ignore=lambda *_: [checks.CHECKS])
    fields = json.loads((old / "bundle.json").read_bytes())
    del fields["precision"], fields["tracking"]
    (old / "bundle.json").write_text(json.dumps(fields))
    assert fsct.load(old).embed(stranger("tree")).vector is not None
    with pytest.raises(fsct.BundleError, match="export it again"):
        checks.read(old)


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_mobile_models_run_and_come_with_operators_and_a_report(taught, tmp_path, precision):
    pipeline.export(asset("bundle"), tmp_path, Options("mobile", precision, taught))
    assert not list(tmp_path.glob("*.onnx"))
    assert all(path.read_bytes()[4:8] == b"ORTM" for path in tmp_path.glob("*.ort"))
    assert fsct.ExportedPoses(fsct.load(tmp_path)).classify(stranger("tree")).label == "tree"
    assert "GridSample" in (tmp_path / "required_operators.config").read_text()
    report = (tmp_path / "usability.txt").read_text()
    assert ("NNAPI" in report, "CoreML" in report, str(tmp_path) in report) == (True, True, False)


def test_engines_build_from_a_bundle_without_torch(with_poses, tmp_path):
    pytest.importorskip("tensorrt_rtx", reason="TensorRT-RTX has no wheel for this system")
    program = (
        "import sys; sys.modules['torch'] = sys.modules['onnx'] = None; import export.__main__"
    )
    flags = "--bundle", with_poses, "--target", "tensorrt", "--out", tmp_path
    subprocess.run([sys.executable, "-c", program, *flags], check=True)
    engines = {path.stem: path.stat().st_size for path in tmp_path.glob("engines/*/*.engine")}
    assert engines.keys() == Manifest.read(tmp_path).graphs.keys()
    assert engines["frame"] > (tmp_path / "frame.onnx").stat().st_size
    assert (tmp_path / "poses.json").exists()
