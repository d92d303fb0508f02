"""Run a bundle beside the torch model that it came from."""

from collections.abc import Iterator

import numpy as np
import torch

from core.model import FewShotModel
from export.graphs import graphs_of
from fsct import FsctError, mannequin, regions
from fsct.bundle import Bundle

SIZES = ((640, 480), (270, 480), (1280, 720), (97, 131))
CLASSES = (1, 2, 7, 50)
# Relative, or absolute for values below 1. Float32 noise stays under 1e-3.
TOLERANCE = 5e-3

Inputs = dict[str, np.ndarray]


def compare(model: FewShotModel, bundle: Bundle) -> dict[str, float]:
    """Each graph's largest difference. Raises where one is past `TOLERANCE`."""
    graphs = graphs_of(model)
    worst = dict.fromkeys(graphs, 0.0)
    for inputs in _cases(model):
        for name, graph in graphs.items():
            given = {key: inputs[key] for key in graph.inputs}
            with torch.no_grad():
                expected = graph(*map(torch.tensor, given.values()))
            for output, value in bundle.run(name, **given).items():
                difference = _difference(expected[output].numpy(), value)
                if not difference <= TOLERANCE:  # NaN fails too
                    shapes = ", ".join(f"{key} {array.shape}" for key, array in given.items())
                    raise FsctError(
                        f"the exported {name} graph's {output} differs from torch's by "
                        f"{difference:.2g} at {shapes}; no bundle was written"
                    )
                worst[name] = max(worst[name], difference)
    return worst


def _difference(expected: np.ndarray, found: np.ndarray) -> float:
    if expected.shape != found.shape:
        return np.inf
    return float((np.abs(expected - found) / np.maximum(np.abs(expected), 1)).max())


def _cases(model: FewShotModel) -> Iterator[Inputs]:
    random = np.random.default_rng(0)
    for i, (size, classes, stance) in enumerate(
        zip(SIZES, CLASSES, mannequin.STANCES.values(), strict=False)
    ):
        scene = mannequin.Scene(size)
        image = mannequin.draw(stance, scene=scene)
        roi = regions.whole(image) + np.array([3, -2, 0, 0.1 * i], np.float32)
        with torch.no_grad():
            seen = model.backbone.look(torch.tensor(image), torch.tensor(roi), careful=False)
        # Rows near a real embedding, where the scorer is most sensitive.
        vector = seen["embedding"].numpy()
        nearby = (
            vector + 0.3 * vector.std() * random.normal(size=(classes + 3, len(vector)))
        ).astype("f")
        yield {
            "image": image,
            "roi": roi,
            "angle": np.array(0.2 * i, np.float32),
            "landmarks": mannequin.body(stance, scene=scene),
            "prototypes": nearby[3:],
            "embeddings": nearby[: 1 + i * i],
        }
