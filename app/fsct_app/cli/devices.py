"""`fsct verify` and `fsct bench`: check and time an export on a device."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

import fsct
from fsct.bundle.manifest import Manifest
from fsct.system.resources import asset
from fsct_app.cli.options import Device, Json
from fsct_app.cli.terminal import complain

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
    """Run an export's checks on a device, and compare the answers with torch's."""
    from fsct.bundle import checks, integrity
    from fsct.bundle.graphs import POSES

    model = fsct.load(folder, device=device)
    folder, precision = model.bundle.folder, model.manifest.precision
    errors = checks.replay(checks.read(folder), model.bundle.run, precision)
    if (folder / POSES).exists():
        fsct.ExportedPoses(model)  # refuses those of another bundle
    if damaged := integrity.changed(folder):
        raise fsct.BundleError(f"{folder / damaged[0]} is missing, or has changed since its export")
    for graph, error in errors.items():
        typer.echo(f"{graph:10} differs from torch by {error:.1e}")
    typer.echo(f"Passed on {model.device}: {precision} allows {checks.TOLERANCE[precision]}.")


def bench(
    bundles: Annotated[
        list[Path] | None,
        typer.Argument(help="One fp32 bundle, or exports.", show_default="the shipped bundle"),
    ] = None,
    device: Annotated[
        list[str] | None, typer.Option(help="A device to time.", show_default="all that start")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(help="Class folders to compare labels on.", show_default="drawn figures"),
    ] = None,
    frames: Annotated[int, typer.Option(min=1, help="How many to time.")] = 300,
    threads: Annotated[int | None, typer.Option(min=1, show_default="all cores")] = None,
    as_json: Json = False,
) -> None:
    """Time a live frame in every precision and on every device, and compare their labels."""
    from fsct.bundle import checks, devices
    from fsct_export import benchmark

    first, names = None, list(device or devices.candidates())
    for folder in benchmark.with_other_precisions(bundles or [asset("bundle")], data, complain):
        for name in list(names):
            try:
                measured = benchmark.measure(folder, name, threads, frames, data)
            except (fsct.DeviceError, checks.MismatchError) as error:
                if device:
                    raise
                complain(f"left out {name}: {error}")
                if isinstance(error, fsct.DeviceError):
                    names.remove(name)
                continue
            if first is None and not as_json:
                typer.echo(_HEADER)
            first = first or measured
            row: dict[str, Any] = {"precision": Manifest.read(folder).precision, "device": name}
            row |= measured.figures | {"agreement": measured.labels.agreement(first.labels)}
            typer.echo(json.dumps(row) if as_json else _ROW.format(**row))
    raise typer.Exit(first is None)
