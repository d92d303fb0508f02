"""The export command, which is both `python -m export` and `fsct export`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fsct
from fsct.bundle.manifest import Precision
from fsct.system import extras
from fsct.system.paths import expanded
from fsct_app.cli import terminal
from fsct_app.cli.options import library_path
from fsct_export.options import Options, Target

if TYPE_CHECKING:
    from fsct_core.checkpoint import Checkpoint


def export(
    ckpt: Annotated[
        str | None, typer.Option(help='A checkpoint file, or "default" for the shipped one.')
    ] = None,
    bundle: Annotated[
        Path | None,
        typer.Option(
            help="A bundle to start from instead, which needs no torch.",
            show_default="your own model at --out, or else the shipped one",
        ),
    ] = None,
    target: Annotated[Target, typer.Option(help="What will run it.")] = "onnx",
    precision: Annotated[
        Precision | None, typer.Option(help="Of the networks.", show_default="fp32")
    ] = None,
    my_poses: Annotated[
        bool, typer.Option("--my-poses", help="Add the poses that you taught, without pictures.")
    ] = False,
    library: Annotated[
        Path | None, typer.Option(help="Add this library file's poses, without pictures.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(help="Class folders of pictures, to calibrate int8 and compare labels on."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="The folder to write.",
            show_default="bundle, bundle-web and so on, here or beside --ckpt",
        ),
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Discard the model, poses and routines that are at --out."),
    ] = False,
    routine: Annotated[
        list[str] | None,
        typer.Option(help="For the site: a routine file, or the name of one in the library."),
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
    from fsct_export import pipeline

    if bundle and (ckpt or blazepose):
        raise typer.BadParameter("give --ckpt or --bundle, not both")
    if my_poses and library:
        raise typer.BadParameter("give --my-poses or --library, not both")
    if target != "web" and (routine or web_runtime):
        raise typer.BadParameter("--routine and --web-runtime are for --target web")
    if data and precision in (None, "fp32"):
        raise typer.BadParameter("--data is for --precision fp16 and int8")
    if my_poses and not (library := library_path(None)).exists():
        raise fsct.LibraryError("you have taught no poses yet; use `fsct teach` or `fsct app`")

    ckpt = ckpt and str(expanded(ckpt))
    out = out or _default_out(ckpt, target, precision)
    source = _load_checkpoint(ckpt or "default", blazepose) if ckpt or blazepose else bundle
    options = Options(target, precision, library, data, tuple(routine or ()), web_runtime, replace)
    notes = pipeline.export(source, out, options)
    if library is None:
        notes += _own_poses_left_out(out)
    typer.echo("\n- ".join([f"Wrote {out}.", *notes]))


def _default_out(ckpt: str | None, target: Target, precision: Precision | None) -> Path:
    suffixes = [word for word in (target, precision) if word and word not in ("onnx", "fp32")]
    return Path(ckpt or ".").parent / "-".join(["bundle", *suffixes])


def _load_checkpoint(name: str, blazepose: Path | None) -> "Checkpoint":
    extras.require("train")
    from fsct_core.checkpoint import Checkpoint

    checkpoint = Checkpoint.load(name, blazepose)
    if checkpoint.provenance.get("related"):
        terminal.complain(
            "note: the bundle picks related base classes by their pictures, not by their names"
        )
    return checkpoint


def _own_poses_left_out(out: Path) -> list[str]:
    """A note, if the user has taught poses that the export lacks."""
    from fsct.library.stored import StoredLibrary
    from fsct_export import poses

    if not (path := library_path(None)).exists():
        return []
    exported = set(poses.names_in(out))
    try:
        with StoredLibrary(path) as library:
            missing = [pose for pose in library.poses if pose not in exported]
    except fsct.LibraryError:  # the export is done, and did not need that library
        return []
    if not missing:
        return []
    return [
        f"your own poses were left out, since an export may be published: {poses.listing(missing)}."
        " To add them, without pictures, run this again with --my-poses"
    ]
