import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import numpy_helper

from fsct_export.precision import streams

# A residual block, whose sum is read by a 1 x 1 convolution and by a padded filter.
BLOCK = """
    <ir_version: 9, opset_import: ["" : 18]>
    graph (float[1, 4, 8, 8] x) => (float[1, 4, 8, 8] mixed, float[1, 4, 8, 8] filtered) {
        first = Conv(x, w0, b0)
        expanded = Conv(first, w1, b1)
        hidden = Relu(expanded)
        projected = Conv(hidden, w2, b2)
        sum = Add(first, projected)
        mixed = Conv(sum, w3, b3)
        filtered = Conv<pads = [1, 1, 1, 1]>(sum, w4, b4)
    }"""


def run(model, x, names):
    probe = onnx.ModelProto.FromString(model.SerializeToString())
    probe.graph.output.append(onnx.ValueInfoProto(name="sum"))
    return onnxruntime.InferenceSession(probe.SerializeToString()).run(names, {"x": x})


@settings(max_examples=10)
@given(st.integers(0, 99))
def test_a_stream_becomes_standard_and_the_outputs_stay(seed):
    random, model = np.random.default_rng(seed), onnx.parser.parse_model(BLOCK)
    for i, side in enumerate((1, 1, 1, 1, 3)):
        kernel, bias = random.normal(size=(4, 4, side, side)), random.normal(0, 20, 4)
        for name, values in ((f"w{i}", kernel), (f"b{i}", bias)):
            model.graph.initializer.append(numpy_helper.from_array(values.astype("f"), name))
    x = random.normal(size=(1, 4, 8, 8)).astype("f")
    expected = run(model, x, ["mixed", "filtered"])
    streams.standardise(model, {"w0", "w1", "w2"}, [{"x": x}])
    *found, stream = run(model, x, ["mixed", "filtered", "sum"])
    assert np.array(found) == pytest.approx(np.array(expected), abs=0.01)
    assert stream.mean((0, 2, 3)) == pytest.approx(0, abs=0.01)
    assert stream.std((0, 2, 3)) == pytest.approx(1, abs=0.01)
