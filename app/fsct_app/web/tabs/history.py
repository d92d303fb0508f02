"""The History tab."""

from datetime import date, timedelta
from pathlib import Path

import gradio as gr

from fsct.coaching import history
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.views.summary import summary
from fsct_app.web.events import download, downloader, explained

_DAYS, _LATEST = 14, 5


def build(studio: Studio, tab: gr.Tab) -> None:
    report = gr.HTML(apply_default_css=False)
    export = gr.Button("Export as CSV")

    def show() -> str:
        practices = history.load(studio.library)
        minutes = history.minutes_by_day(practices)
        days = [date.today() - timedelta(ago) for ago in reversed(range(_DAYS))]
        latest = [summary(practice) for practice in reversed(practices[-_LATEST:])]
        return render("history.html", days={day: minutes[day] for day in days}, latest=latest)

    def write() -> Path:
        (path := download("practice", ".csv")).write_bytes(
            history.as_csv(history.load(studio.library))
        )
        return path

    tab.select(explained(show), None, report)
    downloader(export.click, write)
