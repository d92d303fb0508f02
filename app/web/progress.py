"""The History tab."""

from datetime import date, timedelta
from pathlib import Path

import gradio as gr

from app.rendering import render
from app.session import Studio
from app.web.events import download, downloader, explained
from app.web.summary import summary
from fsct.coaching import history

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
