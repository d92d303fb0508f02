"""Record what `fsct.bundle.checks` replays: drawn inputs, and the torch model's outputs."""

from collections.abc import Iterator

import numpy as np
import torch

from fsct import mannequin
from fsct.bundle.checks import Arrays, Case
from fsct.tracking import regions
from fsct.tracking.settings import MAX_PEOPLE, THUMBNAIL
from fsct_core.backbones.pose import motion
from fsct_core.model import FewShotModel
from fsct_export.graphs.modules import graphs_of

# For each case: the picture's size, the number of prototype rows, which way the region leans,
# and the number of regions for `frames`.
_CASES = (
    ((640, 480), 1, 0, 1),
    ((270, 480), 2, 1, 2),
    ((1280, 720), 7, -1, 3),
    ((97, 131), 50, 1, MAX_PEOPLE),
)


@torch.no_grad()
def record(model: FewShotModel) -> list[Case]:
    cases = [Case(inputs, {}) for inputs in _inputs(model)]
    for case in cases:
        for graph, module in graphs_of(model).items():
            outputs = module(*map(torch.tensor, case.inputs_of(graph).values()))
            case.outputs[graph] = {name: value.numpy() for name, value in outputs.items()}
    return cases


def _inputs(model: FewShotModel) -> Iterator[Arrays]:
    random = np.random.default_rng(0)
    stances = list(mannequin.STANCES.values())
    for i, (size, rows, lean, people) in enumerate(_CASES):
        scene = mannequin.Scene(size)
        image = mannequin.draw(stances[i], scene=scene)
        whole = torch.tensor(regions.whole(image))
        outputs = model.backbone.embed_region(torch.tensor(image), whole, full=False)
        # Rows near a real embedding, where the scorer is most sensitive.
        vector = outputs["embedding"].numpy()
        nearby = vector + 0.3 * vector.std() * random.normal(size=(max(rows, 10), len(vector)))
        roi = _clear_of_pixel_edges(outputs["next_roi"].numpy(), lean)
        yield {
            "image": image,
            "roi": roi,
            "rois": np.array([[roi[0] + shift, *roi[1:]] for shift in range(people)], np.float32),
            "reference": _thumbnail_beside(image, roi),
            "angle": np.array(0.2 * i, np.float32),
            "landmarks": mannequin.body(stances[i], scene=scene),
            "prototypes": nearby[:rows].astype(np.float32),
            "embeddings": nearby[::-1][: 1 + i * i].astype(np.float32),
        }


def _thumbnail_beside(image: np.ndarray, roi: np.ndarray) -> np.ndarray:
    """What `motion` would have seen, had the camera since moved by a hundredth of the region."""
    earlier = torch.tensor(roi + roi[2] * np.array([0.01, -0.005, 0, 0], np.float32))
    blank = torch.zeros(THUMBNAIL, THUMBNAIL)
    return motion.compare(torch.tensor(image), earlier, blank)["thumbnail"].numpy()


def _clear_of_pixel_edges(roi: np.ndarray, lean: int) -> np.ndarray:
    """A region nearby, none of whose samples is within 1/512 of a pixel's edge.

    `frame` and `motion` take the nearest pixel, so a GPU's rounding could otherwise pick another.
    The angle of a 7-24-25 triangle, on a side that 50 divides, puts all samples on one lattice,
    whether there are 96, 128 or 256 a side.
    """
    x, y = roi[:2].round() + 1 / 512
    return np.array([x, y, 50 * np.ceil(roi[2] / 50), lean * np.arctan2(7, 24)], np.float32)
