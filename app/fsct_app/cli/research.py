"""`fsct train` and `fsct eval`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import fsct
from fsct.system import extras
from fsct_app.cli.options import BundleFolder, Json
from fsct_core.evaluation.settings import DEFAULT_WAYS, EvaluationSettings

Data = Annotated[
    Path, typer.Argument(help="Class folders or CSV or JSON lists, split or not.", metavar="DATA")
]
Images = Annotated[
    int | None, typer.Option(min=2, help="Use at most this many pictures of each class.")
]
Cache = Annotated[
    Path | None, typer.Option(help="Keep preprocessed pictures and features here, for other runs.")
]

_WAYS_HELP = "Classes in an episode."
_SHOTS_HELP = "Pictures to learn each class from."


def _setting(*names: str, **options: Any) -> Any:
    """A flag that overrides the preset, and so has no default of its own."""
    return typer.Option(*names, show_default=False, rich_help_panel="Settings", **options)


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The run's folder. A killed run there resumes.")],
    preset: Annotated[
        str | None,
        typer.Option(help="Ready-made settings: dinov2, fsct-resnet18, bt-conv4 and others."),
    ] = None,
    config_file: Annotated[
        Path | None, typer.Option("--config", help="A TOML file of settings.")
    ] = None,
    cache: Cache = None,
    backbone: Annotated[
        str | None, _setting(help="pose, conv4, conv6, resnet12, resnet18, resnet34 or timm/NAME.")
    ] = None,
    method: Annotated[
        str | None, _setting(help="fsct, ctx, bt, protonet and others, or RULE+SCORER.")
    ] = None,
    weights: Annotated[str | None, _setting(help="Start the backbone from this file.")] = None,
    frozen: Annotated[
        bool | None,
        _setting("--frozen/--fine-tune", help="Keep an image encoder fixed, or train it."),
    ] = None,
    flatten: Annotated[
        bool | None, _setting("--flatten/--pool", help="Keep feature maps whole, or average them.")
    ] = None,
    augment: Annotated[bool | None, _setting(help="Change training pictures at random.")] = None,
    image_size: Annotated[int | None, _setting(min=16, max=1024, help="In pixels.")] = None,
    epochs: Annotated[int | None, _setting(min=0)] = None,
    episodes: Annotated[
        int | None, _setting(min=1, help="Episodes in an epoch, and in validation.")
    ] = None,
    ways: Annotated[int | None, _setting(min=2, help=_WAYS_HELP)] = None,
    shots: Annotated[int | None, _setting(min=1, help=_SHOTS_HELP)] = None,
    images: Images = None,
    seed: Annotated[int | None, _setting(min=0)] = None,
    changes: Annotated[
        list[str] | None, _setting("--set", help="Any other setting, such as training.queries=8.")
    ] = None,
) -> None:
    """Train a few-shot model. With no settings, the pictures decide the backbone."""
    extras.require("train")
    from fsct_core.training import config, pipeline, run_folder

    flags: config.Config = {
        "model": {
            "backbone": backbone,
            "method": method,
            "frozen": frozen,
            "flatten": flatten,
            "image_size": image_size,
        },
        "data": {"images": images, "weights": weights},
        "training": {
            "augment": augment,
            "epochs": epochs,
            "episodes": episodes,
            "ways": ways,
            "shots": shots,
            "seed": seed,
        },
    }
    given = config.merge(
        config.preset(preset) if preset else {},
        config.read(config_file) if config_file else {},
        flags,
        *map(config.assignment, changes or []),
    )
    if (best := pipeline.train(data, out, given, cache)) is not None:
        provenance = best.provenance
        typer.echo(
            f"Wrote {out / run_folder.BEST}, from epoch {provenance['epoch']}.\n"
            + "{ways}-way {shots}-shot on the validation classes: {accuracy:.1f} %, against "
            "{untrained:.1f} % for plain prototypes on the untrained features.\n"
            "It accepts {taught_accepted} % of taught classes, and calls {others_refused} % of "
            "others unknown.".format(**provenance["validation"], **provenance["unknown"])
        )


def evaluate(
    data: Data,
    ckpt: Annotated[str | None, typer.Option(help='A checkpoint file, or "default".')] = None,
    bundle: BundleFolder = None,
    ways: Annotated[
        int | None,
        typer.Option(
            min=2, help=_WAYS_HELP, show_default=f"{DEFAULT_WAYS}, or all if there are fewer"
        ),
    ] = None,
    shots: Annotated[int, typer.Option(min=1, help=_SHOTS_HELP)] = EvaluationSettings.shots,
    episodes: Annotated[int, typer.Option(min=1)] = EvaluationSettings.episodes,
    seed: Annotated[int, typer.Option(min=0)] = EvaluationSettings.seed,
    split: Annotated[
        Literal["train", "val", "test"] | None, typer.Option(show_default="test, or all classes")
    ] = None,
    images: Images = None,
    cache: Cache = None,
    report: Annotated[
        Path | None, typer.Option(help="Write a report with pictures to this folder.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy over episodes, with its 95 % interval."""
    if ckpt and bundle:
        raise typer.BadParameter("give --ckpt or --bundle, not both")
    extras.require("train")
    from fsct_core.checkpoint import Checkpoint
    from fsct_core.evaluation import pipeline

    if report:
        from fsct_core.evaluation.report import page

        page.require_available(report, data)
    model = Checkpoint.load(ckpt) if ckpt else fsct.load(bundle, threads=1)
    settings = EvaluationSettings(ways, shots, episodes, seed, split, images)
    evaluation = pipeline.evaluate(data, model, settings, cache)
    typer.echo(json.dumps(evaluation.summary()) if as_json else evaluation)
    if report:
        typer.echo(f"Wrote {page.write(evaluation, data, report)}", err=True)
