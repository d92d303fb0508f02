"""`fsct routines`: share routines from the shell. The app builds them."""

from pathlib import Path

import typer

import fsct
from fsct.coaching.routines.routine import Routine
from fsct.coaching.routines.saved import Shelf
from fsct_app.cli import terminal
from fsct_app.cli.options import LibraryFile, library_path, open_library

program = terminal.commands()


def _shelf(library: Path | None) -> Shelf:
    """The shipped routine is there even before there is a library."""
    model, path = fsct.load(), library_path(library)
    return Shelf(open_library(path, model) if library or path.exists() else fsct.Library(model))


@program.command("list")
def list_routines(library: LibraryFile = None) -> None:
    """Each routine's name and id."""
    for key, name in _shelf(library).names().items():
        typer.echo(f"{name} ({key})")


@program.command()
def export(routine: str, file: Path, library: LibraryFile = None) -> None:
    """Write a routine with its poses as one file, without photos."""
    found = _shelf(library).find(routine)
    if file.exists() and Routine.read(file).id != found.id:
        raise fsct.FsctError(f"{file} holds another routine; choose a new name")
    found.write(file)
    typer.echo(f"Wrote {file}.")


@program.command("import")
def receive(file: Path, library: LibraryFile = None) -> None:
    """Keep someone's routine. Your own poses stay as they are."""
    routine = Routine.read(file)
    replaced = Shelf(open_library(library, fsct.load(), create=True)).receive(routine)
    typer.echo(f"{'Replaced' if replaced else 'Imported'} “{routine.name}”.")


@program.command()
def delete(routine: str, library: LibraryFile = None) -> None:
    """Delete a routine."""
    _shelf(library).remove(routine)
    typer.echo(f"Deleted “{routine}”.")
