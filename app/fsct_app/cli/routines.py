"""`fsct routines`: share routines from the shell. The app builds them.

Commands import what needs numpy themselves, so that `fsct --help` stays quick.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

import fsct
from fsct_app.cli import terminal
from fsct_app.cli.options import LibraryFile, library_path, open_stored

if TYPE_CHECKING:
    from fsct.coaching.routines.saved import SavedRoutines

program = terminal.commands("List, export, import and delete routines.")


@contextmanager
def _saved(path: Path | None, *, create: bool = False) -> Iterator["SavedRoutines"]:
    """The built-in routine is there even before there is a library."""
    from fsct.coaching.routines.saved import SavedRoutines
    from fsct.library.stored import StoredLibrary

    on_disk = create or path or library_path(path).exists()
    with open_stored(path, create=create) if on_disk else StoredLibrary() as library:
        yield SavedRoutines(library)


@program.command("list")
def list_routines(library: LibraryFile = None) -> None:
    """List each routine's name and id."""
    with _saved(library) as routines:
        for key, name in routines.names().items():
            typer.echo(f"{name} ({key})")
        if damage := routines.damage():
            terminal.complain(damage)


@program.command()
def export(routine: str, file: Path, library: LibraryFile = None) -> None:
    """Write a routine with its poses as one file, without photos."""
    with _saved(library) as routines:
        found = routines.find(routine)
    if file.exists() and _id_in(file) != found.id:
        raise fsct.FsctError(f"{file} exists, and is not this routine's file. Choose a new name.")
    found.write(file)
    typer.echo(f"Wrote {file}.")


def _id_in(file: Path) -> str | None:
    """None if it is not a routine's file."""
    from fsct.coaching.routines.routine import Routine

    try:
        return Routine.read(file).id
    except fsct.FsctError:
        return None


@program.command("import")
def import_routine(file: Path, library: LibraryFile = None) -> None:
    """Keep someone's routine. Your own poses stay as they are."""
    from fsct.coaching.routines.routine import Routine

    routine = Routine.read(file)
    with _saved(library, create=True) as routines:
        _, sentence = routines.import_routine(routine)
    typer.echo(sentence)


@program.command()
def delete(routine: str, library: LibraryFile = None) -> None:
    """Delete a routine. This cannot be undone."""
    with _saved(library) as routines:
        typer.echo(f"Deleted “{routines.remove(routine)}”.")
