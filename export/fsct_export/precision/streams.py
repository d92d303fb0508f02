"""Standardise the maps between a MobileNet's blocks, without changing the network's outputs.

A stream is such a map: 1 x 1 convolutions write it, and residual blocks add to it. In BlazePose's,
channels have means of over 200, so one int8 scale for the whole map leaves no digits for what
varies. With a mean of 0 and a deviation of 1 in each channel, one scale fits all.
"""

from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import helper, numpy_helper

from fsct.bundle.checks import Arrays
from fsct_export.precision import rounding, storage

ACTIVATIONS = ("Clip", "Relu")


@dataclass
class _Stream:
    writers: list[onnx.NodeProto] = field(default_factory=list)
    values: list[str] = field(default_factory=list)  # the first writer's output, then each sum


def standardise(model: onnx.ModelProto, layers: set[str], calibration: list[Arrays]) -> None:
    """Change the streams that the convolutions with those weights write."""
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    streams = _find(graph, layers)
    moments = rounding.moments_of(model, {stream.values[-1] for stream in streams}, calibration)
    restorers: dict[str, list[onnx.NodeProto]] = {}
    for stream in streams:
        mean, std = _mean_and_std(moments[stream.values[-1]])
        for writer in stream.writers:
            kernel, bias = (numpy_helper.to_array(weights[name]) for name in writer.input[1:])
            shift = mean if writer is stream.writers[0] else 0
            _assign(weights, writer, kernel / std[:, None, None, None], (bias - shift) / std)
        for reader in graph.node:
            if not reader.input or reader.input[0] not in stream.values or reader.op_type == "Add":
                continue
            if weights[reader.input[1]].dims[2:] == [1, 1]:
                kernel, bias = (numpy_helper.to_array(weights[name]) for name in reader.input[1:])
                folded = bias + kernel[:, :, 0, 0] @ mean
                _assign(weights, reader, kernel * std[:, None, None], folded)
            else:  # a filter pads the map with zeros, so the mean cannot go into its bias
                restorers[reader.output[0]] = _restore(graph, reader, mean, std)
    nodes = [new for node in graph.node for new in (*restorers.get(node.output[0], []), node)]
    storage.replace_nodes(graph, nodes)


def _find(graph: onnx.GraphProto, layers: set[str]) -> list[_Stream]:
    activated = {node.input[0] for node in graph.node if node.op_type in ACTIVATIONS}
    linear = {
        node.output[0]: node
        for node in graph.node
        if node.op_type == "Conv" and node.input[1] in layers and node.output[0] not in activated
    }
    streams = {value: _Stream([node], [value]) for value, node in linear.items()}
    for node in graph.node:
        if node.op_type == "Add" and node.input[0] in streams and node.input[1] in linear:
            stream = streams[node.output[0]] = streams.pop(node.input[0])
            stream.writers += streams.pop(node.input[1]).writers
            stream.values.append(node.output[0])
    return list(streams.values())


def _mean_and_std(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = moments[-1, -1]
    mean = moments[-1, :-1] / count
    return mean, np.sqrt(np.maximum(moments.diagonal()[:-1] / count - mean**2, 1e-6))


def _assign(
    weights: dict[str, onnx.TensorProto], node: onnx.NodeProto, *arrays: np.ndarray
) -> None:
    for name, array in zip(node.input[1:], arrays, strict=True):
        storage.assign(weights[name], array)


def _restore(
    graph: onnx.GraphProto, reader: onnx.NodeProto, mean: np.ndarray, std: np.ndarray
) -> list[onnx.NodeProto]:
    """Nodes that give `reader` the map as it was."""
    value = reader.input[0]
    scaled, restored = f"{reader.output[0]}.scaled_input", f"{reader.output[0]}.input"
    scale, shift = (
        storage.add_constant(graph, x.astype(np.float32)[:, None, None]) for x in (std, mean)
    )
    reader.input[0] = restored
    return [
        helper.make_node("Mul", [value, scale], [scaled]),
        helper.make_node("Add", [scaled, shift], [restored]),
    ]
