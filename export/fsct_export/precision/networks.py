"""Tell a graph's neural network from the geometry and the scoring around it.

Only the network can do with fewer bits: float16 cannot even hold a pixel's index.
"""

from collections.abc import Iterable

import onnx

# A node's index, the values that lead to it, and those that it leads to.
Edge = tuple[int, Iterable[str], Iterable[str]]


def network_nodes(graph: onnx.GraphProto) -> set[int]:
    """The indices of the nodes from the first convolution to the last.

    In an image encoder, which has no landmarks to decode, the network ends at the embedding.
    """
    convolutions = {i for i, node in enumerate(graph.node) if node.op_type == "Conv"}
    outputs = {output.name for output in graph.output}
    is_image_encoder = "embedding" in outputs and "landmarks" not in outputs
    return nodes_between(graph, convolutions, ["embedding"] if is_image_encoder else None)


def nodes_between(
    graph: onnx.GraphProto, layers: set[int], ends: list[str] | None = None
) -> set[int]:
    """Those layers, and the nodes on any path from one to another, or else to the values `ends`."""
    nodes = list(enumerate(graph.node))
    outputs = [graph.node[i].output[0] for i in layers]
    downstream = _reachable(outputs, ((i, n.input, n.output) for i, n in nodes))
    upstream = _reachable(ends or outputs, ((i, n.output, n.input) for i, n in reversed(nodes)))
    return upstream & (downstream | layers)


def _reachable(starts: Iterable[str], edges: Iterable[Edge]) -> set[int]:
    """`edges` are in topological order, so one pass is enough."""
    values, indices = set(starts), set()
    for index, sources, targets in edges:
        if values.intersection(sources):
            values.update(name for name in targets if name)
            indices.add(index)
    return indices
