from dataclasses import replace

import pytest

import fsct
from fsct.bundle import checks
from fsct.bundle.manifest import INPUTS
from fsct.system.resources import asset
from fsct_core.checkpoint import Checkpoint
from fsct_core.settings import Architecture
from fsct_export import pipeline
from fsct_export.source import same_model
from tests.support import ROOT, picture


def test_the_shipped_bundle_is_what_the_shipped_checkpoint_exports_to(model, tmp_path):
    pipeline.export(Checkpoint.load("default"), tmp_path / "bundle")
    fresh = fsct.load(tmp_path / "bundle")
    replayed = checks.replay(checks.read(fresh.bundle.folder), model.bundle.run, "fp32")
    assert replayed.keys() == INPUTS.keys()

    # Another release of torch may write other bytes for the same graph.
    def essence(manifest):
        about = manifest.provenance
        kept = {"model": Architecture(**about["architecture"]), "training": about["training"]}
        return replace(manifest, fingerprint="", provenance=kept)

    assert essence(fresh.manifest) == essence(model.manifest)
    assert same_model(fresh.bundle.folder, asset("bundle"))
    assert not any(
        str(ROOT).encode() in file.read_bytes() for file in (tmp_path / "bundle").iterdir()
    )


def test_assets_stay_under_25_megabytes():
    assert sum(file.stat().st_size for file in asset("").rglob("*") if file.is_file()) < 25e6


def test_an_image_bundle_stores_its_encoder_once_and_still_tracks(image_bundle):
    model = fsct.load(image_bundle)
    assert (model.manifest.format, [*model.manifest.graphs]) == (2, ["embed", "prototype", "score"])
    assert {path.stem for path in image_bundle.glob("*.onnx")} == model.manifest.graphs.keys()
    library = fsct.Library(model)
    for pose in ("tree", "warrior"):
        library.add(pose, picture(pose))
    tracked = library.tracker().update(picture("warrior"), 0)
    assert tracked.scores == pytest.approx(library.classify(picture("warrior")).scores)
    assert tracked.scores["warrior"] > tracked.scores["tree"]
