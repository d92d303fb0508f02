"""Which poses go into an export: a library's if one is given, or else those exported before.

Poses are personal, and an export is made to be shared, so a library's never go in unasked.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import fsct
from fsct.bundle.graphs import POSES
from fsct.bundle.manifest import Manifest
from fsct.library import exported

_MAX_LISTED = 50


def add_from_library(model: fsct.Model, path: Path) -> str:
    """Write `poses.json` into the model's folder. Returns a note for the user."""
    with fsct.Library(model, path) as library:
        library.require_poses()
        usable = library.prototypes().names
        if unusable := [pose for pose in library.poses if pose not in usable]:
            raise fsct.LibraryError(
                f"this model cannot use the examples of {listing(unusable)} in {path}, "
                f"which need {library.needed_bundle()}; "
                "teach them again from photos, or delete them"
            )
        exported.write(library, model.bundle.folder / POSES)
    return f"poses from {path}, without pictures: {listing(usable)}"


def first_with_poses(*exports: Path | None) -> Path | None:
    return next((folder for folder in exports if folder and (folder / POSES).is_file()), None)


def add_from_export(model: fsct.Model, origin: Path, *, is_source: bool) -> str:
    """Keep the poses of the source bundle, or of the export that is being replaced."""
    if not exported.fits(Manifest.read(origin).fingerprint, model.manifest):
        raise cannot_keep(origin, is_source=is_source)
    kept = fsct.ExportedPoses(model, origin / POSES)
    exported.write(kept, model.bundle.folder / POSES)  # hosts need this bundle's fingerprint in it
    return f"poses kept from {origin}: {listing(kept.prototypes().names)}"


def cannot_keep(origin: Path, *, is_source: bool) -> fsct.FsctError:
    advice = "give their --library (or --my-poses) to export them again"
    if not is_source:
        advice += ", choose another --out, or add --replace to discard them"
    precision = Manifest.read(origin).precision
    return fsct.FsctError(
        f"the poses in {origin} work only with the {precision} model there; {advice}"
    )


def names_in(export: Path) -> list[str]:
    """The poses of an export that is as it was written."""
    if not (export / POSES).is_file():
        return []
    return list(dict.fromkeys(json.loads((export / POSES).read_bytes())["labels"]))


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(f"“{name}”" for name in names[:_MAX_LISTED]) + more
