"""Episodic training."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from core import data
from core.calibration import calibrate
from core.checkpoint import Checkpoint, build
from core.evaluation import TorchSubject, accuracy
from core.losses import episode_loss
from core.model import FewShotModel, default_device
from core.settings import Architecture, Recipe
from fsct import FsctError

BEST = "best.safetensors"
_VALIDATION_WAYS = 5


def train(root: Path, out: Path, architecture: Architecture, **changes: Any) -> Checkpoint:
    """Train on the dataset at `root`, by the backbone's recipe with `changes`; write out/BEST."""
    if (out / BEST).exists():
        raise FsctError(f"{out / BEST} exists; choose another --out, or delete it first")
    train_classes, val_classes = data.training_splits(root)
    for name, group in (train_classes | val_classes).items():
        data.require_two(name, len(group), len(group))
    if shared := sorted(train_classes.keys() & val_classes):
        raise FsctError(
            f"class {shared[0]!r} is in both train and val; few-shot splits share no class"
        )
    if min(len(train_classes), len(val_classes)) < 2:
        raise FsctError(f"{root} needs 2 or more classes in each of train and val")
    torch.manual_seed(changes.get("seed", Recipe.seed))
    model = build(architecture)
    model.backbone.initialise()
    model.to(default_device())
    training = data.prepare(model.backbone, train_classes, training=True)
    validation = data.prepare(model.backbone, val_classes, training=False)
    return fit(model, training, validation, replace(model.backbone.recipe, **changes), out / BEST)


def fit(
    model: FewShotModel,
    training: data.Prepared,
    validation: data.Prepared,
    recipe: Recipe,
    path: Path,
) -> Checkpoint:
    """Keep the best epoch at `path`; the last one where the rate anneals towards it."""
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": [w for w in weights if w.ndim > 1]},
        {"params": [w for w in weights if w.ndim <= 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(
        groups, recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
    )
    steps = recipe.epochs * recipe.episodes
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser,
        lambda step: min(10 * (step + 1) / steps, (1 - step / steps) / 0.9) if recipe.anneal else 1,
    )
    sampler, best = _Sampler(training, recipe, model.backbone.invents), -1.0
    ways = min(_VALIDATION_WAYS, len(validation.inputs))
    for epoch in range(1, recipe.epochs + 1):
        model.train()
        total = 0.0
        for _ in data.progress(range(recipe.episodes), f"Epoch {epoch}/{recipe.epochs}"):
            inputs, shots = sampler.draw()
            inputs = model.backbone.invent(inputs).to(model.calibration.device)
            embeddings = model.backbone(inputs.flatten(0, 1)).unflatten(0, inputs.shape[:2])
            loss = episode_loss(model, embeddings, shots, recipe)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        subject = TorchSubject(model, validation)
        score = accuracy(
            subject, recipe.episodes, ways=ways, shots=min(recipe.shots), seed=recipe.seed
        )
        data.console.print(f"epoch {epoch}: loss {total / recipe.episodes:.3f}, validation {score}")
        if score.mean > best or recipe.anneal:
            best = score.mean
            provenance = {
                "recipe": asdict(recipe),
                "epoch": epoch,
                "classes": len(training.inputs),
                "pictures": sum(map(len, training.inputs)),
                "validation": {
                    "ways": ways,
                    "shots": min(recipe.shots),
                    "accuracy": round(best, 2),
                },
                "unknown": calibrate(model, subject, recipe.episodes, recipe.seed),
            }
            Checkpoint(model, provenance).save(path)
    return Checkpoint.load(path)


class _Sampler:
    """Training episodes, fitted to the data: no more ways or examples than it has."""

    def __init__(self, prepared: data.Prepared, recipe: Recipe, invents: bool) -> None:
        self._inputs, self._recipe, self._invents = prepared.inputs, recipe, invents
        self._smallest = min(map(len, prepared.inputs))

    def draw(self) -> tuple[Tensor, int]:
        """Inputs (ways, shots + queries, ...), and the number of shots."""
        recipe, count = self._recipe, len(self._inputs)
        shots = min(recipe.shots[int(torch.randint(len(recipe.shots), ()))], self._smallest - 1)
        examples = min(shots + recipe.queries, self._smallest)
        # A backbone that makes up new classes can take a real one several times.
        classes = (
            torch.randint(count, (recipe.ways,))
            if self._invents
            else torch.randperm(count)[: recipe.ways]
        )
        groups = [self._inputs[c] for c in classes.tolist()]
        return torch.stack(
            [
                group[
                    torch.randperm(len(group))[:examples],
                    torch.randint(group.shape[1], (examples,)),
                ]
                for group in groups
            ]
        ), shots
