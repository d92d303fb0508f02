"""What the activity bar asks for, and where a job's files are sent."""

from typing import Any

from fastapi import APIRouter, Request
from starlette.requests import ClientDisconnect

from fsct_app.views.rendering import render
from fsct_app.web.activity.messages import Message
from fsct_app.web.services import ServicesDep
from fsct_app.web.transfers import receive

router = APIRouter()


@router.get("/activity")
def activity(app: ServicesDep, expanded: bool = False) -> dict[str, Any]:
    """`revision` changes whenever a tab may have something new to show."""
    jobs = app.jobs.pending()  # first, so that a job that ends now is not missed in both lists
    messages = app.messages.newest_first()
    html = render(
        "activity/items.html",
        jobs=jobs,
        messages=[message for message in messages if expanded or message.in_view],
        total=len(messages),
        undoable=app.messages.undoable(),
        expanded=expanded,
    )
    newest = messages[0].id if messages else 0
    return {"html": html, "busy": bool(jobs), "revision": f"{app.library.revision} {newest}"}


@router.post("/changes/{change}/undo")
def undo(app: ServicesDep, change: int) -> None:
    app.messages.undo(change)


@router.post("/messages/{message}/close")
def close(app: ServicesDep, message: str) -> None:
    app.messages.close(message)


@router.post("/jobs/{job_id}/cancel")
def cancel(app: ServicesDep, job_id: str) -> None:
    if job := app.jobs.get(job_id):
        app.jobs.cancel(job)


@router.put("/jobs/{job_id}/files/{index}")
async def upload(app: ServicesDep, job_id: str, index: int, request: Request) -> dict[str, bool]:
    job = app.jobs.get(job_id)
    if job is None or index != len(job.paths) or index >= len(job.uploads):
        return {"wantsMore": False}
    name, size = job.uploads[index].name, job.uploads[index].size
    try:
        async for received in receive(request, path := job.next_path(), size):
            job.share = (index + received / size) / len(job.uploads)
    except ClientDisconnect:
        app.jobs.cancel(job)
    except OSError as error:
        text = f"{name} could not be received: {error.strerror}. Nothing was changed."
        app.jobs.cancel(job, Message(text, problem=True))
    else:
        app.jobs.arrived(job, path)
    return {"wantsMore": not job.cancelled}
