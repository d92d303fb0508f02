"""The steps of an export. Nothing is written unless its graphs pass `fsct.bundle.checks`."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import fsct
from fsct.bundle import checks
from fsct.bundle.manifest import MANIFEST, Manifest
from fsct.system import extras
from fsct.system.paths import expanded
from fsct_export import poses
from fsct_export.copying import copy_bundle, remove_graph
from fsct_export.destination import replacing_folder
from fsct_export.options import Options
from fsct_export.precision import agreement
from fsct_export.source import default_source, require_usable, same_model
from fsct_export.targets import tensorrt
from fsct_export.targets.web import build, routines

if TYPE_CHECKING:
    from fsct_core.checkpoint import Checkpoint


def export(
    source: "Checkpoint | Path | None", out: Path, options: Options | None = None
) -> list[str]:
    """Write an export to `out`. Returns notes for the user: what is in it, and what was checked.

    An earlier export at `out` keeps its poses, its routines and, without a `source`, its model.
    Where they cannot be kept, this raises, unless `options.replace` is set.
    """
    out, options = expanded(out), _with_expanded_paths(options or Options())
    if options.library and not options.library.is_file():
        raise fsct.LibraryError(f"there is no library at {options.library}")
    try:
        with replacing_folder(out) as draft:
            earlier = out if (out / MANIFEST).is_file() else None
            notes = []
            if source is None:
                source = default_source(earlier, options)
                if source == earlier:
                    notes.append(f"kept the model in {out}; --replace exports the shipped one")
            elif isinstance(source, Path):
                require_usable(source := expanded(source), out, options)
            notes += _fill(draft, source, None if options.replace else earlier, options)
            return notes + (_what_is_gone(earlier, draft) if earlier else [])
    except checks.MismatchError as error:
        raise checks.MismatchError(f"nothing was written, since {error}") from error


def _fill(
    draft: Path, source: "Checkpoint | Path", earlier: Path | None, options: Options
) -> list[str]:
    bundle = source if isinstance(source, Path) else None
    poses_origin = None if options.library else poses.first_with_poses(bundle, earlier)
    # What can be refused at once comes before the slow steps.
    site_routines = routines.collect(bundle, earlier, options)
    data = agreement.read_classes(options.data) if options.data else None
    if poses_origin and options.converts(Manifest.read(poses_origin).precision):
        raise poses.cannot_keep(poses_origin, is_source=poses_origin == source)

    notes = _write_bundle(source, draft, options, data)
    if options.target in ("web", "mobile"):
        remove_graph(draft, "frames")  # their hosts follow one person
    if options.target == "mobile":
        extras.require("export")
        from fsct_export.targets import mobile

        notes += mobile.convert(draft)

    model = fsct.load(draft)
    errors = checks.replay(checks.read(draft), model.bundle.run, model.manifest.precision)
    notes.append(f"on this CPU it differs from torch by at most {max(errors.values()):.1e}")

    if options.library:
        notes.append(poses.add_from_library(model, options.library))
    elif poses_origin:
        notes.append(poses.add_from_export(model, poses_origin, is_source=poses_origin == source))
    elif options.target == "web" and model.manifest.finds_people:
        notes.append("poses: only the starter poses, until a visitor teaches one")
    else:
        notes.append("poses: none")

    if options.target == "tensorrt":
        notes += tensorrt.add_engines(draft)
    if options.target == "web":
        notes += build.add_site(model, site_routines, options.web_runtime)
    return notes


def _write_bundle(
    source: "Checkpoint | Path", draft: Path, options: Options, data: agreement.Classes | None
) -> list[str]:
    """The graphs in the precision that was asked for, with their checks and manifest."""
    if not isinstance(source, Path):
        from fsct_export.graphs import bundling

        with tempfile.TemporaryDirectory() as traced:
            bundling.write(source, Path(traced))
            return _write_bundle(Path(traced), draft, options, data)
    if options.precision is None or options.precision == Manifest.read(source).precision:
        copy_bundle(source, draft)
        return []
    extras.require("export")
    from fsct_export.precision import conversion

    return conversion.convert(source, draft, options.precision, options.target, data)


def _what_is_gone(earlier: Path, draft: Path) -> list[str]:
    """Notes on what the earlier export had, and the user's options leave out of the new one."""
    notes = [] if same_model(earlier, draft) else [f"replaced the model that was in {earlier}"]
    for kind, names_in in (("poses", poses.names_in), ("routines", routines.names_in)):
        kept = set(names_in(draft))
        if gone := [name for name in names_in(earlier) if name not in kept]:
            notes.append(f"{kind} that are no longer in {earlier}: {poses.listing(gone)}")
    if routines.is_site(earlier) and not routines.is_site(draft):
        notes.append(f"{earlier} is no longer a site; --target web makes it one again")
    return notes


def _with_expanded_paths(options: Options) -> Options:
    return replace(
        options,
        library=options.library and expanded(options.library),
        data=options.data and expanded(options.data),
        web_runtime=options.web_runtime and expanded(options.web_runtime),
    )
