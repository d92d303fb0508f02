import pytest

import fsct
from fsct.system.resources import asset
from fsct_export import pipeline
from fsct_export.options import Options
from tests.support import stranger


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_mobile_models_run_and_come_with_operators_and_a_report(taught, tmp_path, precision):
    pipeline.export(asset("bundle"), tmp_path, Options("mobile", precision, taught))
    assert not list(tmp_path.glob("*.onnx"))
    assert all(path.read_bytes()[4:8] == b"ORTM" for path in tmp_path.glob("*.ort"))
    assert fsct.ExportedPoses(fsct.load(tmp_path)).classify(stranger("tree")).label == "tree"
    assert "GridSample" in (tmp_path / "required_operators.config").read_text()
    report = (tmp_path / "usability.txt").read_text()
    assert ("NNAPI" in report, "CoreML" in report, str(tmp_path) in report) == (True, True, False)
