"""`fsct train` and `fsct eval`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import fsct
from fsct import extras
from fsct_app.cli.options import BundleFolder, Json

Data = Annotated[
    Path, typer.Argument(help="Class folders or CSV or JSON lists, split or not.", metavar="DATA")
]
Images = Annotated[int | None, typer.Option(min=2, help="Take at most this many of a class.")]
Cache = Annotated[
    Path | None, typer.Option(help="Keep prepared pictures and features here, for other runs.")
]


def _setting(*names: str, **options: Any) -> Any:
    """A flag that overrides the preset, and so has no default of its own."""
    return typer.Option(*names, show_default=False, rich_help_panel="Settings", **options)


def train(
    data: Data,
    out: Annotated[Path, typer.Option(help="The run's folder. A killed run there resumes.")],
    preset: Annotated[
        str | None, typer.Option(help="A recipe: dinov2, fsct-resnet18, bt-conv4 and others.")
    ] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML file of settings.")] = None,
    cache: Cache = None,
    backbone: Annotated[
        str | None, _setting(help="pose, conv4, conv6, resnet12, resnet18, resnet34 or timm/NAME.")
    ] = None,
    method: Annotated[
        str | None, _setting(help="fsct, ctx, bt, protonet and others, or RULE+SCORER.")
    ] = None,
    weights: Annotated[str | None, _setting(help="Start the backbone from this file.")] = None,
    frozen: Annotated[bool | None, _setting("--frozen/--fine-tune")] = None,
    flatten: Annotated[
        bool | None, _setting("--flatten/--pool", help="What becomes of feature maps.")
    ] = None,
    augment: Annotated[bool | None, _setting()] = None,
    image_size: Annotated[int | None, _setting(min=16, max=1024)] = None,
    epochs: Annotated[int | None, _setting(min=0)] = None,
    episodes: Annotated[int | None, _setting(min=1, help="An epoch, and in validation.")] = None,
    ways: Annotated[int | None, _setting(min=2)] = None,
    shots: Annotated[int | None, _setting(min=1)] = None,
    images: Images = None,
    seed: Annotated[int | None, _setting(min=0)] = None,
    changes: Annotated[
        list[str] | None, _setting("--set", help="Any other, such as training.queries=8.")
    ] = None,
) -> None:
    extras.require("train")
    from fsct_core.training import config as plans
    from fsct_core.training import pipeline, run_folder

    flags: plans.Settings = {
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
    settings = plans.merge(
        plans.preset(preset) if preset else {},
        plans.read(config) if config else {},
        flags,
        *map(plans.assignment, changes or []),
    )
    if (best := pipeline.train(data, out, settings, cache)) is not None:
        about = best.provenance
        typer.echo(
            f"Wrote {out / run_folder.BEST}, from epoch {about['epoch']}.\n"
            + "{ways}-way {shots}-shot on the validation classes: {accuracy:.1f} %, against "
            "{untrained:.1f} % for plain prototypes on the untrained features.\n"
            "It accepts {taught_accepted} % of taught classes, and calls {others_refused} % of "
            "others unknown.".format(**about["validation"], **about["unknown"])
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
    if ckpt and bundle:
        raise typer.BadParameter("give --ckpt or --bundle, not both")
    extras.require("train")
    from fsct_core.checkpoint import Checkpoint
    from fsct_core.evaluation.held_out import Task, examine

    if report:
        from fsct_core.evaluation.report import page

        page.require_room(report, data)
    model = Checkpoint.load(ckpt) if ckpt else fsct.load(bundle, threads=1)
    result = examine(data, model, Task(ways, shots, episodes, seed, split, images), cache)
    typer.echo(json.dumps(result.figures()) if as_json else result)
    if report:
        typer.echo(f"Wrote {page.write(result, data, report)}", err=True)
