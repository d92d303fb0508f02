"""The Poses tab: teach from files, look through what was taught, and keep it safe."""

from pathlib import Path

import gradio as gr

from fsct import Embedding, FsctError, files
from fsct.coaching import starters
from fsct.library.names import MAX_NAME, clean_name
from fsct_app import editing, teaching
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.views.words import count
from fsct_app.web.events import download, downloader, explained, tell, uploads
from fsct_app.web.tabs.cards import Cards

_TURNS = {"previous": -1, "next": 1}
Changes = list[editing.Change]
Outputs = tuple[str, Changes, gr.Button]


def build(studio: Studio, tab: gr.Tab) -> None:
    library = studio.library
    changes = gr.State([])  # in memory only, so that a deleted photo is gone from the disk
    view = gr.State(Cards())  # each browser tab gets a copy, which handlers change in place

    with gr.Row(equal_height=True):
        name = gr.Textbox(
            label="Name of the pose", placeholder="Tree", max_length=MAX_NAME, scale=3
        )
        with gr.Column(scale=2):
            photos = gr.UploadButton(
                "Teach from photos or videos", file_count="multiple", variant="primary"
            )
            folder = gr.UploadButton("Teach from this pose's folder", file_count="directory")
    cards = gr.HTML(js_on_load="fsctCards(element, trigger)", apply_default_css=False)
    with gr.Row():
        undo = gr.Button("Undo", interactive=False)
        backup = gr.Button("Back up")
        merge = gr.UploadButton("Merge a backup")
        pictures = gr.Checkbox(label="Put photos in the backup", container=False)
    offered = gr.HTML(
        js_on_load="fsctCards(element, trigger)",
        apply_default_css=False,
        visible=studio.finds_people,
    )

    def show(at: Cards) -> str:
        return at.html(library)

    def after(done: Changes, at: Cards) -> Outputs:
        return show(at), done, gr.Button(interactive=bool(done))

    def learn(done: Changes, at: Cards, pose: str, shots: list[Embedding]) -> Outputs:
        change = editing.teach(library, pose, shots)
        tell(change.text)
        at.turn_to(library, pose)
        return after([*done, change] if change.taught else done, at)

    def teach(
        done: Changes,
        at: Cards,
        pose: str,
        given: list[str],
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> Outputs:
        with uploads(given) as paths:
            if not pose.strip():
                raise FsctError("Name the pose first, then choose its files.")
            library.require_room([pose := clean_name(pose)])
            wanted = [path for path in paths if files.is_media(path)] or paths
            lesson = teaching.study(studio.model, wanted, lambda share: progress(share, "Teaching"))
        if lesson.problems:
            tell("Skipped: " + "; ".join(lesson.problems), warning=True)
        return learn(done, at, pose, lesson.shots) if lesson.shots else after(done, at)

    def edit(done: Changes, at: Cards, event: gr.EventData) -> Outputs:
        if event.action == "copy":
            return learn(done, at, event.pose, teaching.starter(studio.model, event.pose))
        if event.action == "rename":
            done = [*done, editing.rename(library, event.pose, event.name)]
            at.turn_to(library, clean_name(event.name))
        elif event.action == "delete":
            done = [*done, editing.delete(library, event.pose, event.example)]
        elif event.action == "find":
            at.search, at.page = event.name.strip() and clean_name(event.name), 0
        else:
            at.page += _TURNS[event.action]
        return after(done, at)

    def take_back(done: Changes, at: Cards) -> Outputs:
        for change in done[-1:]:
            try:
                tell(change.undo(library))
            except FsctError as error:
                if not change.renamed:
                    raise
                # Dropping this step keeps the earlier ones in reach.
                tell(f"The new name stays: {error}.", warning=True)
        return after(done[:-1], at)

    def back_up(with_pictures: bool) -> Path:
        library.backup(path := download("poses", ".db"), pictures=with_pictures)
        return path

    def take(at: Cards, given: str) -> str:
        with uploads([given]) as (path,):
            tell(f"Added {count(library.merge(path), 'example')}.")
        return show(at)

    tab.select(explained(show), view, cards)
    tab.select(
        lambda: render("starters.html", poses={p: starters.about(p) for p in starters.poses()}),
        None,
        offered,
    )
    gr.on(
        [cards.submit, offered.submit],
        explained(edit),
        [changes, view],
        [cards, changes, undo],
        show_progress="hidden",
    )
    for button in (photos, folder):
        button.upload(
            explained(teach),
            [changes, view, name, button],
            [cards, changes, undo],
            show_progress_on=cards,
        )
    undo.click(explained(take_back), [changes, view], [cards, changes, undo])
    merge.upload(explained(take), [view, merge], cards)
    downloader(backup.click, back_up, pictures)
