"""The default backbone: BlazePose's landmarks, then a learned embedding."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from torch import Tensor

from fsct.tracking.settings import Search
from fsct_core.backbones.base import Backbone, Outputs, Shape
from fsct_core.backbones.pose import extraction, keypoints, synthesis
from fsct_core.backbones.pose.blazepose import inference
from fsct_core.backbones.pose.blazepose.networks import BlazePose, Landmarker
from fsct_core.backbones.pose.blazepose.weights import load_shipped
from fsct_core.backbones.pose.embedding import PoseEmbedding
from fsct_core.backbones.weights import digest, load_into
from fsct_core.settings import Architecture, Recipe


class PoseBackbone(Backbone):
    shape = Shape(PoseEmbedding.DIM, side_dim=PoseEmbedding.SIDE_DIM)
    image_size = Landmarker.SIZE
    feature_dim = PoseEmbedding.WIDTH
    licence = "Apache-2.0; BlazePose's weights are Google's, Apache-2.0"
    finds_people = True
    synthesises_classes = True
    search = Search(refinements=2)  # the default is for bundles with an earlier fast network
    default_method = "fsct-residual"
    default_recipe = Recipe(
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
    pretrained: BlazePose

    def __init__(self, settings: Architecture) -> None:
        super().__init__(settings)
        self.pretrained = BlazePose()
        self.embedding = PoseEmbedding()

    def load_pretrained(self, folder: Path | None) -> None:
        load_shipped(self.pretrained)
        if folder is not None:
            from fsct_core.backbones.pose.blazepose.importer import import_into

            import_into(self.pretrained, folder)

    def pretrained_digest(self) -> str:
        # The fast network only approximates the full one, so a checkpoint works with any.
        weights = self.pretrained.state_dict()
        return digest(tensor for name, tensor in weights.items() if not name.startswith("fast."))

    def initialise(self, weights: Path | None) -> bool:
        if weights is not None:
            load_into(self.embedding, weights)
        return weights is not None

    def frozen_weights(self) -> Iterator[Tensor]:
        return self.pretrained.parameters()

    def preprocess(self, files: Iterable[Path], *, for_augment: bool) -> Iterator[Tensor | None]:
        for landmarks in extraction.extract_landmarks(files, with_variants=for_augment):
            yield None if landmarks is None else keypoints.from_landmarks(landmarks)

    def augment(self, inputs: Tensor) -> Tensor:
        return synthesis.synthesise(inputs.cpu()).to(inputs.device)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.embedding(inputs)

    def forward_with_features(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        features = self.embedding.features(inputs)
        return self.embedding.project(features.detach()), features[:, : self.feature_dim]

    def embed_region(self, image: Tensor, roi: Tensor, *, full: bool) -> Outputs:
        if full:
            outputs = inference.run_full(self.pretrained.full, image, roi)
        else:
            outputs = inference.run_fast(self.pretrained.fast, image, roi)
        return outputs | self.describe(outputs["landmarks"])

    def embed_regions(self, image: Tensor, rois: Tensor) -> Outputs:
        """`embed_region` by the fast network, for regions (N, 4) as one batch."""
        outputs = inference.run_fast(self.pretrained.fast, image, rois)
        return outputs | {"embedding": self(keypoints.from_landmarks(outputs["landmarks"]))}

    def detect(self, image: Tensor, angle: Tensor) -> Outputs:
        return inference.detect(self.pretrained.detector, image, angle)

    def describe(self, landmarks: Tensor) -> Outputs:
        return {"embedding": self(keypoints.from_landmarks(landmarks[None]))[0]}
