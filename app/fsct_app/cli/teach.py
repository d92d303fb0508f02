"""`fsct teach`."""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

import fsct
from fsct import files
from fsct.library.names import clean_name
from fsct_app import teaching
from fsct_app.cli.options import BundleFolder, Device, LibraryFile, library_for
from fsct_app.cli.terminal import complain
from fsct_app.views.words import count
from fsct_core.progress import progress

_BATCH = 100  # files that are stored at once, and so the most that wait in memory


def teach(
    folder: Annotated[
        Path, typer.Argument(help="One subfolder of photos or videos for each pose.")
    ],
    library: LibraryFile = None,
    bundle: BundleFolder = None,
    device: Device = "cpu",
) -> None:
    model, failed, taught = fsct.load(bundle, device=device, threads=1), False, False
    folders = [
        (clean_name(name), paths) for name, paths in files.classes(folder, files.MEDIA).items()
    ]
    if loose := [e for e in files.entries(folder) if e.is_file() and files.is_media(e)]:
        complain(f"skipped: {count(len(loose), 'file')} outside the subfolders, such as {loose[0]}")
    poses = library_for([name for name, _ in folders], library, model)
    lessons = teaching.lessons(model, chain.from_iterable(paths for _, paths in folders))
    for name, paths in folders:
        own, added = progress(islice(lessons, len(paths)), "Teaching", len(paths)), []
        while batch := list(islice(own, _BATCH)):
            for problem in (problem for lesson in batch for problem in lesson.problems):
                complain(f"skipped: {problem}")
            failed |= any(lesson.unreadable for lesson in batch)
            if shots := [shot for lesson in batch for shot in lesson.shots]:
                added.append(poses().add(name, shots))
        if added:
            typer.echo(teaching.report(poses(), name, sum(added)))
            taught = True
    if not taught:
        raise fsct.FsctError(f"nothing in {folder} could be taught")
    raise typer.Exit(int(failed))
