"""The export command, which is both `python -m export` and `fsct export`."""

from pathlib import Path
from typing import Annotated

import typer

from fsct import extras
from fsct.bundle.manifest import Precision
from fsct.resources import asset
from fsct_app.cli import terminal
from fsct_export import pipeline


def export(
    ckpt: Annotated[
        str | None, typer.Option(help='A checkpoint file, or "default" for the shipped one.')
    ] = None,
    bundle: Annotated[
        Path | None,
        typer.Option(help="Or a bundle, which needs no torch.", show_default="the shipped one"),
    ] = None,
    target: Annotated[pipeline.Target, typer.Option()] = "onnx",
    precision: Annotated[Precision | None, typer.Option(show_default="fp32")] = None,
    library: Annotated[
        Path | None, typer.Option(help="Take this library's poses along, without pictures.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(help="Class folders of pictures, to calibrate int8 and check labels on."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to write.", show_default="one beside the checkpoint"),
    ] = None,
    routine: Annotated[
        list[str] | None, typer.Option(help="For the site: a routine file, or one of --library's.")
    ] = None,
    web_runtime: Annotated[
        Path | None,
        typer.Option(help="For the site: onnxruntime-web's folder.", show_default="from npm"),
    ] = None,
    blazepose: Annotated[
        Path | None, typer.Option(help="Import BlazePose from this folder of TFLite files.")
    ] = None,
) -> None:
    """Take a model and your poses to a device, and check that the answers are torch's."""
    if bundle and (ckpt or blazepose):
        raise typer.BadParameter("give --ckpt or --bundle, not both")
    if target != "web" and (routine or web_runtime):
        raise typer.BadParameter("--routine and --web-runtime are for --target web")
    if data and precision in (None, "fp32"):
        raise typer.BadParameter("--data is for --precision fp16 and int8")
    options = pipeline.Options(target, precision, library, data, tuple(routine or ()), web_runtime)
    unusual = [word for word in (target, precision) if word and word not in ("onnx", "fp32")]
    out = out or Path(ckpt or ".").parent / "-".join(["bundle", *unusual])
    if ckpt or blazepose:
        extras.require("train")
        from fsct_core.checkpoint import Checkpoint

        checkpoint = Checkpoint.load(ckpt or "default", blazepose)
        if checkpoint.provenance.get("related"):
            terminal.complain("note: a bundle queries its bank by looks, not by class names")
        notes = pipeline.export(checkpoint, out, options)
    else:
        notes = pipeline.export(bundle or asset("bundle"), out, options)
    typer.echo("\n- ".join([f"Wrote {out}.", *notes]))
