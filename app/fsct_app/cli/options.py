"""Options that several commands share."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

import fsct
from fsct_app.cli.terminal import complain

LibraryFile = Annotated[
    Path | None, typer.Option("--library", help="A library file.", show_default="your own")
]
BundleFolder = Annotated[
    Path | None,
    typer.Option("--bundle", help="An exported bundle.", show_default="the shipped one"),
]
Device = Annotated[
    str, typer.Option(help="cpu, cuda, tensorrt, auto, or an onnxruntime provider's name.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]


def data_folder() -> Path:
    return platformdirs.user_data_path("fsct", appauthor=False)


def library_path(path: Path | None) -> Path:
    return path or data_folder() / "poses.db"


def open_library(path: Path | None, model: fsct.Model, *, create: bool = False) -> fsct.Library:
    path = library_path(path)
    if not create and not path.exists():
        raise fsct.LibraryError(
            f"there is no library at {path}; make one with `fsct teach` or `fsct app`"
        )
    return fsct.Library(model, path)


def library_for(
    poses: list[str], path: Path | None, model: fsct.Model
) -> Callable[[], fsct.Library]:
    """Refuses now if it has no room for `poses`. A new file is made only once it has a use."""
    opened = cache(lambda: open_library(path, model, create=True))
    (opened() if library_path(path).exists() else fsct.Library(model)).require_room(poses)
    return opened


def warn_of_unusable(library: fsct.Library) -> None:
    for pose, examples in library.unusable().items():
        complain(f"this bundle cannot use {len(examples)} examples of {pose!r}; they are kept")
