"""A bundle's graphs as torch modules: thin, named views on one model."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from fsct.bundle.checks import INPUTS
from fsct.skeleton import COLUMNS, LANDMARKS
from fsct_core.backbones.base import Outputs
from fsct_core.backbones.pose.backbone import PoseBackbone
from fsct_core.model import FewShotModel

# The dynamic axes of the inputs that have any.
AXES = {"image": {0: "height", 1: "width"}, "prototypes": {0: "rows"}, "embeddings": {0: "count"}}


class Graph(nn.Module):
    def __init__(self, model: FewShotModel, name: str, function: Callable[..., Outputs]) -> None:
        super().__init__()
        self.model, self.function, self.inputs = model, function, INPUTS[name]

    def forward(self, *inputs: Tensor) -> Outputs:
        return self.function(self.model, *inputs)

    def example(self) -> tuple[Tensor, ...]:
        """Inputs to trace with. A dynamic size must be 2 or more, and unlike the others."""
        examples = {
            "image": torch.zeros(90, 120, 3, dtype=torch.uint8),
            "roi": torch.tensor([60.0, 45, 80, 0]),
            "angle": torch.zeros(()),
            "landmarks": torch.ones(LANDMARKS, COLUMNS),
            "prototypes": torch.ones(7, self.model.shape.width),
            "embeddings": torch.ones(11, self.model.shape.width),
        }
        return tuple(examples[name] for name in self.inputs)


def _frame(model: FewShotModel, image: Tensor, roi: Tensor, prototypes: Tensor) -> Outputs:
    seen = model.backbone.look(image, roi, careful=False)
    decided = model.decide(seen["embedding"][None], prototypes)
    return {name: value[0] for name, value in decided.items()} | seen


def _embed(model: FewShotModel, image: Tensor, roi: Tensor) -> Outputs:
    return model.backbone.look(image, roi, careful=True)


def _prototype(model: FewShotModel, embeddings: Tensor) -> Outputs:
    return {"prototypes": model.rule(embeddings[None])[0]}


def graphs_of(model: FewShotModel) -> dict[str, Graph]:
    functions: dict[str, Callable[..., Outputs]] = {
        "frame": _frame,
        "embed": _embed,
        "prototype": _prototype,
        "score": FewShotModel.decide,
    }
    if isinstance(model.backbone, PoseBackbone):
        functions["detect"] = lambda m, *x: m.backbone.detect(*x)
        functions["describe"] = lambda m, *x: m.backbone.describe(*x)
    return {name: Graph(model, name, function).eval() for name, function in functions.items()}
