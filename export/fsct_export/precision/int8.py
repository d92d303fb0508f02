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

_WEIGHTED = ("Conv", "MatMul", "Gemm")
_LEAST_WEIGHTS = 1024
# A row's largest weight over its median. BlazePose's last layer has 150, and alone caused four
# fifths of the landmarks' error.
_WIDEST_SPAN = 30


def quantise_weights(
    model: onnx.ModelProto, calibration: list[Arrays], *, foldable: bool
) -> onnx.ModelProto:
    """A `foldable` weight turns back into floats on loading, and so runs at full speed."""
    graph = model.graph
    storage.unpack(graph)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    uses = Counter(name for node in graph.node for name in node.input)
    layers = {node.input[1]: node for node in graph.node if _is_worth_it(node, weights)}
    # The 1 x 1 convolutions, which are most of a mobile network, are rounded with care.
    careful = {
        name: node
        for name, node in layers.items()
        if weights[name].dims[2:] == [1, 1] and _attribute(node, "group", 1) == 1
        if len(node.input) == 3 and uses[name] == uses[node.input[2]] == 1
    }
    moments = rounding.moments_of(model, {node.input[0] for node in careful.values()}, calibration)
    nodes = []
    for name, node in layers.items():
        values = numpy_helper.to_array(weights[name])
        axis = 0 if node.op_type == "Conv" or _attribute(node, "transB", 0) else values.ndim - 1
        turned = np.moveaxis(values, axis, 0)
        rows = turned.reshape(len(turned), -1)
        scales = rounding.scales_of(rows)
        if name in careful and node.input[0] in moments:
            steps, shift = rounding.compensated(rows, scales, moments[node.input[0]])
            bias = weights[node.input[2]]
            bias.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(bias) + shift, bias.name))
        else:
            steps = rounding.nearest(rows, scales)
        steps = np.moveaxis(steps.reshape(turned.shape), 0, axis)
        store = storage.store_as_steps if foldable else storage.store_dequantised
        nodes += store(graph, name, steps, scales[:, 0], axis)
    storage.replace_nodes(graph, [*nodes, *graph.node])
    kept = onnx.GraphProto(initializer=[t for t in graph.initializer if t.name not in layers])
    del graph.initializer[:]
    graph.initializer.extend(kept.initializer)
    if foldable:
        storage.store_as_float16(graph)
    return model


def _is_worth_it(node: onnx.NodeProto, weights: dict[str, onnx.TensorProto]) -> bool:
    """First and depthwise layers are small and suffer most, as do rows that outliers rule."""
    tensor = weights.get(node.input[1]) if node.op_type in _WEIGHTED else None
    if tensor is None or tensor.data_type != TensorProto.FLOAT:
        return False
    if math.prod(tensor.dims) < _LEAST_WEIGHTS or min(tensor.dims[:2]) <= 3:
        return False
    if node.op_type != "Conv":
        return True
    rows = np.abs(numpy_helper.to_array(tensor)).reshape(tensor.dims[0], -1)
    spans = [row.max() / np.median(row[row > 0]) for row in rows if row.any()]
    return bool(spans and np.median(spans) < _WIDEST_SPAN)


def _attribute(node: onnx.NodeProto, name: str, default: int) -> int:
    return next((attribute.i for attribute in node.attribute if attribute.name == name), default)


def quantise_network(model: onnx.ModelProto, calibration: Iterable[Arrays]) -> onnx.ModelProto:
    storage.unpack(model.graph)
    chosen = [model.graph.node[i].name for i in network_nodes(model.graph)]
    if not chosen:
        return model
    logging.disable(logging.WARNING)  # the quantiser advises through the root logger
    try:
        with tempfile.TemporaryDirectory() as scratch:
            quantization.quantize_static(
                model,
                out := Path(scratch, "model.onnx"),
                _Reader(calibration),
                op_types_to_quantize=[*_WEIGHTED, "Relu", "Clip", "Add", "MaxPool"],
                nodes_to_quantize=chosen,
                per_channel=True,
                reduce_range=True,  # full weights overflow on x86 processors without VNNI
                extra_options={"ActivationSymmetric": True, "QuantizeBias": False},
            )
            return onnx.load(out)
    finally:
        logging.disable(logging.NOTSET)


class _Reader(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[Arrays]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> Arrays | None:
        return next(self._inputs, None)
