"""The Poses tab's actions: teach from files, copy a starter, rename, delete, back up and merge."""

from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Annotated

from fastapi import APIRouter, Body
from fastapi.responses import FileResponse

import fsct
from fsct.library.names import clean_name
from fsct.wording import count
from fsct_app.teaching import shots
from fsct_app.teaching.report import teach
from fsct_app.web.activity.jobs import Job, Upload
from fsct_app.web.activity.messages import Message
from fsct_app.web.activity.teaching import UploadTeaching
from fsct_app.web.services import ServicesDep
from fsct_app.web.transfers import download

router = APIRouter(prefix="/poses")


@dataclass
class TeachingRequest:
    pose: str  # empty for a folder that gives the names
    files: list[Upload]

    @property
    def folder(self) -> str:
        """The name of the folder that was chosen. Empty if files were."""
        parts = PurePath(self.files[0].name).parts if self.files else ()
        return parts[0] if len(parts) > 1 else ""


@dataclass
class ShownPose:
    """A pose as a card showed it. `newest` is the id of its last example."""

    pose: str
    newest: int

    def require_unchanged(self, library: fsct.Library) -> None:
        if library.example_ids(self.pose, 1) != [self.newest]:
            raise fsct.FsctError(
                f"“{self.pose}” had just been changed elsewhere, so nothing was done to it."
            )


@dataclass
class RenamingRequest(ShownPose):
    name: str


@router.post("/teach")
def start_teaching(app: ServicesDep, request: TeachingRequest) -> dict[str, str]:
    library, folder = app.library, request.folder
    pose = "" if folder and not request.pose.strip() else library.spelling(request.pose)
    library.require_room([pose] if pose else [])
    title = f"Teaching from the folder “{folder}”" if folder else f"Teaching “{pose}”"
    work = UploadTeaching(library, pose, folder).run
    return {"job": app.jobs.announce(title, request.files, work).id}


@router.post("/copy")
def copy_starter(app: ServicesDep, pose: Annotated[str, Body(embed=True)]) -> None:
    examples = shots.starter(app.library.model, pose)
    with app.messages.change() as change:
        change.text = teach(app.library, pose, examples)


@router.post("/rename")
def rename(app: ServicesDep, request: RenamingRequest) -> None:
    pose, name = request.pose, clean_name(request.name)
    if name == pose:
        raise fsct.FsctError(f"Type a new name for “{pose}” first.")
    with app.messages.change(f"Renamed “{pose}” to “{name}”."):
        request.require_unchanged(app.library)
        app.library.rename(pose, name)


@router.post("/delete")
def delete(app: ServicesDep, shown: ShownPose) -> None:
    with app.messages.change() as change:
        shown.require_unchanged(app.library)
        removed = app.library.remove(shown.pose)
        change.text = f"Deleted “{shown.pose}”, with {count(len(removed), 'example')}."


@router.post("/delete-example")
def delete_example(app: ServicesDep, example: Annotated[int, Body(embed=True)]) -> None:
    with app.messages.change() as change:
        if (found := app.library.example(example)) is None:
            raise fsct.FsctError("That example was deleted already.")
        app.library.remove(found.pose, example)
        change.text = f"Deleted an example of “{found.pose}”."
        if not app.library.example_ids(found.pose, 1):
            change.text = f"Deleted “{found.pose}”, with its last example."


@router.post("/backup")
def back_up(app: ServicesDep, pictures: Annotated[bool, Body(embed=True)]) -> FileResponse:
    def write(path: Path) -> None:
        damaged = app.library.backup(path, pictures=pictures)
        text = f"Made the backup {path.name}, {'with' if pictures else 'without'} photos."
        if damaged:
            text += f" It has everything, including {count(damaged, 'damaged record')}."
        app.messages.say(Message(text))

    return download(app.scratch, "poses.db", write)


@router.post("/merge")
def start_merge(
    app: ServicesDep, files: Annotated[tuple[Upload], Body(embed=True)]
) -> dict[str, str]:
    def merge(job: Job) -> Message:
        (path,) = job.paths
        with app.library.change() as change, app.library.transaction():
            change.text = f"Merged {path.name}. {app.library.merge_and_report(path).text}"
            job.progress(1)  # a cancelled merge is rolled back here
        return Message(change.text, change=change.id)

    return {"job": app.jobs.announce(f"Merging {files[0].name}", files, merge).id}
