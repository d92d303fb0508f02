"""`fsct train` and `fsct eval`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import fsct
from app.cli.options import BundleFolder, Json
from fsct import extras, terminal

Data = Annotated[
    Path, typer.Argument(help="Class folders, with or without train, val and test above them.")
]
_OWN = "the backbone's"


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The run's folder; gets best.safetensors.")],
    backbone: Annotated[str, typer.Option(help="pose, conv4, resnet18 or resnet34.")] = "pose",
    method: Annotated[str, typer.Option(help="fsct, fsct-paper or nearest.")] = "fsct",
    epochs: Annotated[int | None, typer.Option(min=1, show_default=_OWN)] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="An epoch, and in validation.", show_default=_OWN)
    ] = None,
    ways: Annotated[int | None, typer.Option(min=2, show_default=_OWN)] = None,
    shots: Annotated[int | None, typer.Option(min=1, show_default="a mix")] = None,
    image_size: Annotated[int | None, typer.Option(min=16, max=1024, show_default=_OWN)] = None,
    flatten: Annotated[
        bool, typer.Option("--flatten", help="Flatten feature maps, as the paper does.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a few-shot model."""
    extras.require("train")
    from core import training
    from core.settings import Architecture

    architecture = Architecture(
        backbone,
        method,
        image_size,
        flatten,
        ways or Architecture.ways,
        shots or Architecture.shots,
    )
    given = {
        "epochs": epochs,
        "episodes": episodes,
        "ways": ways,
        "shots": shots and (shots,),
        "seed": seed,
    }
    about = training.train(
        data, out, architecture, **{k: v for k, v in given.items() if v is not None}
    ).provenance
    typer.echo(
        f"Wrote {out / training.BEST}: {about['validation']['accuracy']:.1f} % on "
        "validation, where it accepts "
        f"{about['unknown']['taught_accepted']} % of taught classes and refuses "
        f"{about['unknown']['others_refused']} % of others."
    )


def evaluate(
    data: Data,
    ckpt: Annotated[str | None, typer.Option(help='A checkpoint file, or "default".')] = None,
    bundle: BundleFolder = None,
    ways: Annotated[
        int | None, typer.Option(min=2, show_default="5, or all if there are fewer")
    ] = None,
    shots: Annotated[int, typer.Option(min=1)] = 1,
    episodes: Annotated[int, typer.Option(min=1)] = 600,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    as_json: Json = False,
) -> None:
    """Measure accuracy over episodes, with its 95 % interval."""
    if ckpt and bundle:
        raise typer.BadParameter("give --ckpt or --bundle, not both")
    extras.require("train")
    from core import evaluation

    if data.is_dir() and not (data / "test").is_dir() and data.name not in ("val", "test"):
        terminal.complain(
            f"note: {data} has no test folder; classes that were trained on score too well"
        )

    score, ways = evaluation.evaluate(
        data, ckpt or fsct.load(bundle), episodes, ways=ways, shots=shots, seed=seed
    )
    figures = {
        "accuracy": score.mean,
        "interval": score.interval,
        "ways": ways,
        "shots": shots,
        "episodes": episodes,
    }
    typer.echo(
        json.dumps(figures) if as_json else f"{ways}-way {shots}-shot, {episodes} episodes: {score}"
    )
