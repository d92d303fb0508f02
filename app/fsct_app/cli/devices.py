"""`fsct verify`, `fsct bench` and `fsct doctor`."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import fsct
from fsct.bundle import checks, devices
from fsct.bundle.manifest import Manifest
from fsct.library import exported
from fsct.resources import asset
from fsct_app.cli import doctor as diagnosis
from fsct_app.cli.options import Device, Json
from fsct_app.cli.terminal import complain
from fsct_export import folders, pipeline

_HEADER = "precision  device    size MB   p50 ms   p90 ms   p99 ms  memory MB  same label %"
_ROW = (
    "{precision:10} {device:8} {size_mb:8.1f} {p50_ms:8.1f} {p90_ms:8.1f} {p99_ms:8.1f} "
    "{memory_mb:10.0f} {agreement:13.1f}"
)


def verify(
    folder: Annotated[
        Path | None, typer.Argument(help="An export.", show_default="the shipped bundle")
    ] = None,
    device: Device = "cpu",
) -> None:
    model = fsct.load(folder, device=device)
    folder, precision = model.bundle.folder, model.manifest.precision
    gaps = checks.replay(checks.read(folder), model.bundle.run, precision)
    if (folder / exported.POSES).exists():
        fsct.ExportedPoses(model)
    if damaged := folders.changed(folder):
        raise fsct.BundleError(f"{folder / damaged[0]} is missing, or has changed since its export")
    for graph, gap in gaps.items():
        typer.echo(f"{graph:10} differs from torch by {gap:.1e}")
    typer.echo(f"Passed on {model.device}: {precision} allows {checks.TOLERANCE[precision]}.")


def bench(
    bundles: Annotated[
        list[Path] | None,
        typer.Argument(help="One fp32 bundle, or exports.", show_default="the shipped bundle"),
    ] = None,
    device: Annotated[list[str] | None, typer.Option(show_default="all that start")] = None,
    data: Annotated[
        Path | None,
        typer.Option(help="Class folders to compare labels on.", show_default="drawn figures"),
    ] = None,
    frames: Annotated[int, typer.Option(min=1)] = 300,
    threads: Annotated[int | None, typer.Option(min=1, show_default="all cores")] = None,
    as_json: Json = False,
) -> None:
    from fsct_export.benchmark import measure

    first, names = None, list(device or devices.candidates())
    for folder in _precisions(bundles or [asset("bundle")], data):
        for name in list(names):
            try:
                found = measure(folder, name, threads, frames, data)
            except (fsct.DeviceError, checks.MismatchError) as error:
                if device:
                    raise
                complain(f"left out {name}: {error}")
                if isinstance(error, fsct.DeviceError):
                    names.remove(name)
                continue
            if first is None and not as_json:
                typer.echo(_HEADER)
            first = first or found
            row: dict[str, Any] = {"precision": Manifest.read(folder).precision, "device": name}
            row |= found.figures | {"agreement": found.answers.agreement(first.answers)}
            typer.echo(json.dumps(row) if as_json else _ROW.format(**row))
    raise typer.Exit(first is None)


def _precisions(bundles: list[Path], data: Path | None) -> Iterator[Path]:
    yield from bundles
    if len(bundles) == 1 and Manifest.read(bundles[0]).precision == "fp32":
        for precision in ("fp16", "int8"):
            with tempfile.TemporaryDirectory() as scratch:
                folders.copy_bundle(bundles[0], source := Path(scratch))  # without its poses
                try:
                    options = pipeline.Options(precision=precision, data=data)
                    pipeline.export(source, folder := Path(scratch, precision), options)
                except fsct.FsctError as error:
                    complain(f"left out {precision}: {error}")
                else:
                    yield folder


def doctor() -> None:
    faulty = False
    for finding in diagnosis.findings():
        typer.echo(f"{'FAULT ' * finding.faulty}{finding.topic}: {finding.text}")
        faulty |= finding.faulty
    raise typer.Exit(faulty)
