"""Join the page, the frame socket and the pictures into one server."""

import io
import logging
import os
import signal
import ssl
import sys
import tempfile
import threading
import webbrowser
from functools import cache
from importlib.resources import files
from typing import Any

import gradio as gr
import typer
import uvicorn
from fastapi import FastAPI, HTTPException, WebSocket
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from PIL import Image

from fsct import FsctError, mannequin
from fsct.coaching import starters
from fsct.resources import asset
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.web import page, stream
from fsct_app.web.guard import MAX_UPLOAD, Guard
from fsct_app.web.listening import Place

_PRIVATE = {"Cache-Control": "no-store"}


def serve(studio: Studio, place: Place, *, browser: bool) -> None:
    # Gradio writes uploads to disk: into a folder that only this user can read, and that goes.
    with place.listen() as listener, tempfile.TemporaryDirectory(prefix="fsct-") as uploads:
        os.environ.update(GRADIO_TEMP_DIR=uploads, GRADIO_ANALYTICS_ENABLED="False")
        config = uvicorn.Config(
            Guard(application(studio), place),
            log_level="warning",
            ssl_certfile=place.certificate,
            ws_max_size=stream.MAX_MESSAGE,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        try:
            config.load()
        except (ssl.SSLError, OSError) as error:
            raise FsctError(
                f"{place.certificate} is not a PEM file with a key and a certificate ({error})"
            ) from error
        url = place.url(listener.getsockname()[1])
        typer.echo(f"fsct is at {url} (Ctrl+C ends it)")
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        # uvicorn raises the signal again once it stops; this lets the uploads be removed first.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        if sys.platform != "win32":  # closing the terminal
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        server = uvicorn.Server(config)
        # An open tab never hangs up, and cutting it off at the end is no error.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        server.run([listener])


def application(studio: Studio) -> FastAPI:
    app = FastAPI(openapi_url=None)

    @app.websocket("/fsct/stream")
    async def frames(socket: WebSocket) -> None:
        await stream.converse(socket, studio)

    @app.get("/fsct/choices")
    def choices() -> dict[str, Any]:
        routines = studio.routines.names() if studio.finds_people else {}
        return {"routines": list(routines.items()), "starters": studio.offers_starters()}

    @app.get("/fsct/examples/{key}")
    def example(key: int) -> Response:
        for found in studio.library.store.examples(id=key):
            if found.picture:
                return Response(found.picture, media_type="image/jpeg", headers=_PRIVATE)
            if found.body is not None:
                return Response(
                    _png(mannequin.portrait(found.body)), media_type="image/png", headers=_PRIVATE
                )
        raise HTTPException(404)

    @app.get("/fsct/starters/{pose}")
    def starter(pose: str) -> Response:
        if pose not in starters.poses():
            raise HTTPException(404)
        return Response(_starter_png(pose), media_type="image/png")

    @app.get("/fsct/demo.mp4")
    def demo() -> Response:
        return FileResponse(asset("demo.mp4"))

    app.mount("/fsct/shared", StaticFiles(packages=[("fsct_export.targets.web", "shared")]))
    app.mount("/fsct/static", StaticFiles(packages=[("fsct_app.web", "static")]))
    return gr.mount_gradio_app(
        app,
        page.build(studio),
        "/",
        theme=page.THEME,
        head=render("head.html"),
        favicon_path=str(files("fsct_export.targets.web") / "shared" / "icon.svg"),
        footer_links=[],
        max_file_size=MAX_UPLOAD,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
    )


@cache
def _starter_png(pose: str) -> bytes:
    return _png(mannequin.portrait(starters.poses()[pose][0]))


def _png(image: Image.Image) -> bytes:
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
