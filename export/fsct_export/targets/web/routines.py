"""Which routines a site offers: those given now, those exported before, and the built-in one."""

import json
from pathlib import Path
from typing import Any

import fsct
from fsct.bundle.manifest import Manifest
from fsct.coaching import starters
from fsct.coaching.routines.routine import Routine
from fsct.coaching.routines.saved import SavedRoutines
from fsct.library.stored import StoredLibrary
from fsct.system.paths import expanded
from fsct_export.options import Options
from fsct_export.poses import listing

SITE_FILE = "site.json"
_ADVICE = "choose another --out, or add --replace to discard them"

Document = dict[str, Any]  # a routine, as in its file


def collect(source: Path | None, earlier: Path | None, options: Options) -> list[Document]:
    """The user's routines. One that is given now replaces an exported one of the same name."""
    if options.target != "web":
        if earlier and (names := names_in(earlier)):
            raise fsct.FsctError(
                f"{earlier} is a site with routines of its own ({listing(names)}). "
                f"Give --target web to keep them, {_ADVICE}"
            )
        return []
    routines = [_find(name, options.library).document() for name in options.routines]
    for site in filter(None, (source, earlier)):
        taken = {routine["name"] for routine in routines}
        routines += [routine for routine in _exported(site) if routine["name"] not in taken]
    return routines


def with_built_in(routines: list[Document], manifest: Manifest) -> list[Document]:
    if manifest.finds_people:
        return [*routines, starters.routine().document()]
    if routines:
        raise fsct.FsctError(
            f"routines ({listing([routine['name'] for routine in routines])}) need a pose model, "
            f"and this is an image model. Leave --routine out; for an earlier site's, {_ADVICE}"
        )
    return []


def is_site(folder: Path) -> bool:
    return (folder / SITE_FILE).is_file()


def names_in(export: Path) -> list[str]:
    return [routine["name"] for routine in _exported(export)]


def _exported(export: Path) -> list[Document]:
    """A site's routines, but for the built-in one, which is the last."""
    if not is_site(export):
        return []
    try:
        routines = json.loads((export / SITE_FILE).read_bytes())["routines"][:-1]
        return [routine | {"name": str(routine["name"])} for routine in routines]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise fsct.BundleError(f"{export / SITE_FILE} is damaged; export the site again") from error


def _find(name: str, library: Path | None) -> Routine:
    """A routine file, or else one of the library's."""
    if library is None or expanded(name).is_file():
        return Routine.read(expanded(name))
    with StoredLibrary(library) as stored:
        return SavedRoutines(stored).find(name)
