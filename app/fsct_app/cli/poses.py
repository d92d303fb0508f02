"""`fsct poses`: edit a library from the shell.

Commands import what needs numpy themselves, so that `fsct --help` stays quick.
"""

import json
import sys
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fsct
from fsct.wording import count
from fsct_app.cli import teach, terminal
from fsct_app.cli.options import (
    BundleFolder,
    Json,
    LibraryFile,
    open_library,
    open_stored,
    warn_of_unusable,
)

if TYPE_CHECKING:
    from fsct.library.stored import StoredLibrary

program = terminal.commands("List, add, rename, delete, back up and merge poses.")


@program.command("list")
def list_poses(
    library: LibraryFile = None, bundle: BundleFolder = None, as_json: Json = False
) -> None:
    """List each pose, with the ids of its examples."""
    with open_library(library, fsct.load(bundle)) as poses:
        warn_of_unusable(poses)
        for pose in poses.poses:
            ids = poses.example_ids(pose)
            line = f"{pose}: {count(len(ids), 'example')} ({_ranges(ids)})"
            if strays := poses.strays(pose):
                line += f"; unlike the others: {', '.join(map(str, strays))}"
            record = {"pose": pose, "examples": ids, "strays": strays}
            typer.echo(json.dumps(record) if as_json else line)


def _ranges(ids: list[int]) -> str:
    """1, 2, 3, 7 -> "1-3, 7"."""
    runs = ([key for _, key in run] for _, run in groupby(enumerate(ids), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)


program.command()(teach.add)


@program.command()
def rename(pose: str, name: str, library: LibraryFile = None) -> None:
    """Give a pose another name."""
    from fsct.library.undo_file import UndoFile

    with open_stored(library) as poses, UndoFile(poses).change() as change:
        pose = poses.spelling(pose)
        poses.rename(pose, name)
        change.text = f"Renamed “{pose}” to “{poses.spelling(name)}”."
    typer.echo(change.text if change.undoable else f"“{pose}” has that name already.")


@program.command()
def delete(
    pose: str,
    example: Annotated[int | None, typer.Option(help="Only the example with this id.")] = None,
    forever: Annotated[bool, typer.Option("--forever", help="Keep nothing for undo.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Do not ask, even where undo would be of no use.")
    ] = False,
    library: LibraryFile = None,
) -> None:
    """Delete a pose, or one example of it. Undo restores all but its photos."""
    from fsct.library.undo_file import UndoFile

    with open_stored(library) as poses:
        if not (yes or forever):
            _confirm_loss_of_photos(poses, pose, example)
        with UndoFile(poses).change(forever=forever) as change:
            removed = poses.remove(pose, example)
            change.text = f"Deleted {count(len(removed), 'example')} of “{removed[0].pose}”."
    kept = " Until the next rename or delete, `fsct poses undo` restores that, without photos."
    typer.echo(change.text + ("" if forever else kept))


def _confirm_loss_of_photos(poses: "StoredLibrary", pose: str, example: int | None) -> None:
    """An image backbone keeps no landmarks, so no other bundle can use what undo restores."""
    doomed = [e for e in poses.examples(pose) if example in (None, e.id)]
    if not (photos := sum(e.body is None and e.picture is not None for e in doomed)):
        return
    warning = (
        f"This deletes {count(photos, 'photo')} of “{doomed[0].pose}” for good. Undo restores no"
        " photos, and without them no retrained or other model can learn the pose."
    )
    if not (sys.stdin and sys.stdin.isatty()):
        raise fsct.LibraryError(f"{warning} Nothing was deleted; add --yes to go ahead.")
    if not typer.confirm(f"{warning} Delete?", err=True):
        raise fsct.LibraryError("Nothing was deleted.")


@program.command()
def undo(library: LibraryFile = None) -> None:
    """Undo the last `fsct poses rename` or `delete`. Deleted photos stay deleted."""
    from fsct.library.undo_file import UndoFile

    with open_stored(library) as poses:
        typer.echo(UndoFile(poses).undo())


@program.command()
def backup(
    file: Path,
    pictures: Annotated[bool, typer.Option("--pictures", help="Include the photos.")] = False,
    library: LibraryFile = None,
) -> None:
    """Copy poses, routines and history to a new file."""
    with open_stored(library) as poses:
        damaged = poses.backup(file, pictures=pictures)
    photos = "with its photos" if pictures else "without photos (see --pictures)"
    typer.echo(f"Wrote {file}, {photos}.")
    if damaged:
        records = count(damaged, "damaged record")
        terminal.complain(f"The library has {records}, which the backup keeps too.")


@program.command()
def merge(file: Path, library: LibraryFile = None) -> None:
    """Add all that another library or a backup has. Nothing is replaced."""
    from fsct.library.tables import open_existing

    open_existing(file).close()  # first, so that a bad file creates no library
    with open_stored(library, create=True) as poses:
        typer.echo(poses.merge_and_report(file).text)


@program.command()
def starters(
    poses: Annotated[
        list[str] | None, typer.Argument(help="Starters to copy into your library.")
    ] = None,
    library: LibraryFile = None,
) -> None:
    """List the starter poses, or copy some."""
    from fsct.coaching import starters

    if poses:
        _copy_starters([starters.find(pose) for pose in poses], library)
        return
    for pose in starters.poses():
        about = starters.about(pose)
        typer.echo(f"{pose} ({about.sanskrit}){', advanced' if about.advanced else ''}")


def _copy_starters(poses: list[str], library: Path | None) -> None:
    from fsct_app.teaching import report, shots

    model = fsct.load()
    with open_library(library, model, create=True) as own:
        for pose in poses:
            typer.echo(report.teach(own, own.spelling(pose), shots.starter(model, pose)))
