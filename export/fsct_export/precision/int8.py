"""Eight-bit weights and, given calibration inputs, eight-bit activations in the network.

Everything is symmetric, with zero point 0 and float biases: the one form that TensorRT takes.
"""

import logging
import math
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from onnxruntime import quantization

from fsct.bundle.checks import Arrays
from fsct_export.precision import rounding, storage
from fsct_export.precision.networks import network_nodes

_WEIGHTED_OPERATORS = ("Conv", "MatMul", "Gemm")
_MIN_WEIGHTS = 1024
# An output channel's largest weight over its median. BlazePose's last layer has 150, and alone
# caused four fifths of the landmarks' error.
_MAX_OUTLIER_RATIO = 30


def quantise_weights(
    model: onnx.ModelProto, calibration: list[Arrays], *, foldable: bool
) -> onnx.ModelProto:
    """A `foldable` weight turns back into floats on loading, and so runs at full speed."""
    graph = model.graph
    storage.restore_float32(graph)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    uses = Counter(name for node in graph.node for name in node.input)
    layers = {node.input[1]: node for node in graph.node if _is_worth_quantising(node, weights)}
    # The 1 x 1 convolutions, which are most of a mobile network, are rounded by GPTQ.
    pointwise = {
        name: node
        for name, node in layers.items()
        if weights[name].dims[2:] == [1, 1] and _attribute(node, "group", 1) == 1
        if len(node.input) == 3 and uses[name] == uses[node.input[2]] == 1
    }
    moments = rounding.moments_of(
        model, {node.input[0] for node in pointwise.values()}, calibration
    )
    nodes = []
    for name, node in layers.items():
        values = numpy_helper.to_array(weights[name])
        axis = 0 if node.op_type == "Conv" or _attribute(node, "transB", 0) else values.ndim - 1
        channels_first = np.moveaxis(values, axis, 0)
        rows = channels_first.reshape(len(channels_first), -1)
        scales = rounding.scales_of(rows)
        if name in pointwise and node.input[0] in moments:
            integers, shift = rounding.gptq(rows, scales, moments[node.input[0]])
            bias = weights[node.input[2]]
            bias.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(bias) + shift, bias.name))
        else:
            integers = rounding.nearest(rows, scales)
        integers = np.moveaxis(integers.reshape(channels_first.shape), 0, axis)
        store = storage.store_as_foldable_int8 if foldable else storage.store_as_int8
        nodes += store(graph, name, integers, scales[:, 0], axis)
    storage.replace_nodes(graph, [*nodes, *graph.node])
    storage.remove_weights(graph, layers)
    if foldable:
        storage.store_as_float16(graph)
    return model


def _is_worth_quantising(node: onnx.NodeProto, weights: dict[str, onnx.TensorProto]) -> bool:
    """First and depthwise layers are small and lose the most, as do layers with outliers."""
    tensor = weights.get(node.input[1]) if node.op_type in _WEIGHTED_OPERATORS else None
    if tensor is None or tensor.data_type != TensorProto.FLOAT:
        return False
    if math.prod(tensor.dims) < _MIN_WEIGHTS or min(tensor.dims[:2]) <= 3:
        return False
    if node.op_type != "Conv":
        return True
    rows = np.abs(numpy_helper.to_array(tensor)).reshape(tensor.dims[0], -1)
    ratios = [row.max() / np.median(row[row > 0]) for row in rows if row.any()]
    return bool(ratios and np.median(ratios) < _MAX_OUTLIER_RATIO)


def _attribute(node: onnx.NodeProto, name: str, default: int) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), default)


def quantise_activations(model: onnx.ModelProto, calibration: Iterable[Arrays]) -> onnx.ModelProto:
    storage.restore_float32(model.graph)
    chosen = [model.graph.node[i].name for i in network_nodes(model.graph)]
    if not chosen:
        return model
    logging.disable(logging.WARNING)  # the quantiser logs advice through the root logger
    try:
        with tempfile.TemporaryDirectory() as scratch:
            quantization.quantize_static(
                model,
                out := Path(scratch, "model.onnx"),
                _CalibrationReader(calibration),
                op_types_to_quantize=[*_WEIGHTED_OPERATORS, "Relu", "Clip", "Add", "MaxPool"],
                nodes_to_quantize=chosen,
                per_channel=True,
                reduce_range=True,  # full weights overflow on x86 processors without VNNI
                extra_options={"ActivationSymmetric": True, "QuantizeBias": False},
            )
            return onnx.load(out)
    finally:
        logging.disable(logging.NOTSET)


class _CalibrationReader(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[Arrays]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> Arrays | None:
        return next(self._inputs, None)
