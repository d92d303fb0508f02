import json
from importlib.util import find_spec

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from onnx import TensorProto, helper

import fsct
from fsct.resources import asset
from fsct_export import pipeline
from fsct_export.pipeline import Options
from fsct_export.precision import agreement, conversion, rounding, storage
from fsct_export.precision.agreement import Answers
from tests import support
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


def test_int8_is_half_the_size_and_names_the_same_poses(model, taught, tmp_path):
    pipeline.export(asset("bundle"), tmp_path, Options("onnx", "int8", taught))
    pipeline.export(tmp_path, tmp_path, Options(TARGET))
    assert size(tmp_path) <= size(asset("bundle")) / 2
    small = fsct.load(tmp_path)
    assert small.manifest.fingerprint != model.manifest.fingerprint
    poses = fsct.ExportedPoses(small)
    for pose in ("tree", "warrior"):
        assert poses.tracker().update(stranger(pose), 0).label == pose
    with pytest.raises(fsct.FsctError, match="int8 already"):
        pipeline.export(tmp_path, tmp_path, Options(precision="fp16"))


@pytest.mark.parametrize("target", [TARGET, "mobile"])
def test_an_image_model_gets_int8_activations_from_the_users_pictures(
    image_bundle, things, tmp_path, target, monkeypatch
):
    monkeypatch.setattr(conversion, "LOSS", 5)  # untrained features are full of near ties
    notes = pipeline.export(image_bundle, tmp_path, Options(target, "int8", data=things))
    assert notes[0] == "weights and activations are int8"
    assert "on 120 of your pictures" in notes[1]


def test_an_export_that_loses_accuracy_fails_and_says_so(
    image_bundle, things, tmp_path, monkeypatch
):
    monkeypatch.setattr(rounding, "STEPS", 1)
    monkeypatch.setitem(conversion.checks.TOLERANCE, "int8", np.inf)
    monkeypatch.setattr(conversion.int8, "quantise_network", lambda model, _: model)
    monkeypatch.setattr(rounding, "nearest", lambda rows, _: np.ones_like(rows, np.int8))
    with pytest.raises(fsct.FsctError, match=r"nothing was written.*int8 may lose 1 point"):
        pipeline.export(image_bundle, tmp_path / "out", Options(precision="int8", data=things))
    assert not (tmp_path / "out").exists()


@given(st.integers(0, 99), st.floats(0, 1), st.sampled_from([0, 1]))
def test_stored_steps_unpack_to_the_weights(seed, zeros, axis):
    random = np.random.default_rng(seed)
    steps = random.integers(-127, 128, (128, 136), np.int8) * (random.random((128, 136)) > zeros)
    scales = random.random(steps.shape[axis], np.float32)
    graph = helper.make_graph([], "weights", [], [onnx.ValueInfoProto(name="w")])
    graph.node.extend(storage.store_as_steps(graph, "w", steps, scales, axis))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    (found,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})
    assert np.array_equal(found, steps * np.expand_dims(scales, 1 - axis))


@given(st.integers(0, 99))
def test_compensated_rounding_changes_outputs_less_and_keeps_zeros(seed):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(500, 4)) @ random.normal(size=(4, 24)) + 1
    rows = random.normal(size=(8, 24)) * (random.random((8, 24)) > 0.2)
    scales, padded = rounding.scales_of(rows), np.c_[inputs, np.ones(500)]
    steps, shift = rounding.compensated(rows, scales, padded.T @ padded)
    plain = inputs @ (rounding.nearest(rows, scales) * scales - rows).T
    assert np.linalg.norm(inputs @ (steps * scales - rows).T + shift) < np.linalg.norm(plain)
    assert not steps[rows == 0].any()


def test_agreement_counts_a_picture_without_a_person_as_wrong(model):
    classes = {pose: [support.picture(pose), stranger(pose)] for pose in ("tree", "warrior")}
    classes["tree"].append(support.picture(None))
    assert agreement.can_compare(classes)
    assert Answers.of(model, classes).given.tolist() == [0, -1, 1, 0, -1, 1]


def test_bench_sets_every_precision_beside_fp32(image_bundle):
    done = support.fsct("bench", image_bundle, "--frames", 5, "--device", "cpu", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["precision"] for row in rows] == ["fp32", "fp16", "int8"]
    assert rows[0]["size_mb"] > rows[1]["size_mb"] > rows[2]["size_mb"]
    assert rows[0]["agreement"] == 100
    assert all(0 < row["p50_ms"] <= row["p99_ms"] and row["memory_mb"] > 10 for row in rows)
