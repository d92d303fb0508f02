import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import TensorProto

from fsct_export.precision import float16


def test_the_geometry_keeps_every_digit():
    """It shares a constant with the network, and float16 holds neither that nor its input."""
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["" : 18]>
        graph (float[1, 1, 2, 2] image, float roi) => (float[1, 1, 2, 2] map, float next_roi)
        <float[1, 1, 1, 1] first = {0.5}, float[1, 1, 1, 1] last = {2}, float shift = {0.1}> {
            features = Conv(image, first)
            shifted = Add(features, shift)
            map = Conv(shifted, last)
            moved = Add(roi, shift)
            next_roi = Neg(moved)
        }""")
    converted = float16.convert(model)
    onnx.checker.check_model(converted, full_check=True)
    kinds = {tensor.name: tensor.data_type for tensor in converted.graph.initializer}
    assert (kinds["first"], kinds["shift"]) == (TensorProto.FLOAT16, TensorProto.FLOAT)
    inputs = {"image": np.ones((1, 1, 2, 2), np.float32), "roi": np.array(4097, np.float32)}
    features, roi = onnxruntime.InferenceSession(converted.SerializeToString()).run(None, inputs)
    assert features == pytest.approx(1.2, abs=1e-3)
    assert roi == -(np.float32(4097) + np.float32(0.1))
