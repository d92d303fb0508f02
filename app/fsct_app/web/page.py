"""The page: a tab for each thing that a person comes to do, and the activity bar below them.

Gradio gives the layout and the theme. Each tab is a custom element with routes of its own (see
`tabs/`), because Gradio's events drop a press or an upload while the one before is running.
"""

import gradio as gr

from fsct.coaching import starters
from fsct.library.names import MAX_NAME
from fsct_app.session import Studio
from fsct_app.views.rendering import render

THEME = gr.themes.Soft(
    primary_hue="teal",
    neutral_hue="stone",
    font=["system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
).set(
    body_text_color_subdued="*neutral_600",
)


def build(studio: Studio) -> gr.Blocks:
    values = {
        "finds_people": studio.finds_people,
        "everyone": studio.starts_with_everyone,
        "longest": MAX_NAME,
        "starters": {pose: starters.about(pose) for pose in starters.poses()},
    }

    def part(template: str) -> None:
        gr.HTML(render(template, **values), apply_default_css=False, js_on_load=None)

    with gr.Blocks(title="fsct yoga coach", analytics_enabled=False) as page:
        part("header.html")
        with gr.Tab("Practise"):
            part("practise/tab.html")
        with gr.Tab("Poses"):
            part("poses/tab.html")
        with gr.Tab("Routines", visible=studio.finds_people):
            part("routines/tab.html")
        with gr.Tab("Video"):
            part("video/tab.html")
        with gr.Tab("History"):
            part("history/tab.html")
        part("activity/bar.html")
    return page
