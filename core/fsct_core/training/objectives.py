"""What a training step minimises: the loss on an episode or, in pretraining, on a batch."""

import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.data import episodes
from fsct_core.data.preprocessing import PreprocessedClasses
from fsct_core.model import FewShotModel
from fsct_core.settings import Recipe
from fsct_core.training import losses

_METRIC_HEAD_DIM = 64


class Objective(nn.Module):
    """Augments and embeds a batch, and adds the backbone's own losses to the subclass's."""

    def __init__(self, model: FewShotModel, data: PreprocessedClasses, recipe: Recipe) -> None:
        super().__init__()
        self.model, self.data, self.recipe = model, data, recipe
        width = model.backbone.feature_dim
        self.head = nn.Linear(width, _METRIC_HEAD_DIM) if recipe.metric_loss else nn.Identity()

    def draw_batch(self) -> episodes.Batch:
        raise NotImplementedError

    def loss(self, embeddings: Tensor, classes: Tensor, shots: int) -> Tensor:
        raise NotImplementedError

    def forward(self, inputs: Tensor, classes: Tensor, shots: int) -> Tensor:
        """The fields of a `Batch` -> the whole loss."""
        backbone, recipe = self.model.backbone, self.recipe
        inputs = inputs.to(backbone.device)
        view = backbone.augment(inputs) if recipe.augment else inputs
        second_view = backbone.augment(inputs) if recipe.contrast else None
        embeddings, backbone_loss = self._embed(view)
        second = None if second_view is None else backbone(second_view.flatten(0, 1))
        loss = backbone_loss + self.loss(embeddings.unflatten(0, inputs.shape[:2]), classes, shots)
        if second is not None:
            pooled = (self.model.shape.maps(x).mean(1) for x in (embeddings, second))
            loss = loss + recipe.contrast * losses.info_nce(*pooled)
        return loss

    def _embed(self, inputs: Tensor) -> tuple[Tensor, Tensor | float]:
        """Inputs (groups, examples, ...) -> flat embeddings, and the backbone's own loss.

        The metric loss goes through a head that is thrown away: it keeps only what tells the
        training classes apart, and the features before it did a point better on held-out poses.
        """
        backbone = self.model.backbone
        if not self.recipe.metric_loss:
            return backbone(inputs.flatten(0, 1)), 0.0
        embeddings, features = backbone.forward_with_features(inputs.flatten(0, 1))
        metric = losses.metric_loss(self.head(features).unflatten(0, inputs.shape[:2]))
        distillation = losses.distillation_loss(embeddings[:, : backbone.shape.dim], features)
        return embeddings, metric + distillation


class EpisodicObjective(Objective):
    """Classify an episode's queries from its support set."""

    def draw_batch(self) -> episodes.Batch:
        repeat_classes = self.recipe.augment and self.model.backbone.synthesises_classes
        return episodes.draw_training_episode(self.data.inputs, self.recipe, repeat_classes)

    def loss(self, embeddings: Tensor, classes: Tensor, shots: int) -> Tensor:
        names = self.data.names_of(classes.tolist())
        return losses.episode_loss(self.model, embeddings, shots, names, self.recipe)


class PretrainingObjective(Objective):
    """Tell all training classes apart with a linear layer (BaseTransformers, equation 9)."""

    def __init__(self, model: FewShotModel, data: PreprocessedClasses, recipe: Recipe) -> None:
        super().__init__(model, data, recipe)
        self.classifier = nn.Linear(model.shape.width, len(data.inputs))

    def draw_batch(self) -> episodes.Batch:
        return episodes.draw_pretraining_batch(self.data.inputs, self.recipe.batch)

    def loss(self, embeddings: Tensor, classes: Tensor, shots: int) -> Tensor:
        return F.cross_entropy(self.classifier(embeddings[:, 0]), classes.to(embeddings.device))
