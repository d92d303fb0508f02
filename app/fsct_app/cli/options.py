"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import platformdirs
import typer

import fsct
from fsct.wording import count, listed
from fsct_app.cli.terminal import complain

if TYPE_CHECKING:
    from fsct.library.stored import StoredLibrary

LibraryFile = Annotated[
    Path | None, typer.Option("--library", help="A library file.", show_default="your own library")
]
BundleFolder = Annotated[
    Path | None,
    typer.Option("--bundle", help="An exported bundle.", show_default="the default bundle"),
]
Device = Annotated[
    str, typer.Option(help="cpu, cuda, tensorrt, auto, or an onnxruntime provider's name.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]


def people_option(purpose: str) -> Any:
    return typer.Option(metavar="N", show_default=False, help=f"{purpose} N is 1 to 8.")


def require_people(people: int, model: fsct.Model) -> None:
    """Refuse a `--people` that this model cannot give."""
    from fsct.tracking.settings import MAX_PEOPLE

    if not 1 <= people <= MAX_PEOPLE:
        raise typer.BadParameter(f"give a number from 1 to {MAX_PEOPLE}", param_hint="--people")
    if people > 1 and not model.manifest.finds_people:
        raise fsct.FsctError(
            "this bundle looks at whole pictures, and cannot find people; leave out --people"
        )


def data_folder() -> Path:
    return platformdirs.user_data_path("fsct", appauthor=False)


def library_path(path: Path | None) -> Path:
    return path or data_folder() / "poses.db"


def open_library(path: Path | None, model: fsct.Model, *, create: bool = False) -> fsct.Library:
    return fsct.Library(model, _library_to_open(path, create))


def open_stored(path: Path | None, *, create: bool = False) -> StoredLibrary:
    """The library without a model."""
    from fsct.library.stored import StoredLibrary

    return StoredLibrary(_library_to_open(path, create))


def _library_to_open(path: Path | None, create: bool) -> Path:
    path = library_path(path)
    if not create and not path.exists():
        raise fsct.LibraryError(
            f"there is no library at {path}; make one with `fsct teach` or `fsct app`"
        )
    return path


def library_for(
    poses: list[str], path: Path | None, model: fsct.Model
) -> Callable[[], fsct.Library]:
    """Check that `poses` fit, and return a function that opens the library.

    A new file is made only when that is called, so that a failed command leaves none.
    """
    opened = cache(lambda: open_library(path, model, create=True))
    (opened() if library_path(path).exists() else fsct.Library(model)).require_room(poses)
    return opened


def warn_of_unusable(library: fsct.Library) -> None:
    if unusable := library.unusable():
        examples = count(sum(map(len, unusable.values())), "example")
        poses = listed([f"“{pose}”" for pose in unusable])
        complain(
            f"This bundle cannot use {examples} of {poses}. "
            f"Nothing was deleted; use {library.needed_bundle()}."
        )
