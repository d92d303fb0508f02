import shutil
from importlib.util import find_spec

import numpy as np
import onnx
import pytest
from onnx import TensorProto

import fsct
from fsct.bundle import checks
from fsct.bundle.devices import engines
from fsct.bundle.manifest import Manifest
from fsct.system.resources import asset
from fsct_export import pipeline
from fsct_export.options import Options
from fsct_export.precision import conversion, int8_activations, int8_weights, rounding
from tests import stored
from tests.support import stranger

TARGET = "tensorrt" if find_spec("tensorrt_rtx") else "onnx"  # so that TensorRT must take them too


def size(folder):
    return sum(path.stat().st_size for path in folder.iterdir() if path.is_file())


def types_into(path, operator):
    graph = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    kinds = {value.name: value.type.tensor_type.elem_type for value in graph.value_info}
    return {kinds.get(node.input[0]) for node in graph.node if node.op_type == operator}


def test_fp16_is_in_the_network_and_not_in_the_geometry(taught, tmp_path):
    pipeline.export(asset("bundle"), tmp_path, Options(TARGET, "fp16", taught))
    assert types_into(tmp_path / "embed.onnx", "Conv") == {TensorProto.FLOAT16}
    assert types_into(tmp_path / "embed.onnx", "Floor") == {TensorProto.FLOAT}
    assert fsct.ExportedPoses(fsct.load(tmp_path)).classify(stranger("tree")).label == "tree"


def test_int8_is_smaller_computes_in_eight_bits_and_names_the_same_poses(model, taught, tmp_path):
    notes = pipeline.export(asset("bundle"), tmp_path, Options("onnx", "int8", taught))
    assert notes[0] == "weights and activations are int8"
    for graph in ("frame", "embed", "detect"):
        assert TensorProto.UINT8 in types_into(tmp_path / f"{graph}.onnx", "DequantizeLinear")
    assert size(tmp_path) <= 0.7 * size(asset("bundle"))
    small = fsct.load(tmp_path)
    assert small.manifest.fingerprint != model.manifest.fingerprint
    exported = fsct.ExportedPoses(small)
    for pose in ("tree", "warrior"):
        assert exported.tracker().update(stranger(pose), 0).label == pose


def test_tensorrt_takes_a_pose_models_int8_weights(tmp_path):
    pytest.importorskip("tensorrt_rtx", reason="TensorRT-RTX has no wheel for this system")
    manifest = Manifest.read(folder := shutil.copytree(asset("bundle"), tmp_path / "bundle"))
    for graph, file in manifest.graphs.items():
        # Calibration changes the weights' values, and nothing that TensorRT parses.
        model = int8_weights.quantise(onnx.load(folder / file), [], foldable=False)
        onnx.save(model, folder / file)
        assert engines.build(folder, manifest, graph)


@pytest.mark.parametrize("target", [TARGET, "mobile"])
def test_an_image_model_gets_int8_activations_from_the_users_pictures(
    image_bundle, things, tmp_path, target, monkeypatch
):
    # Untrained features are full of near ties.
    monkeypatch.setattr(conversion, "MAX_ACCURACY_LOSS", 5)
    notes = pipeline.export(image_bundle, tmp_path, Options(target, "int8", data=things))
    assert notes[0] == "weights and activations are int8"
    assert "on 120 of your pictures" in notes[1]


def test_a_graph_that_fails_its_checks_keeps_fp32_activations(
    image_bundle, things, tmp_path, monkeypatch
):
    def on_grey_pictures(model, inputs, quantise=int8_activations.quantise_encoder):
        return quantise(model, [given | {"image": 0 * given["image"] + 120} for given in inputs])

    monkeypatch.setattr(conversion, "MAX_ACCURACY_LOSS", 5)
    monkeypatch.setattr(int8_activations, "quantise_encoder", on_grey_pictures)
    notes = pipeline.export(image_bundle, tmp_path, Options(precision="int8", data=things))
    assert notes[0].endswith("failed the checks: embed")
    assert types_into(tmp_path / "embed.onnx", "QuantizeLinear") == set()


def test_an_image_bundle_with_a_frame_graph_converts_too(tmp_path):
    source = stored.bundle(tmp_path)
    (source / "poses.json").unlink()
    pipeline.export(source, out := tmp_path / "out", Options(precision="fp16"))
    assert types_into(out / "frame.onnx", "Conv") == {TensorProto.FLOAT16}
    assert Manifest.read(out).format == 1


def test_an_export_that_loses_accuracy_fails_and_says_so(
    image_bundle, things, tmp_path, monkeypatch
):
    monkeypatch.setitem(checks.TOLERANCE, "int8", np.inf)
    monkeypatch.setattr(int8_activations, "quantise_encoder", lambda model, _: model)
    monkeypatch.setattr(rounding, "nearest", lambda rows, *_: np.ones_like(rows, np.int8))
    with pytest.raises(fsct.FsctError, match=r"nothing was written.*int8 may lose 1 point"):
        pipeline.export(image_bundle, tmp_path / "out", Options(precision="int8", data=things))
    assert not (tmp_path / "out").exists()
