"""An export never swaps the user's own model for the shipped one unasked."""

import shutil

import pytest

import fsct
from fsct.bundle import integrity
from fsct.bundle.manifest import Manifest
from fsct.system.resources import asset
from fsct_export import pipeline, poses
from fsct_export.options import Options
from fsct_export.source import same_model
from tests import stored, support


@pytest.fixture
def own(tmp_path):
    """An export of another model than the shipped one, with poses."""
    return stored.bundle(tmp_path)


def fingerprint(folder):
    return Manifest.read(folder).fingerprint


def test_without_a_source_the_earlier_model_stays(own):
    before = fingerprint(own)
    said = support.invoke("export", "--out", own).stdout
    assert f"kept the model in {own}" in said
    assert (fingerprint(own), poses.names_in(own)) == (before, ["tree", "warrior"])


@pytest.mark.parametrize("options", [Options(precision="int8"), Options("mobile")])
def test_a_model_that_cannot_stay_is_not_replaced(own, options):
    before = integrity.sums(own)
    with pytest.raises(fsct.FsctError, match=r"cannot keep it.*--ckpt.*--out.*--replace"):
        pipeline.export(None, own, options)
    with pytest.raises(fsct.FsctError, match="for good"):
        pipeline.export(own, own, options)
    assert integrity.sums(own) == before


def test_replace_exports_the_shipped_model_and_says_what_went(own):
    said = support.invoke("export", "--out", own, "--replace").stdout
    assert f"replaced the model that was in {own}" in said
    assert f"no longer in {own}: “tree”, “warrior”" in said
    assert (fingerprint(own), poses.names_in(own)) == (fingerprint(asset("bundle")), [])


def test_a_source_that_is_given_replaces_the_model_and_says_so(image_bundle, tmp_path):
    out = shutil.copytree(image_bundle, tmp_path / "out")
    assert f"replaced the model that was in {out}" in pipeline.export(asset("bundle"), out)
    assert fingerprint(out) == fingerprint(asset("bundle"))
    assert not any("model" in note for note in pipeline.export(None, out))


def test_a_model_is_known_by_its_outputs_not_by_its_files(own, image_bundle, tmp_path):
    pipeline.export(image_bundle, half := tmp_path / "half", Options(precision="fp16"))
    assert fingerprint(half) != fingerprint(image_bundle)
    assert same_model(half, image_bundle)
    assert not same_model(own, image_bundle)
    with pytest.raises(fsct.FsctError, match="fp16 already"):
        pipeline.export(half, tmp_path / "out", Options(precision="int8"))
