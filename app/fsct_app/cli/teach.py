"""`fsct teach` and `fsct poses add`.

Commands import what needs numpy themselves, so that `fsct --help` stays quick.
"""

from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import fsct
from fsct_app.cli.options import BundleFolder, Device, LibraryFile, library_for
from fsct_app.cli.terminal import complain

if TYPE_CHECKING:
    from fsct_app.teaching.plans import Plan
    from fsct_app.teaching.report import Report
    from fsct_app.teaching.shots import FileShots

_BATCH = 100  # files that are stored at once, and so the most that wait in memory


def teach(
    folder: Annotated[
        Path, typer.Argument(help="One subfolder of photos or videos for each pose.")
    ],
    library: LibraryFile = None,
    bundle: BundleFolder = None,
    device: Device = "cpu",
) -> None:
    """Teach poses from a folder."""
    from fsct_app.teaching import plans

    plan = plans.pose_per_subfolder(folder)
    _name_left_out(plan.left_out)
    if not plan.files:
        raise fsct.FsctError(
            f"{folder} has no subfolders with photos or videos. It needs one for each pose;"
            " `fsct poses add NAME FOLDER` teaches a whole folder as one pose."
        )
    _carry_out(plan, library, fsct.load(bundle, device=device, threads=1))


def add(
    pose: str, paths: list[Path], library: LibraryFile = None, bundle: BundleFolder = None
) -> None:
    """Teach one pose from photos, folders and videos."""
    from fsct_app.teaching import plans

    plan = plans.one_pose(pose, paths)
    _name_left_out(plan.left_out)
    if not plan.files:
        raise fsct.FsctError("There are no photos or videos in what was given.")
    _carry_out(plan, library, fsct.load(bundle, threads=1))


def _carry_out(plan: "Plan", library: Path | None, model: "fsct.Model") -> None:
    from fsct_app.cli.progress import bar
    from fsct_app.teaching import shots
    from fsct_app.teaching.report import Report, outcome

    opened = library_for(list(plan.files), library, model)
    taught, unreadable = False, plan.unreadable
    # All poses share the cores, while the bar is drawn anew after each pose's lines.
    with closing(shots.from_files(model, plan, lambda share: move(share))) as files:
        for paths in plan.files.values():
            own, report = islice(files, len(paths)), Report()
            left_out = []
            with bar("Teaching") as move:
                while batch := list(islice(own, _BATCH)):
                    left_out += _store(batch, report, opened)
            _name_left_out(left_out)
            for pose, added in report.added.items():
                typer.echo(outcome(opened(), pose, added))
                taught = True
            unreadable |= report.unreadable
    if not taught:
        raise fsct.FsctError("Nothing could be taught.")
    raise typer.Exit(int(unreadable))


def _store(
    batch: "list[FileShots]", report: "Report", opened: "Callable[[], fsct.Library]"
) -> list[str]:
    """Returns a line for each file that was left out."""
    if not any(found.shots for found in batch):  # so no library is created for nothing
        return [report.skip(found) for found in batch]
    with opened().transaction():
        return list(filter(None, (report.store(opened(), found) for found in batch)))


def _name_left_out(lines: Iterable[str]) -> None:
    for line in lines:
        complain(f"skipped: {line}")
