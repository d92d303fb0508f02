"""The History tab."""

from datetime import date, timedelta

from fastapi import APIRouter
from fastapi.responses import FileResponse, HTMLResponse

from fsct.coaching import history
from fsct_app.views.rendering import render
from fsct_app.views.summary import summary
from fsct_app.web.services import ServicesDep
from fsct_app.web.transfers import download

_DAYS_CHARTED = 14
_PRACTICES_SHOWN = 5

router = APIRouter(prefix="/history")


@router.get("", response_class=HTMLResponse)
def report(app: ServicesDep) -> str:
    practices = history.load(app.library)
    minutes = history.minutes_by_day(practices)
    days = [date.today() - timedelta(ago) for ago in reversed(range(_DAYS_CHARTED))]
    latest = [summary(practice) for practice in reversed(practices[-_PRACTICES_SHOWN:])]
    return render(
        "history/report.html",
        days={day: minutes[day] for day in days},
        latest=latest,
        damage=history.damage(app.library),
    )


@router.post("/export")
def export(app: ServicesDep) -> FileResponse:
    table = history.as_csv(history.load(app.library))
    return download(app.scratch, "practice.csv", lambda path: path.write_bytes(table))
