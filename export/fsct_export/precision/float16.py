"""Make a graph's network compute in float16, with onnxruntime's converter.

The converter is given the network alone. On a whole graph it rounds every value between two nodes
to float16, even between nodes that it was told to leave, and that ruins the geometry.
"""

import onnx
from onnx import helper
from onnxruntime.quantization.onnx_model import ONNXModel
from onnxruntime.transformers.float16 import convert_float_to_float16

from fsct_export.precision import storage
from fsct_export.precision.networks import network_nodes


def convert(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    storage.restore_float32(graph)
    if indices := network_nodes(graph):
        network = convert_float_to_float16(_take_out(model, indices), keep_io_types=True).graph
        graph.node.extend(network.node)
        graph.initializer.extend(network.initializer)
        ONNXModel(model).topological_sort()
    storage.store_as_float16(graph)
    return model


def _take_out(model: onnx.ModelProto, indices: set[int]) -> onnx.ModelProto:
    """Move those nodes, and the weights that only they use, into a model of their own."""
    graph, typed = model.graph, onnx.shape_inference.infer_shapes(model).graph
    types = {value.name: value for value in (*typed.input, *typed.value_info, *typed.output)}
    for tensor in graph.initializer:
        types[tensor.name] = helper.make_tensor_value_info(
            tensor.name, tensor.data_type, tensor.dims
        )
    taken = [node for i, node in enumerate(graph.node) if i in indices]
    left = [node for i, node in enumerate(graph.node) if i not in indices]
    made = {name for node in taken for name in node.output}
    used = {name for node in taken for name in node.input if name}
    used_outside = {value.name for value in graph.output}.union(*(node.input for node in left))
    weights = {tensor.name for tensor in graph.initializer} & used - used_outside
    network = helper.make_graph(
        taken,
        "network",
        inputs=[types[name] for name in sorted(used - made - weights)],
        outputs=[types[name] for name in sorted(made & used_outside)],
        initializer=[tensor for tensor in graph.initializer if tensor.name in weights],
    )
    storage.replace_nodes(graph, left)
    storage.remove_weights(graph, weights)
    return helper.make_model(network, opset_imports=model.opset_import)
