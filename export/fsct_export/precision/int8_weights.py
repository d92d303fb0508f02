"""Round a graph's weights to integers, with a scale for each output channel and zero point 0."""

import math
from collections import Counter

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from fsct.bundle.checks import Arrays
from fsct_export.precision import rounding, storage

WEIGHTED_OPERATORS = ("Conv", "MatMul", "Gemm")
_MAX_INTEGER = 127
_MIN_WEIGHTS = 1024
# An output channel's largest weight over its median. BlazePose's last layer has 150, and alone
# caused four fifths of the landmarks' error.
_MAX_OUTLIER_RATIO = 30
# BlazePose's last layer for 3D landmarks. In int8 it alone made their error 20 times as large.
_METRES_LAYER = ".metres."

Layers = dict[str, onnx.NodeProto]  # by the name of their weights


def quantise(
    model: onnx.ModelProto, calibration: list[Arrays], *, foldable: bool
) -> onnx.ModelProto:
    """Store weights in eight bits. `foldable` ones turn back into floats on loading."""
    graph = model.graph
    storage.restore_float32(graph)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    layers = {node.input[1]: node for node in graph.node if _is_worth_quantising(node, weights)}
    store = storage.store_as_foldable_int8 if foldable else storage.store_as_int8
    nodes = []
    for name, (integers, scales) in round_layers(model, layers, _MAX_INTEGER, calibration).items():
        nodes += store(graph, name, integers, scales, _channel_axis(layers[name], integers))
    storage.replace_nodes(graph, [*nodes, *graph.node])
    storage.remove_weights(graph, layers)
    if foldable:
        storage.store_as_float16(graph)
    return model


def round_layers(
    model: onnx.ModelProto, layers: Layers, limit: int, calibration: list[Arrays]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each layer's integers, up to `limit`, and scales. The biases change to make up for them."""
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    uses = Counter(name for node in model.graph.node for name in node.input)
    # The 1 x 1 convolutions, which are most of a mobile network, are rounded by GPTQ.
    pointwise = {
        name: node.input[0]
        for name, node in layers.items()
        if weights[name].dims[2:] == [1, 1] and _attribute(node, "group", 1) == 1
        if len(node.input) == 3 and uses[name] == uses[node.input[2]] == 1
    }
    moments = rounding.moments_of(model, set(pointwise.values()), calibration)
    rounded = {}
    for name, node in layers.items():
        values = numpy_helper.to_array(weights[name])
        axis = _channel_axis(node, values)
        channels_first = np.moveaxis(values, axis, 0)
        rows = channels_first.reshape(len(channels_first), -1)
        scales = rounding.scales_of(rows, limit)
        if pointwise.get(name) in moments:
            integers, shift = rounding.gptq(rows, scales, limit, moments[node.input[0]])
            bias = weights[node.input[2]]
            storage.assign(bias, numpy_helper.to_array(bias) + shift)
        else:
            integers = rounding.nearest(rows, scales, limit)
        rounded[name] = np.moveaxis(integers.reshape(channels_first.shape), 0, axis), scales[:, 0]
    return rounded


def _is_worth_quantising(node: onnx.NodeProto, weights: dict[str, onnx.TensorProto]) -> bool:
    """First and depthwise layers are small and lose the most, as do layers with outliers."""
    tensor = weights.get(node.input[1]) if node.op_type in WEIGHTED_OPERATORS else None
    if tensor is None or tensor.data_type != TensorProto.FLOAT or _METRES_LAYER in tensor.name:
        return False
    if math.prod(tensor.dims) < _MIN_WEIGHTS or min(tensor.dims[:2]) <= 3:
        return False
    if node.op_type != "Conv":
        return True
    rows = np.abs(numpy_helper.to_array(tensor)).reshape(tensor.dims[0], -1)
    ratios = [row.max() / np.median(row[row > 0]) for row in rows if row.any()]
    return bool(ratios and np.median(ratios) < _MAX_OUTLIER_RATIO)


def _channel_axis(node: onnx.NodeProto, weights: np.ndarray) -> int:
    return 0 if node.op_type == "Conv" or _attribute(node, "transB", 0) else weights.ndim - 1


def _attribute(node: onnx.NodeProto, name: str, default: int) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), default)
