import subprocess
import sys

import pytest

from fsct.bundle.manifest import Manifest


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
