import json
import shutil

import numpy as np
import pytest

import fsct
from fsct.bundle import checks
from fsct.system.resources import asset
from tests import stored
from tests.support import stranger


def test_the_checks_allow_for_another_devices_last_digits(model):
    def run(graph, **inputs):
        if "roi" in inputs:
            inputs["roi"] = inputs["roi"] * np.float32(1 + 5e-7)
        return model.bundle.run(graph, **inputs)

    assert checks.replay(checks.read(asset("bundle")), run, "fp32")["frame"] < 1e-4


def test_a_bundle_from_before_checks_runs_and_says_why_it_cannot_be_verified(tmp_path):
    old = shutil.copytree(asset("bundle"), tmp_path / "old", ignore=lambda *_: [checks.CHECKS])
    fields = json.loads((old / "bundle.json").read_bytes())
    del fields["precision"], fields["tracking"]
    (old / "bundle.json").write_text(json.dumps(fields))
    assert fsct.load(old).embed(stranger("tree")).vector is not None
    with pytest.raises(fsct.BundleError, match="export it again"):
        checks.read(old)


@pytest.mark.parametrize("keep", [0, 1, 100, -9])
def test_checks_that_were_cut_off_are_refused_in_plain_words(tmp_path, keep):
    (tmp_path / checks.CHECKS).write_bytes(asset("bundle/checks.bin").read_bytes()[:keep])
    with pytest.raises(fsct.BundleError, match=r"is damaged; copy or export the bundle again$"):
        checks.read(tmp_path)


def test_the_outputs_of_an_unknown_graph_are_not_replayed(tmp_path):
    model = fsct.load(folder := stored.bundle(tmp_path))
    cases = checks.read(folder)
    cases[0].outputs["segment"] = {"mask": np.zeros(4, np.float32)}
    checks.write(cases, folder)
    replayed = checks.replay(checks.read(folder), model.bundle.run, "fp32")
    assert replayed.keys() == model.manifest.graphs.keys()
