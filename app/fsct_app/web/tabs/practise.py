"""The Practise tab, with the socket that carries frames in and views out, never by the disk.

A binary message is a little-endian float64, the frame's time in seconds, then a JPEG. Each gets
one JSON reply with the same `time`. A text message is a JSON command, answered only by an error.
"""

import json
import struct
from contextlib import suppress
from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from fsct import FsctError
from fsct.media import images
from fsct.skeleton import BONES
from fsct.system.resources import asset
from fsct_app.session import Session
from fsct_app.views.summary import summary
from fsct_app.views.words import sentence
from fsct_app.web.services import ServicesDep

MAX_MESSAGE = 8 * 2**20  # bytes
MAX_PIXELS = 10_000_000  # of a frame: above 4K, where the page sends 640 px a side
_MAX_TIME = 1e10  # seconds; a frame's time may count from 1970
_TIME = struct.Struct("<d")


router = APIRouter()


@router.get("/choices")
def choices(app: ServicesDep) -> dict[str, Any]:
    routines = app.studio.routines.names() if app.studio.finds_people else {}
    return {"routines": list(routines.items()), "starters": app.studio.offers_starters()}


@router.get("/demo.mp4")
def demo_clip() -> FileResponse:
    return FileResponse(asset("demo.mp4"))


@router.websocket("/stream")
async def stream(socket: WebSocket, app: ServicesDep) -> None:
    await socket.accept()
    session = await run_in_threadpool(Session, app.studio, demo="demo" in socket.query_params)
    try:
        with suppress(WebSocketDisconnect):
            await socket.send_json({"bones": BONES})
            while (message := await socket.receive())["type"] == "websocket.receive":
                if message.get("text"):
                    app.messages.make_room()  # a command is the user's next action
                if reply := await run_in_threadpool(
                    _answer, session, message.get("bytes"), message.get("text")
                ):
                    await socket.send_json(reply)
    finally:
        session.stop()


def _answer(session: Session, frame: bytes | None, command: str | None) -> dict[str, Any]:
    reply: dict[str, Any] = {}
    try:
        if frame is None:
            _run_command(session, command or "")
            return reply
        if len(frame) < _TIME.size or not abs(seconds := _TIME.unpack_from(frame)[0]) < _MAX_TIME:
            raise FsctError("A frame must start with its time.")
        reply["time"] = seconds
        pixels = images.read(frame[_TIME.size :], MAX_PIXELS).pixels
        view = session.update(pixels, seconds)
        converted = {
            "summary": view.summary and summary(view.summary),
            "tags": None if view.tags is None else [vars(tag) for tag in view.tags],
            "size": pixels.shape[1::-1],
        }
        return reply | vars(view) | converted
    except FsctError as error:
        return reply | {"error": sentence(str(error))}


def _run_command(session: Session, text: str) -> None:
    command = None
    with suppress(ValueError, RecursionError):
        command = json.loads(text)
    match command:
        case {"capture": str(pose)}:
            session.capture(pose)
        case {"routine": str(routine)}:
            session.start_routine(routine)
        case {"starters": bool(wanted)}:
            session.use_starters(wanted)
        case {"everyone": bool(wanted)}:
            session.show_everyone(wanted)
        case {"choose": int(person)}:
            session.people.choice.choose(person)
        case {"choose_at": [int(x), int(y)]}:
            session.people.choose_at(x, y)
        case {"skip": True}:
            session.skip()
        case {"stop": True}:
            session.stop()
        case _:
            raise FsctError("That is not a command.")
