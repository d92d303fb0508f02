"""The page: one tab for each thing that a person comes to do."""

import gradio as gr

from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.web.tabs import history, poses, routines, video

_POLL = 0.05  # seconds
THEME = gr.themes.Soft(
    primary_hue="teal",
    neutral_hue="stone",
    font=["system-ui", "sans-serif"],
    font_mono=["ui-monospace", "monospace"],
).set(
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    block_label_background_fill="transparent",
    block_label_background_fill_dark="transparent",
    block_label_text_color="*neutral_700",
    block_title_text_color="*neutral_700",
    block_title_padding="0",
    block_border_width="1px",
    input_border_width="1px",
    input_border_color="*neutral_200",
    checkbox_border_color="*neutral_400",
    checkbox_border_color_dark="*neutral_400",
    checkbox_border_width="1px",
    body_text_color_subdued="*neutral_600",
)


def build(studio: Studio) -> gr.Blocks:
    with gr.Blocks(
        title="fsct yoga coach", analytics_enabled=False, delete_cache=(300, 1800)
    ) as page:
        gr.HTML(render("header.html"))
        with gr.Tab("Practise"):
            gr.HTML(render("stage.html", bodies=studio.finds_people), apply_default_css=False)
        with gr.Tab("Poses") as tab:
            poses.build(studio, tab)
        with gr.Tab("Routines", visible=studio.finds_people) as tab:
            routines.build(studio, tab)
        with gr.Tab("Video"):
            video.build(studio)
        with gr.Tab("History") as tab:
            history.build(studio, tab)
    # Gradio's queue looks for work a thousand times a second, and has no setting for that.
    page._queue.sleep_when_free = page._queue.progress_update_sleep_when_free = _POLL
    return page
