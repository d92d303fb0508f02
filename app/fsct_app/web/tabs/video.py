"""The Video tab: a recording becomes segments."""

import gradio as gr

from fsct_app.recordings.analysis import analyse
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.web.events import download, explained, tell, uploads


def build(studio: Studio) -> None:
    with gr.Row(equal_height=True):
        starters = gr.Checkbox(label="Use the starter poses", visible=studio.finds_people)
        annotate = gr.Checkbox(label="Make an annotated video")
        upload = gr.UploadButton("Analyse a recording", variant="primary")
    report = gr.HTML(render("recording.html"), apply_default_css=False, min_height=120)
    video = gr.Video(label="Annotated video", visible=False, interactive=False, height=480)

    def watch(
        given: str,
        use_starters: bool,
        annotated: bool,
        progress: gr.Progress = gr.Progress(),  # noqa: B008
    ) -> tuple[str, gr.Video]:
        use_starters |= studio.offers_starters()
        with uploads([given]) as (path,):
            copy = download(f"{path.stem}-annotated", ".mp4") if annotated else None
            library = studio.starters if use_starters else studio.library
            analysis = analyse(library, path, lambda share: progress(share, "Watching"), copy)
        if analysis.damage:
            tell(f"Only a part was read. {analysis.damage}", warning=True)
        page = render("recording.html", name=path.name, analysis=analysis, starters=use_starters)
        return page, gr.Video(copy, visible=annotated)

    upload.upload(
        explained(watch), [upload, starters, annotate], [report, video], show_progress_on=report
    )
