"""Tell a graph's neural network from the geometry and the decisions around it.

Only the network can do with fewer bits: a pixel's index alone is past float16.
"""

from collections.abc import Iterable

import onnx


def network_nodes(graph: onnx.GraphProto) -> set[int]:
    """The places of the nodes from the first convolution to the last.

    An image encoder, which has no landmarks to decode, runs on to the embedding.
    """
    outputs = {output.name for output in graph.output}
    convolutions = [node.output[0] for node in graph.node if node.op_type == "Conv"]
    ends = convolutions if "landmarks" in outputs or "embedding" not in outputs else ["embedding"]
    nodes = list(enumerate(graph.node))
    after = _reached(convolutions, ((i, n.input, n.output) for i, n in nodes))
    before = _reached(ends, ((i, n.output, n.input) for i, n in reversed(nodes)))
    return before & (after | {i for i, node in nodes if node.op_type == "Conv"})


def _reached(
    starts: list[str], steps: Iterable[tuple[int, Iterable[str], Iterable[str]]]
) -> set[int]:
    values, places = set(starts), set()
    for place, sources, targets in steps:
        if values.intersection(sources):
            values.update(name for name in targets if name)
            places.add(place)
    return places
