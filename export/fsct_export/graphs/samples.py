"""Drawn inputs for every graph, with the torch model's outputs: a bundle's checks."""

from collections.abc import Iterator

import numpy as np
import torch

from fsct import mannequin
from fsct.bundle.checks import Arrays, Case
from fsct.tracking import regions
from fsct_core.model import FewShotModel
from fsct_export.graphs.modules import graphs_of

SIZES = ((640, 480), (270, 480), (1280, 720), (97, 131))
CLASSES = (1, 2, 7, 50)


@torch.no_grad()
def cases(model: FewShotModel) -> list[Case]:
    found = [Case(inputs, {}) for inputs in _inputs(model)]
    for case in found:
        for name, graph in graphs_of(model).items():
            outputs = graph(*map(torch.tensor, case.given(name).values()))
            case.outputs[name] = {key: value.numpy() for key, value in outputs.items()}
    return found


def _clear_of_edges(roi: np.ndarray, lean: int) -> np.ndarray:
    """A region nearby, none of whose 256 x 256 samples is within 1/512 of a pixel's edge.

    `frame` takes the nearest pixel, so a GPU's last digit could otherwise pick another one.
    The angle of a 7-24-25 triangle, on a side that 50 divides, puts all samples on one lattice.
    """
    x, y = roi[:2].round() + 1 / 512
    return np.array([x, y, 50 * np.ceil(roi[2] / 50), lean * np.arctan2(7, 24)], "f")


def _inputs(model: FewShotModel) -> Iterator[Arrays]:
    random = np.random.default_rng(0)
    for i, (size, classes, stance) in enumerate(
        zip(SIZES, CLASSES, mannequin.STANCES.values(), strict=False)
    ):
        scene = mannequin.Scene(size)
        image = mannequin.draw(stance, scene=scene)
        whole = torch.tensor(regions.whole(image))
        seen = model.backbone.look(torch.tensor(image), whole, careful=False)
        # Rows near a real embedding, where the scorer is most sensitive.
        vector = seen["embedding"].numpy()
        nearby = vector + 0.3 * vector.std() * random.normal(size=(max(classes, 10), len(vector)))
        yield {
            "image": image,
            "roi": _clear_of_edges(seen["next_roi"].numpy(), (0, 1, -1, 1)[i]),
            "angle": np.array(0.2 * i, "f"),
            "landmarks": mannequin.body(stance, scene=scene),
            "prototypes": nearby[:classes].astype("f"),
            "embeddings": nearby[::-1][: 1 + i * i].astype("f"),
        }
