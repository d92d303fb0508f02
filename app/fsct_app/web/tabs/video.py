"""The Video tab: a recording becomes segments."""

from dataclasses import dataclass
from functools import partial

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse, HTMLResponse

from fsct_app.views.rendering import render
from fsct_app.web.activity.jobs import Upload
from fsct_app.web.services import ServicesDep

router = APIRouter(prefix="/recordings")


@dataclass
class AnalysisRequest:
    files: tuple[Upload]
    starters: bool
    annotate: bool
    everyone: bool = False


@router.get("", response_class=HTMLResponse)
def recordings(app: ServicesDep) -> str:
    return render("video/recordings.html", recordings=app.recordings.newest_first)


@router.get("/{recording_id}/annotated.mp4")
def annotated_video(app: ServicesDep, recording_id: str) -> FileResponse:
    for recording in app.recordings.newest_first:
        if recording.id == recording_id and recording.annotated:
            return FileResponse(recording.annotated)
    raise HTTPException(404)


@router.post("/analyse")
def start_analysis(app: ServicesDep, request: AnalysisRequest) -> dict[str, str]:
    title = f"Analysing {request.files[0].name}"
    work = partial(
        app.recordings.analyse,
        starters=request.starters,
        annotate=request.annotate,
        everyone=request.everyone,
    )
    return {"job": app.jobs.announce(title, request.files, work).id}
