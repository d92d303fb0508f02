"""How a graph's weights are stored. Runtimes unpack them once, when loading."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_HALF = "half."
_LEAST_SPARSE = 2**14
_LARGEST_HALF = np.finfo(np.float16).max


def store_as_float16(graph: onnx.GraphProto) -> None:
    """Halve the weights that lose nothing by it."""
    for tensor in graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.dtype != np.float32 or weights.size < 256:
            continue
        if np.abs(weights).max() <= _LARGEST_HALF and np.array_equal(
            half := weights.astype(np.float16), weights
        ):
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(half, _HALF + name))
            graph.node.insert(0, cast(tensor.name, name, TensorProto.FLOAT))


def store_dequantised(
    graph: onnx.GraphProto, name: str, steps: np.ndarray, scales: np.ndarray, axis: int
) -> list[onnx.NodeProto]:
    """Eight-bit weights that stay so in memory. Returns the nodes that make `name` of them."""
    inputs = [_constant(graph, steps), _constant(graph, scales)]
    return [helper.make_node("DequantizeLinear", inputs, [name], axis=axis)]


def store_as_steps(
    graph: onnx.GraphProto, name: str, steps: np.ndarray, scales: np.ndarray, axis: int
) -> list[onnx.NodeProto]:
    """The same in plain arithmetic, which runtimes fold. Mostly zeros, they are a bit mask."""
    nodes: list[onnx.NodeProto] = []

    def node(operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else _constant(graph, x) for x in inputs]
        output = f"q{len(graph.initializer)}.{len(nodes)}"
        nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def floats(array: np.ndarray) -> str:
        # TensorRT takes signed bytes for quantised values only.
        unsigned = (array.astype(np.int16) + 128).astype(np.uint8)
        return node("Sub", node("Cast", unsigned, to=TensorProto.FLOAT), "q.offset")

    if all(tensor.name != "q.offset" for tensor in graph.initializer):
        graph.initializer.append(numpy_helper.from_array(np.array(128, "f"), "q.offset"))

    if np.mean(steps == 0) > 0.5 and steps.size % 8 == 0 and _LEAST_SPARSE <= steps.size < 2**24:
        bits = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], 1).view(np.int8)
        masks = node("Cast", np.packbits(steps != 0), to=TensorProto.INT32)
        mask = node("Reshape", node("Gather", floats(bits), masks), np.array([-1]))
        places = node("Mul", node("CumSum", mask, np.array(0)), mask)  # 0 for a zero
        table = floats(np.insert(steps[steps != 0], 0, 0))
        flat = node("Gather", table, node("Cast", places, to=TensorProto.INT32))
        unscaled = node("Reshape", flat, np.array(steps.shape))
    else:
        unscaled = floats(steps)
    node("Mul", unscaled, scales.reshape(-1, *[1] * (steps.ndim - 1 - axis)))
    nodes[-1].output[0] = name
    return nodes


def _constant(graph: onnx.GraphProto, array: np.ndarray) -> str:
    graph.initializer.append(numpy_helper.from_array(array, f"q{len(graph.initializer)}"))
    return graph.initializer[-1].name


def unpack(graph: onnx.GraphProto) -> None:
    """Undo `store_as_float16`."""
    for tensor in graph.initializer:
        if tensor.name.startswith(_HALF):
            weights = numpy_helper.to_array(tensor).astype(np.float32)
            tensor.CopyFrom(numpy_helper.from_array(weights, tensor.name.removeprefix(_HALF)))
    replace_nodes(graph, [n for n in graph.node if not any(i.startswith(_HALF) for i in n.input)])


def cast(source: str, target: str, kind: int) -> onnx.NodeProto:
    return helper.make_node("Cast", [source], [target], to=kind)


def replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    kept = onnx.GraphProto(node=nodes)
    del graph.node[:]
    graph.node.extend(kept.node)


def drop_unused(graph: onnx.GraphProto) -> None:
    used = {output.name for output in graph.output}.union(*(node.input for node in graph.node))
    for i in reversed(range(len(graph.initializer))):
        if graph.initializer[i].name not in used:
            del graph.initializer[i]
