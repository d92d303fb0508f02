"""The default backbone: BlazePose's landmarks, then a learned embedding."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from torch import Tensor

from fsct.bundle.manifest import Search
from fsct_core.backbones.base import Backbone, Outputs, Shape
from fsct_core.backbones.pose import figures, synthesis
from fsct_core.backbones.pose import landmarks as sightings
from fsct_core.backbones.pose.blazepose import inference
from fsct_core.backbones.pose.blazepose.networks import Landmarker, Networks
from fsct_core.backbones.pose.embedding import PoseEmbedding
from fsct_core.backbones.weights import load_into
from fsct_core.settings import Architecture, Recipe


class PoseBackbone(Backbone):
    shape = Shape(PoseEmbedding.DIM, side_dim=PoseEmbedding.SIDE_DIM)
    image_size = Landmarker.SIZE
    feature_dim = PoseEmbedding.WIDTH
    licence = "Apache-2.0; BlazePose's weights are Google's, Apache-2.0"
    method = "fsct-residual"
    invents = True
    search = Search()
    recipe = Recipe(
        epochs=4,
        episodes=500,
        ways=64,
        shots=(1, 1, 2, 3, 5),
        queries=2,
        learning_rate=2e-3,
        weight_decay=0.05,
        anneal=True,
        metric_loss=True,
        augment=True,
        mixed_precision=False,
    )
    pretrained: Networks

    def __init__(self, settings: Architecture) -> None:
        super().__init__(settings)
        self.pretrained = Networks()
        self.embedding = PoseEmbedding()

    def initialise(self, weights: Path | None) -> bool:
        if weights is not None:
            load_into(self.embedding, weights)
        return weights is not None

    def fixed_weights(self) -> Iterator[Tensor]:
        return self.pretrained.parameters()

    def prepare(self, files: Iterable[Path], *, varied: bool) -> Iterator[Tensor | None]:
        for bodies in sightings.collect(files, varied=varied):
            yield None if bodies is None else figures.from_bodies(bodies)

    def vary(self, classes: Tensor) -> Tensor:
        return synthesis.invent(classes.cpu()).to(classes.device)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.embedding(inputs)

    def with_features(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        features = self.embedding.features(inputs)
        return self.embedding.finish(features.detach()), features[:, : self.feature_dim]

    def look(self, image: Tensor, roi: Tensor, *, careful: bool) -> Outputs:
        if careful:
            seen = inference.study(self.pretrained.full, image, roi)
        else:
            seen = inference.glance(self.pretrained.fast, image, roi)
        return seen | self.describe(seen["landmarks"])

    def detect(self, image: Tensor, angle: Tensor) -> Outputs:
        return inference.detect(self.pretrained.detector, image, angle)

    def describe(self, landmarks: Tensor) -> Outputs:
        return {"embedding": self(figures.from_bodies(landmarks[None]))[0]}
