"""The Routines tab: build, edit, export and import.

The draft is kept by the browser (static/tabs/routines.js), which sends it here to be drawn and
checked. `routine` is always the id of the saved routine that it revises, or empty for a new one.
"""

import tempfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request
from fastapi.responses import FileResponse, HTMLResponse
from starlette.concurrency import run_in_threadpool

from fsct import FsctError
from fsct.coaching import starters
from fsct.coaching.routines.routine import MAX_BYTES, MAX_SECONDS, SIDES, Routine, Step
from fsct.library.names import MAX_NAME, caseless, look_up, tidy
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.views.words import sentence
from fsct_app.web.activity.messages import Message
from fsct_app.web.services import Services, ServicesDep
from fsct_app.web.transfers import download, file_name, receive

_NEW = ""
_REST = "Rest"  # a timed step, unless the user has taught a pose of this name

router = APIRouter(prefix="/routines")
RoutineId = Annotated[str, Body(embed=True)]


@dataclass
class DraftStep:
    """As it was typed, so perhaps not a valid step. `key` ties it to its row on the page."""

    pose: str
    seconds: float | None
    side: str | None
    timed: bool
    key: int = 0


@dataclass
class NewStep(DraftStep):
    routine: str = _NEW


@dataclass
class Draft:
    routine: str
    name: str
    steps: list[DraftStep]
    key: int = 0
    unsaved: dict[str, str] = field(default_factory=dict)  # the names of all drafts, by routine


class _StepChecker:
    def __init__(self, studio: Studio, routine: str) -> None:
        own = studio.routines.find(routine).poses if routine in studio.routines.names() else {}
        self.poses = list(dict.fromkeys([*own, *studio.library.poses, *starters.poses()]))

    def step(self, typed: DraftStep) -> Step:
        """Raises, in words for the person who typed it."""
        if not (name := tidy(typed.pose)):
            raise FsctError("Choose a pose for the step.")
        if typed.seconds is None or not 1 <= typed.seconds <= MAX_SECONDS:
            raise FsctError(f"Enter how long to hold “{name}”, from 1 to {MAX_SECONDS} seconds.")
        pose = look_up(name, self.poses)
        if pose is None and not typed.timed and caseless(name) != caseless(_REST):
            raise FsctError(
                f"“{name}” has not been taught. Teach it first, choose another pose,"
                " or tick “Timed only”."
            )
        seconds = int(typed.seconds) if typed.seconds % 1 == 0 else typed.seconds
        return Step(pose or name, seconds, typed.side, typed.timed or pose is None)

    def steps(self, draft: Draft) -> tuple[list[Step], dict[int, str]]:
        """Those that are valid, and what is wrong with each of the others, by its number."""
        steps, problems = [], {}
        for number, typed in enumerate(draft.steps, 1):
            try:
                steps.append(self.step(typed))
            except FsctError as error:
                problems[number] = sentence(str(error))
        return steps, problems


@router.get("/saved")
def saved(app: ServicesDep, routine: str) -> dict[str, Any] | None:
    if routine not in app.studio.routines.names():
        return None
    found = app.studio.routines.find(routine)
    return {"name": found.name, "steps": [asdict(step) for step in found.steps]}


@router.post("/editor", response_class=HTMLResponse)
def editor(app: ServicesDep, draft: Draft) -> str:
    names, checker = app.studio.routines.names(), _StepChecker(app.studio, draft.routine)
    choices = {_NEW: "New routine"} | names
    for routine, name in draft.unsaved.items():  # also those whose routine has been deleted
        choices[routine] = f"{name.strip() or choices.get(routine, 'No name')} (not saved)"
    steps, problems = checker.steps(draft)
    return render(
        "routines/editor.html",
        draft=draft,
        choices=choices,
        problems=problems,
        seconds=sum(step.seconds for step in steps),
        poses=dict.fromkeys([*checker.poses, _REST]),
        unsaved=draft.routine in draft.unsaved,
        deletable=draft.routine in names and draft.routine != starters.ROUTINE_ID,
        damage=app.studio.routines.damage(),
        longest=MAX_NAME,
    )


@router.post("/new-steps")
def new_steps(app: ServicesDep, typed: NewStep) -> list[Step]:
    """One step, or one for each side."""
    checker = _StepChecker(app.studio, typed.routine)
    sides = SIDES if typed.side == "both" else [typed.side]
    return [checker.step(replace(typed, side=side)) for side in sides]


@router.post("/save")
def save(app: ServicesDep, draft: Draft) -> dict[str, str]:
    steps, problems = _StepChecker(app.studio, draft.routine).steps(draft)
    if problems:
        raise FsctError(f"Step {min(problems)}: {problems[min(problems)]}")
    if not steps:
        raise FsctError("Add a step first.")
    if not draft.name.strip():
        raise FsctError("Enter a name for the routine.")
    with app.messages.change() as change:
        routine = app.studio.routines.save(draft.name, steps, draft.routine or None)
        change.text = f"Saved “{routine.name}”."
    return {"id": routine.id}


@router.post("/delete")
def delete(app: ServicesDep, routine: RoutineId) -> None:
    with app.messages.change() as change:
        _require_saved(app.studio, routine)
        change.text = f"Deleted the routine “{app.studio.routines.remove(routine)}”."


@router.post("/export")
def export(app: ServicesDep, routine: RoutineId) -> FileResponse:
    _require_saved(app.studio, routine)
    found = app.studio.routines.find(routine)
    name = file_name(found.name, ".routine.json")
    response = download(app.scratch, name, found.write)
    app.messages.add(Message(f"Exported {name}."))
    return response


@router.post("/import")
async def import_routine(app: ServicesDep, name: str, request: Request) -> dict[str, str]:
    """The request's body is the file."""
    with tempfile.TemporaryDirectory(dir=app.scratch) as folder:
        path = Path(folder, Path(name).name)  # errors then call it by its own name
        try:
            async for _ in receive(request, path, MAX_BYTES):
                pass
        except OSError as error:
            raise FsctError(f"{name} cannot be imported: {error.strerror}") from error
        return {"id": await run_in_threadpool(_import, app, path)}


def _import(app: Services, path: Path) -> str:
    routine = Routine.read(path)
    with app.messages.change() as change:
        routine, change.text = app.studio.routines.import_routine(routine)
    return routine.id


def _require_saved(studio: Studio, routine: str) -> None:
    if routine not in studio.routines.names():
        raise FsctError("That routine was deleted already.")
