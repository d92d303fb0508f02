"""Make a network compute in eight bits, with onnxruntime's quantiser.

Its weights get seven bits, since eight overflow on x86 processors without VNNI.
"""

import logging
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime import quantization

from fsct.bundle.checks import Arrays
from fsct_export.precision import int8_weights, storage, streams
from fsct_export.precision.networks import network_nodes, nodes_between

_MAX_INTEGER = 63
_TRUNK = ".trunk."  # in the names of weights, as core's BlazePose modules give them
_HEAD_START = ".head.0."  # the rest of the head has maps too small to gain, and loses the most
# The full network's first layers. In int8 they double the error of the landmarks' depth.
_SENSITIVE = re.compile(r"\.full\.trunk\.(stem|blocks\.[0-3])\.")
_DEPTHWISE_MULTIPLE = 16  # of channels; onnxruntime has no fast int8 kernel for other widths


def quantise_encoder(model: onnx.ModelProto, calibration: list[Arrays]) -> onnx.ModelProto:
    """An image backbone: symmetric and with float biases, the one form that TensorRT takes."""
    storage.restore_float32(model.graph)
    options = {"ActivationSymmetric": True, "QuantizeBias": False}
    signed = quantization.QuantType.QInt8
    return _quantise(model, network_nodes(model.graph), calibration, signed, options)


def quantise_trunk(
    model: onnx.ModelProto, calibration: list[Arrays], *, standardise: bool
) -> onnx.ModelProto:
    """A BlazePose network up to its head: unsigned, which onnxruntime runs fastest on a CPU."""
    graph = model.graph
    storage.restore_float32(graph)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    if standardise:
        streams.standardise(model, {name for name in weights if _TRUNK in name}, calibration)
    indices = {
        i
        for i, node in enumerate(graph.node)
        if node.op_type == "Conv" and _gains_speed(weights[node.input[1]])
        if not _SENSITIVE.search(node.input[1])
    }
    layers = {graph.node[i].input[1]: graph.node[i] for i in sorted(indices)}
    overrides = {}
    rounded = int8_weights.round_layers(model, layers, _MAX_INTEGER, calibration)
    for name, (integers, scales) in rounded.items():
        # Given these scales, the quantiser finds the same integers again.
        storage.assign(weights[name], integers * scales[:, None, None, None])
        overrides[name] = [
            {"axis": 0, "scale": np.array(scale), "zero_point": np.array(0, np.int8)}
            for scale in scales
        ]
    outputs = {node.output[0] for node in layers.values()}
    activations = {
        i
        for i, node in enumerate(graph.node)
        if node.op_type in streams.ACTIVATIONS and node.input[0] in outputs
    }
    chosen = nodes_between(graph, indices) | activations
    unsigned = quantization.QuantType.QUInt8
    return _quantise(model, chosen, calibration, unsigned, {"TensorQuantOverrides": overrides})


def _gains_speed(weights: onnx.TensorProto) -> bool:
    outputs, inputs = weights.dims[:2]
    reads_picture = inputs == 3
    is_odd_depthwise = inputs == 1 and outputs % _DEPTHWISE_MULTIPLE != 0
    in_trunk = _TRUNK in weights.name or _HEAD_START in weights.name
    return in_trunk and not reads_picture and not is_odd_depthwise


def _quantise(
    model: onnx.ModelProto,
    indices: set[int],
    calibration: list[Arrays],
    activation_type: quantization.QuantType,
    options: dict[str, Any],
) -> onnx.ModelProto:
    if not indices:
        return model
    logging.disable(logging.WARNING)  # the quantiser logs advice through the root logger
    try:
        with tempfile.TemporaryDirectory() as scratch:
            quantization.quantize_static(
                model,
                out := Path(scratch, "model.onnx"),
                _CalibrationReader(calibration),
                op_types_to_quantize=[
                    *int8_weights.WEIGHTED_OPERATORS,
                    *streams.ACTIVATIONS,
                    "Add",
                    "MaxPool",
                ],
                nodes_to_quantize=[model.graph.node[i].name for i in indices],
                per_channel=True,
                reduce_range=True,
                activation_type=activation_type,
                extra_options=options,
            )
            quantised = onnx.load(out)
    finally:
        logging.disable(logging.NOTSET)
    del quantised.graph.value_info[:]
    return quantised


class _CalibrationReader(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[Arrays]) -> None:
        self._inputs = iter(inputs)

    def get_next(self) -> Arrays | None:
        return next(self._inputs, None)
