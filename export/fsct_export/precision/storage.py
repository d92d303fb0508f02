"""Store a graph's weights in fewer bytes than it computes with."""

from collections.abc import Container

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_FLOAT16_PREFIX = "half."
_MIN_FLOAT16_WEIGHTS = 256  # fewer do not pay for the Cast node
_MAX_FLOAT16 = np.finfo(np.float16).max
_UINT8_OFFSET = 128


def store_as_float16(graph: onnx.GraphProto) -> None:
    """Halve the weights that lose nothing by it. Runtimes cast them back once, on loading."""
    for tensor in graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.dtype != np.float32 or weights.size < _MIN_FLOAT16_WEIGHTS:
            continue
        if np.abs(weights).max() <= _MAX_FLOAT16 and np.array_equal(
            half := weights.astype(np.float16), weights
        ):
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(half, _FLOAT16_PREFIX + name))
            cast = helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
            graph.node.insert(0, cast)


def restore_float32(graph: onnx.GraphProto) -> None:
    """Undo `store_as_float16`."""
    halves = [t for t in graph.initializer if t.name.startswith(_FLOAT16_PREFIX)]
    names = {tensor.name for tensor in halves}
    replace_nodes(graph, [node for node in graph.node if names.isdisjoint(node.input)])
    for tensor in halves:
        weights = numpy_helper.to_array(tensor).astype(np.float32)
        tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name.removeprefix(_FLOAT16_PREFIX)))


def store_as_int8(
    graph: onnx.GraphProto, name: str, integers: np.ndarray, scales: np.ndarray, axis: int
) -> list[onnx.NodeProto]:
    """Weights that keep eight bits in memory too. Returns the nodes that compute `name`."""
    inputs = [add_constant(graph, integers), add_constant(graph, scales)]
    return [helper.make_node("DequantizeLinear", inputs, [name], axis=axis)]


def store_as_foldable_int8(
    graph: onnx.GraphProto, name: str, integers: np.ndarray, scales: np.ndarray, axis: int
) -> list[onnx.NodeProto]:
    """The same in plain arithmetic, which runtimes fold into float weights on loading."""
    # TensorRT takes signed bytes only as the input of DequantizeLinear.
    unsigned = add_constant(graph, (integers.astype(np.int16) + _UINT8_OFFSET).astype(np.uint8))
    offset = add_constant(graph, np.array(_UINT8_OFFSET, np.float32))
    scale = add_constant(graph, scales.reshape(-1, *[1] * (integers.ndim - 1 - axis)))
    floats, signed = f"{unsigned}.float", f"{unsigned}.signed"
    return [
        helper.make_node("Cast", [unsigned], [floats], to=TensorProto.FLOAT),
        helper.make_node("Sub", [floats, offset], [signed]),
        helper.make_node("Mul", [signed, scale], [name]),
    ]


def assign(tensor: onnx.TensorProto, values: np.ndarray) -> None:
    tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float32), tensor.name))


def replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    copy = onnx.GraphProto(node=nodes)  # `nodes` may be the graph's own
    del graph.node[:]
    graph.node.extend(copy.node)


def remove_weights(graph: onnx.GraphProto, names: Container[str]) -> None:
    for i in reversed(range(len(graph.initializer))):
        if graph.initializer[i].name in names:
            del graph.initializer[i]


def add_constant(graph: onnx.GraphProto, array: np.ndarray) -> str:
    name = f"q{len(graph.initializer)}"
    graph.initializer.append(numpy_helper.from_array(array, name))
    return name
