"""From a checkpoint or a bundle to a device. Nothing appears unless it answers as torch does."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import fsct
from fsct import FsctError, extras
from fsct.bundle import checks
from fsct.bundle.graphs import read_manifest
from fsct.bundle.manifest import Manifest, Precision
from fsct.coaching.routines.routine import Routine
from fsct.coaching.routines.saved import Shelf
from fsct.library import exported
from fsct_export import folders
from fsct_export.precision import agreement
from fsct_export.targets.web import build

if TYPE_CHECKING:
    from fsct_core.checkpoint import Checkpoint

Target = Literal["onnx", "tensorrt", "mobile", "web"]


@dataclass(frozen=True)
class Options:
    target: Target = "onnx"
    precision: Precision | None = None  # None keeps the source's
    library: Path | None = None
    data: Path | None = None  # pictures to calibrate on, and to compare labels on
    routines: tuple[str, ...] = ()  # for the site: files, or names in the library
    web_runtime: Path | None = None


def export(source: "Checkpoint | Path", out: Path, options: Options | None = None) -> list[str]:
    """Make or replace the export at `out`. Returns what was checked, a line for each."""
    options = options or Options()
    if options.library and not options.library.is_file():
        raise fsct.LibraryError(f"there is no library at {options.library}")
    if isinstance(source, Path):
        _require_fit(source, out, options)
    routines = [_routine(name, options.library) for name in options.routines]
    data = agreement.read_classes(options.data) if options.data else None
    try:
        with folders.drafting(out) as draft, tempfile.TemporaryDirectory() as scratch:
            if not isinstance(source, Path):
                from fsct_export.graphs import bundling

                bundling.write(source, source := Path(scratch))
            notes = _in_precision(source, draft, options, data)
            if options.target == "mobile":
                extras.require("export")
                from fsct_export.targets import mobile

                notes += mobile.convert(draft)
            model = fsct.load(draft)
            gaps = checks.replay(checks.read(draft), model.bundle.run, model.manifest.precision)
            notes.append(f"on this CPU it differs from torch by at most {max(gaps.values()):.1e}")
            notes += _add_poses(model, source, options.library)
            if options.target == "tensorrt":
                from fsct_export.targets import tensorrt

                notes += tensorrt.add_engines(draft)
            if options.target == "web":
                notes += build.add_site(model, routines, options.web_runtime)
    except checks.MismatchError as error:
        raise checks.MismatchError(f"nothing was written, since {error}") from error
    return notes


def _require_fit(source: Path, out: Path, options: Options) -> None:
    manifest = read_manifest(source)
    converts = options.precision not in (None, manifest.precision)
    if not all(file.endswith(".onnx") for file in manifest.graphs.values()):
        raise FsctError(f"{source} is a mobile export; start from its checkpoint or its bundle")
    if manifest.precision != "fp32" and (converts or options.data):
        raise FsctError(f"{source} is {manifest.precision} already; start from an fp32 bundle")
    if source.resolve() == out.resolve() and (converts or options.target == "mobile"):
        raise FsctError(f"this would replace {source} for good; choose another --out")
    if converts and (source / exported.POSES).is_file() and not options.library:
        raise FsctError(f"the poses in {source} serve its precision only; give their --library")
    checks.read(source)


def _in_precision(
    source: Path, draft: Path, options: Options, data: agreement.Classes | None
) -> list[str]:
    if options.precision is None or options.precision == Manifest.read(source).precision:
        folders.copy_bundle(source, draft)
        return []
    extras.require("export")
    from fsct_export.precision import conversion

    # A mobile model is saved with its constants folded, which would undo the saving,
    # and TensorRT has its own form for eight-bit weights.
    foldable = options.target in ("onnx", "web")
    return conversion.lower(source, draft, options.precision, data, foldable=foldable)


def _add_poses(model: fsct.Model, source: Path, library: Path | None) -> list[str]:
    path = model.bundle.folder / exported.POSES
    if library is None:
        if not (source / exported.POSES).is_file():
            return []
        fsct.ExportedPoses(model, source / exported.POSES)  # refuses those of another bundle
        shutil.copyfile(source / exported.POSES, path)
        return [f"{exported.POSES} came along"]
    with fsct.Library(model, library) as poses:
        names = poses.prototypes().names
        if lost := [pose for pose in poses.poses if pose not in names]:
            raise fsct.LibraryError(f"this model can use no example of {lost[0]!r} in {library}")
        if not names:
            raise fsct.LibraryError(f"{library} has no poses to export")
        exported.write(poses, path)
    return [f"{exported.POSES} holds {len(names)} poses, and no picture"]


def _routine(name: str, library: Path | None) -> Routine:
    if library is None or Path(name).is_file():
        return Routine.read(Path(name))
    with fsct.Library(fsct.load(), library) as poses:
        return Shelf(poses).find(name)
