"""What one step of training draws, and the loss on it: episodes, or plain classification."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.data.preprocessing import Prepared
from fsct_core.model import FewShotModel
from fsct_core.settings import Recipe
from fsct_core.training.losses import episode_loss, info_nce, likeness_loss, metric_loss

_HEAD = 64


class Objective(nn.Module):
    """All randomness comes from torch's generators, which the loop seeds for each epoch."""

    def __init__(self, model: FewShotModel, prepared: Prepared, recipe: Recipe) -> None:
        super().__init__()
        self.model, self.recipe, self._inputs = model, recipe, prepared.inputs
        width = model.backbone.feature_dim
        self.head = nn.Linear(width, _HEAD) if recipe.metric_loss else nn.Identity()

    def draw(self) -> tuple[Tensor, Tensor, int]:
        """Inputs (groups, examples, ...), each group's class, and the number of shots."""
        raise NotImplementedError

    def loss(self, embeddings: Tensor, classes: Tensor, shots: int) -> Tensor:
        raise NotImplementedError

    def forward(self, inputs: Tensor, classes: Tensor, shots: int) -> Tensor:
        backbone, recipe = self.model.backbone, self.recipe
        inputs, classes = inputs.to(backbone.device), classes.to(backbone.device)
        views = [backbone.augment(inputs) if recipe.augment else inputs]
        if recipe.contrast:
            views.append(backbone.augment(inputs))
        first, loss = self._embed(views[0])
        second = [backbone(view.flatten(0, 1)) for view in views[1:]]
        loss = loss + self.loss(first.unflatten(0, inputs.shape[:2]), classes, shots)
        if second:
            pooled = (self.model.shape.maps(view).mean(1) for view in (first, *second))
            loss = loss + recipe.contrast * info_nce(*pooled)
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
        loss = metric_loss(self.head(features).unflatten(0, inputs.shape[:2]))
        return embeddings, loss + likeness_loss(embeddings[:, : backbone.shape.dim], features)

    def _examples(self, classes: Tensor, count: int) -> Tensor:
        """`count` different pictures of each class, each as any of its variants."""
        groups = [self._inputs[c] for c in classes.tolist()]
        return torch.stack(
            [
                group[torch.randperm(len(group))[:count], torch.randint(group.shape[1], (count,))]
                for group in groups
            ]
        )


class Episodes(Objective):
    """Fitted to the data: no more ways or examples than it has."""

    def __init__(
        self, model: FewShotModel, prepared: Prepared, recipe: Recipe, allowed: Tensor
    ) -> None:
        super().__init__(model, prepared, recipe)
        self._allowed = allowed.to(model.backbone.device)

    def draw(self) -> tuple[Tensor, Tensor, int]:
        recipe, count = self.recipe, len(self._inputs)
        # A backbone that makes up new classes can take a real one several times.
        if recipe.augment and self.model.backbone.synthesises_classes:
            classes = torch.randint(count, (recipe.ways,))
        else:
            classes = torch.randperm(count)[: recipe.ways]
        smallest = min(len(self._inputs[c]) for c in classes.tolist())
        shots = min(recipe.shots[int(torch.randint(len(recipe.shots), ()))], smallest - 1)
        return self._examples(classes, min(shots + recipe.queries, smallest)), classes, shots

    def loss(self, embeddings: Tensor, classes: Tensor, shots: int) -> Tensor:
        return episode_loss(self.model, embeddings, shots, self._allowed[classes], self.recipe)


class Classification(Objective):
    """Pretraining: tell all the base classes apart with a linear layer (BaseTransformers, 9)."""

    def __init__(self, model: FewShotModel, prepared: Prepared, recipe: Recipe) -> None:
        super().__init__(model, prepared, recipe)
        self.classifier = nn.Linear(model.shape.width, len(prepared.inputs))

    def draw(self) -> tuple[Tensor, Tensor, int]:
        classes = torch.randint(len(self._inputs), (self.recipe.batch,))
        return self._examples(classes, 1), classes, 0

    def loss(self, embeddings: Tensor, classes: Tensor, shots: int) -> Tensor:
        return F.cross_entropy(self.classifier(embeddings[:, 0]), classes)
