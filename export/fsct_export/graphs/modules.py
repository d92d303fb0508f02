"""The torch module behind each of a bundle's graphs. All are thin wrappers of one model."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from fsct.bundle.manifest import INPUTS
from fsct.skeleton import COLUMNS, LANDMARKS
from fsct.tracking.settings import THUMBNAIL
from fsct_core.backbones.base import Outputs
from fsct_core.backbones.pose import motion
from fsct_core.backbones.pose.backbone import PoseBackbone
from fsct_core.model import FewShotModel

DYNAMIC_AXES = {
    "image": {0: "height", 1: "width"},
    "prototypes": {0: "rows"},
    "embeddings": {0: "count"},
    "rois": {0: "people"},
}


class ExportWrapper(nn.Module):
    """One function of the model as a module, which is what torch's exporter takes."""

    def __init__(self, model: FewShotModel, name: str, function: Callable[..., Outputs]) -> None:
        super().__init__()
        self.model = model
        self.function = function
        self.inputs = INPUTS[name]

    def forward(self, *inputs: Tensor) -> Outputs:
        return self.function(self.model, *inputs)

    def example(self) -> tuple[Tensor, ...]:
        """Inputs to trace with. A dynamic size must be 2 or more, and unlike the others."""
        examples = {
            "image": torch.zeros(90, 120, 3, dtype=torch.uint8),
            "roi": torch.tensor([60.0, 45, 80, 0]),
            "rois": torch.tensor([60.0, 45, 80, 0]).repeat(5, 1),
            "angle": torch.zeros(()),
            "reference": torch.zeros(THUMBNAIL, THUMBNAIL),
            "landmarks": torch.ones(LANDMARKS, COLUMNS),
            "prototypes": torch.ones(7, self.model.shape.width),
            "embeddings": torch.ones(11, self.model.shape.width),
        }
        return tuple(examples[name] for name in self.inputs)


def _frame(model: FewShotModel, image: Tensor, roi: Tensor, prototypes: Tensor) -> Outputs:
    embedded = model.backbone.embed_region(image, roi, full=False)
    scored = model.decide(embedded["embedding"][None], prototypes)
    return {name: batch[0] for name, batch in scored.items()} | embedded


def _frames(model: FewShotModel, image: Tensor, rois: Tensor, prototypes: Tensor) -> Outputs:
    assert isinstance(model.backbone, PoseBackbone)
    embedded = model.backbone.embed_regions(image, rois)
    return model.decide(embedded["embedding"], prototypes) | embedded


def _embed(model: FewShotModel, image: Tensor, roi: Tensor) -> Outputs:
    return model.backbone.embed_region(image, roi, full=True)


def _prototype(model: FewShotModel, embeddings: Tensor) -> Outputs:
    return {"prototypes": model.rule(embeddings[None])[0]}


def graphs_of(model: FewShotModel) -> dict[str, ExportWrapper]:
    """Each graph's name -> its module.

    An image backbone has one network, so its `frame` would be a second copy of `embed`.
    """
    functions: dict[str, Callable[..., Outputs]] = {
        "embed": _embed,
        "prototype": _prototype,
        "score": FewShotModel.decide,
    }
    if model.backbone.finds_people:
        functions = {
            "frame": _frame,
            **functions,
            "detect": lambda model, image, angle: model.backbone.detect(image, angle),
            "describe": lambda model, landmarks: model.backbone.describe(landmarks),
            "motion": lambda _, image, roi, reference: motion.compare(image, roi, reference),
            "frames": _frames,
        }
    return {name: ExportWrapper(model, name, f).eval() for name, f in functions.items()}
