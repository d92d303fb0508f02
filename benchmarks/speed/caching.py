"""Episodes a second on a frozen ResNet-18: with cached features, and as the FS-CT authors train.

python -m benchmarks.speed.caching DATA --image-size 112
"""

import random
import time
from pathlib import Path

import torch
import typer

from fsct_core.checkpoint import build
from fsct_core.data import preprocessing, splits
from fsct_core.settings import Architecture, DataSettings, Recipe
from fsct_core.training.loop import accelerator_for
from fsct_core.training.losses import episode_loss

RECIPE = Recipe(match_loss=0)
EXAMPLES = 1 + RECIPE.queries  # of each class
SECONDS = 5  # for each measurement


def rate(settings: Architecture, classes: splits.Classes, *, cached: bool, mixed: bool) -> float:
    accelerator = accelerator_for(Recipe(mixed_precision=mixed))
    model = build(settings).to(accelerator.device).train()
    optimiser = torch.optim.AdamW(model.scorer.parameters(), fused=True)
    with accelerator.autocast():
        inputs = preprocessing.preprocess(model.backbone, classes).inputs
    times = [time.perf_counter()]
    while times[-1] - times[0] < SECONDS or len(times) < 4:
        with accelerator.autocast():
            if not cached:
                inputs = preprocessing.preprocess(model.backbone, classes).inputs
            embeddings = torch.stack(inputs)[:, :, 0].to(accelerator.device).float()
            loss = episode_loss(model, embeddings, 1, list(classes), RECIPE)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        loss.item()
        times.append(time.perf_counter())
    return (len(times) - 2) / (times[-1] - times[1])  # the first warms up


def main(root: Path, image_size: int = 224) -> None:
    train = splits.read_for_training(root, DataSettings(images=EXAMPLES)).train
    classes = dict(random.Random(0).sample(sorted(train.items()), RECIPE.ways))
    for flatten in (False, True):
        settings = Architecture("resnet18", "fsct-paper", image_size, flatten)
        ours = rate(settings, classes, cached=True, mixed=True)
        theirs, mixed = (rate(settings, classes, cached=False, mixed=m) for m in (False, True))
        print(
            f"{'flattened' if flatten else 'pooled'}: {ours:.1f} a second; {ours / theirs:.1f}x "
            f"recomputing in float32, {ours / mixed:.1f}x recomputing in mixed precision"
        )


if __name__ == "__main__":
    typer.run(main)
