"""The Routines tab: build, reorder, export and import."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import gradio as gr

from fsct import FsctError
from fsct.coaching import starters
from fsct.coaching.routines.routine import MAX_SECONDS, SIDES, Routine, Step
from fsct.coaching.routines.saved import Entry
from fsct.library.names import MAX_NAME
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.web.events import download, downloader, explained, tell, uploads

_NEW, _REST = "new", "Rest"


@dataclass(frozen=True)
class Draft:
    """The routine being edited; `id` is the stored one that it came from."""

    id: str | None = None
    steps: list[Step] = field(default_factory=list)
    deleted: Entry | None = None


def build(studio: Studio, tab: gr.Tab) -> None:
    shelf, draft = studio.routines, gr.State(Draft())

    with gr.Row():
        chosen = gr.Dropdown([("New routine", _NEW)], label="Routine to edit", filterable=False)
        name = gr.Textbox(
            label="Name of the routine", placeholder="Morning flow", max_length=MAX_NAME
        )
    steps = gr.HTML(
        render("steps.html", steps=[]),
        js_on_load="fsctCards(element, trigger)",
        apply_default_css=False,
    )
    with gr.Row(equal_height=True):
        pose = gr.Dropdown([], label="Pose", allow_custom_value=True, scale=2)
        side = gr.Dropdown(
            ["either", *SIDES, "both"], label="Side", filterable=False, min_width=110
        )
        seconds = gr.Number(20, label="Seconds", minimum=1, maximum=MAX_SECONDS, min_width=110)
        timed = gr.Checkbox(label="Timed only", info="Runs without looking", min_width=130)
        add = gr.Button("Add step", min_width=110)
    with gr.Row():
        save = gr.Button("Save routine", variant="primary")
        export = gr.Button("Save and export")
        receive = gr.UploadButton("Import a routine")
        delete = gr.Button("Delete routine")

    def choices(key: str | None) -> gr.Dropdown:
        known = [("New routine", _NEW), *((title, k) for k, title in shelf.names().items())]
        return gr.Dropdown(known, value=key or _NEW)

    def editing(routine: Routine | None) -> tuple[Draft, str, gr.Dropdown, str]:
        new = Draft(routine.id, routine.steps) if routine else Draft()
        return (
            new,
            render("steps.html", steps=new.steps),
            choices(new.id),
            routine.name if routine else "",
        )

    def enter(now: Draft) -> tuple[gr.Dropdown, gr.Dropdown]:
        return choices(None if now.deleted else now.id), gr.Dropdown(
            list(dict.fromkeys([*studio.library.poses, *starters.poses(), _REST]))
        )

    def with_steps(now: Draft, changed: list[Step]) -> tuple[Draft, str]:
        return replace(now, steps=changed), render("steps.html", steps=changed)

    def append(
        now: Draft, pose: str | None, side: str, seconds: float, timed: bool
    ) -> tuple[Draft, str]:
        if not pose:
            raise FsctError("Choose a pose for the step.")
        timed |= pose == _REST and pose not in studio.library.poses
        sides = {"either": [None], "both": SIDES}.get(side, [side])
        return with_steps(now, [*now.steps, *(Step(pose, seconds, s, timed) for s in sides)])

    def rearrange(now: Draft, event: gr.EventData) -> tuple[Draft, str]:
        changed, place = list(now.steps), event.step
        if 0 <= place < len(changed):
            step = changed.pop(place)
            if event.action != "remove":
                changed.insert(max(place + (1 if event.action == "down" else -1), 0), step)
        return with_steps(now, changed)

    def store(now: Draft, title: str) -> tuple[Draft, str, gr.Dropdown, str]:
        if now.deleted:
            shelf.put_back(now.deleted)
        routine = shelf.save(title, now.steps, now.id)
        tell(f"Saved “{routine.name}”. Start it in the Practise tab.")
        return editing(routine)

    def write(now: Draft) -> Path:
        routine = shelf.find(now.id or "")
        routine.write(path := download(routine.name, ".routine.json"))
        return path

    def take(given: str) -> tuple[Draft, str, gr.Dropdown, str]:
        with uploads([given]) as (path,):
            routine = Routine.read(path)
        tell(f"{'Replaced' if shelf.receive(routine) else 'Imported'} “{routine.name}”.")
        return editing(routine)

    def discard(now: Draft, title: str) -> tuple[Draft, str, gr.Dropdown, str]:
        if now.id and not now.deleted:
            now = replace(now, deleted=shelf.remove(now.id))
            tell(f"Deleted “{title}”. Its steps stay here, so saving brings it back.")
        return now, render("steps.html", steps=now.steps), choices(None), title

    everything = [draft, steps, chosen, name]
    tab.select(explained(enter), draft, [chosen, pose], show_progress="hidden")
    chosen.input(
        explained(lambda key: editing(None if key == _NEW else shelf.find(key))), chosen, everything
    )
    add.click(
        explained(append),
        [draft, pose, side, seconds, timed],
        [draft, steps],
        show_progress="hidden",
    )
    steps.submit(rearrange, draft, [draft, steps], show_progress="hidden")
    save.click(explained(store), [draft, name], everything)
    downloader(export.click(explained(store), [draft, name], everything).success, write, draft)
    receive.upload(explained(take), receive, everything)
    delete.click(explained(discard), [draft, name], everything)
