import numpy as np
import onnx
import onnxruntime
from hypothesis import given
from hypothesis import strategies as st
from onnx import helper

from fsct_export.precision import storage


@given(
    st.integers(0, 99),
    st.sampled_from([0, 1]),
    st.sampled_from([storage.store_as_int8, storage.store_as_foldable_int8]),
)
def test_int8_weights_load_as_integers_times_scales(seed, axis, store):
    random = np.random.default_rng(seed)
    integers = random.integers(-127, 128, (12, 20), np.int8)
    scales = random.random(integers.shape[axis], np.float32)
    graph = helper.make_graph([], "weights", [], [onnx.ValueInfoProto(name="w")])
    graph.node.extend(store(graph, "w", integers, scales, axis))
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    (found,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {})
    assert np.array_equal(found, integers * np.expand_dims(scales, 1 - axis))
