"""`fsct poses`: the gallery, from the shell."""

import json
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

import fsct
from fsct import files
from fsct.coaching import starters as starter_poses
from fsct.library.names import clean_name
from fsct.library.records import open_existing
from fsct_app import editing, teaching
from fsct_app.cli import terminal
from fsct_app.cli.options import (
    BundleFolder,
    Json,
    LibraryFile,
    library_for,
    library_path,
    open_library,
)
from fsct_app.views.words import count

program = terminal.commands()


def _undo_file(library: Path | None) -> Path:
    path = library_path(library)
    return path.with_name(f"{path.name}.undo")


def _spans(ids: list[int]) -> str:
    """1, 2, 3, 7 -> "1-3, 7"."""
    runs = ([key for _, key in run] for _, run in groupby(enumerate(ids), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else f"{run[0]}" for run in runs)


@program.command("list")
def list_poses(
    library: LibraryFile = None, bundle: BundleFolder = None, as_json: Json = False
) -> None:
    """Each pose, with the ids of its examples."""
    poses = open_library(library, fsct.load(bundle))
    for pose in poses.poses:
        ids = poses.store.newest(pose)
        line = f"{pose}: {count(len(ids), 'example')} ({_spans(ids)})"
        if strays := poses.strays(pose):
            line += f"; unlike the others: {', '.join(map(str, strays))}"
        record = {"pose": pose, "examples": ids, "strays": strays}
        typer.echo(json.dumps(record) if as_json else line)


@program.command()
def add(
    pose: str, paths: list[Path], library: LibraryFile = None, bundle: BundleFolder = None
) -> None:
    """Teach one pose from photos, folders and videos."""
    model, pose = fsct.load(bundle, threads=1), clean_name(pose)
    poses = library_for([pose], library, model)
    lesson = teaching.study(
        model, [f for p in paths for f in (files.walk(p, files.MEDIA) if p.is_dir() else [p])]
    )
    for problem in lesson.problems:
        terminal.complain(f"skipped: {problem}")
    if lesson.shots:
        typer.echo(teaching.teach(poses(), pose, lesson.shots))
    elif not lesson.problems:
        raise fsct.FsctError("there are no photos or videos in what was given")
    raise typer.Exit(int(lesson.unreadable or not lesson.shots))


@program.command()
def rename(pose: str, name: str, library: LibraryFile = None) -> None:
    """Give a pose another name."""
    poses = open_library(library, fsct.load())
    with poses.store.transaction():  # or else a failure would leave an older change to undo
        change = editing.rename(poses, pose, name)
        change.save(_undo_file(library))
    typer.echo(change.text)


@program.command()
def delete(
    pose: str,
    example: Annotated[int | None, typer.Option(help="Only the example with this id.")] = None,
    forever: Annotated[bool, typer.Option("--forever", help="Keep no landmarks for undo.")] = False,
    library: LibraryFile = None,
) -> None:
    """Delete a pose, or one example of it. Undo restores all but its photos."""
    poses, copy = open_library(library, fsct.load()), _undo_file(library)
    with poses.store.transaction():  # without its copy, the deletion does not happen
        change = editing.delete(poses, pose, example)
        if forever:
            copy.unlink(missing_ok=True)
        else:
            change.save(copy)
    kept = " Until the next rename or delete, `fsct poses undo` restores that, without photos."
    typer.echo(change.text + ("" if forever else kept))


@program.command()
def undo(library: LibraryFile = None) -> None:
    """Undo the last rename or delete."""
    copy = _undo_file(library)
    typer.echo(editing.Change.load(copy).undo(open_library(library, fsct.load())))
    copy.unlink(missing_ok=True)


@program.command()
def backup(
    file: Path,
    pictures: Annotated[bool, typer.Option("--pictures", help="Include the photos.")] = False,
    library: LibraryFile = None,
) -> None:
    """Copy poses, routines and history to a new file."""
    open_library(library, fsct.load()).backup(file, pictures=pictures)
    typer.echo(
        f"Wrote {file}, {'with its photos' if pictures else 'without photos (see --pictures)'}."
    )


@program.command()
def merge(file: Path, library: LibraryFile = None) -> None:
    """Add all that another library or a backup has. Nothing is replaced."""
    open_existing(file).close()  # first, so that a bad file creates no library
    added = open_library(library, fsct.load(), create=True).merge(file)
    typer.echo(f"Added {count(added, 'example')}.")


@program.command()
def starters(
    poses: Annotated[
        list[str] | None, typer.Argument(help="Starters to copy into your library.")
    ] = None,
    library: LibraryFile = None,
) -> None:
    """List the starter poses, or copy some."""
    if poses:
        model = fsct.load()
        lessons = {pose: teaching.starter(model, pose) for pose in poses}
        own = open_library(library, model, create=True)
        for pose, shots in lessons.items():
            typer.echo(teaching.teach(own, pose, shots))
        return
    for pose in starter_poses.poses():
        about = starter_poses.about(pose)
        typer.echo(f"{pose} ({about.sanskrit}){', advanced' if about.advanced else ''}")
