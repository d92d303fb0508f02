"""Make a graph's network compute in float16. Its inputs and outputs stay float32."""

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

from fsct_export.precision import storage
from fsct_export.precision.networks import network_nodes

_SUFFIX = ".fp16"


def convert(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    storage.unpack(graph)
    network, floats = network_nodes(graph), _floats(model)
    weights = {tensor.name: tensor for tensor in graph.initializer}
    needed_whole = {output.name for output in graph.output}.union(
        *(node.input for i, node in enumerate(graph.node) if i not in network)
    )
    halved: set[str] = set()
    nodes = []
    for place, node in enumerate(graph.node):
        if place not in network:
            nodes.append(node)
            continue
        # Resize takes its scales as float32, whatever it resizes.
        for i, name in enumerate(node.input[: 1 if node.op_type == "Resize" else None]):
            if name not in floats:
                continue
            if name not in halved and name in weights:
                half = numpy_helper.to_array(weights[name]).astype(np.float16)
                graph.initializer.append(numpy_helper.from_array(half, name + _SUFFIX))
            elif name not in halved:
                nodes.append(storage.cast(name, name + _SUFFIX, TensorProto.FLOAT16))
            halved.add(name)
            node.input[i] = name + _SUFFIX
        nodes.append(node)
        for i, name in enumerate(node.output):
            if name in floats:
                halved.add(name)
                node.output[i] = name + _SUFFIX
                if node.op_type == "Cast":
                    next(a for a in node.attribute if a.name == "to").i = TensorProto.FLOAT16
                if name in needed_whole:
                    nodes.append(storage.cast(name + _SUFFIX, name, TensorProto.FLOAT))
    storage.replace_nodes(graph, nodes)
    storage.drop_unused(graph)
    storage.store_as_float16(graph)
    return model


def _floats(model: onnx.ModelProto) -> set[str]:
    graph = onnx.shape_inference.infer_shapes(model).graph
    values = (*graph.input, *graph.value_info, *graph.output)
    kinds = {value.name: value.type.tensor_type.elem_type for value in values}
    kinds |= {tensor.name: tensor.data_type for tensor in graph.initializer}
    return {name for name, kind in kinds.items() if kind == TensorProto.FLOAT}
