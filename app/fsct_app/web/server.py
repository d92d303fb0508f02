"""Join the page and the routes of its tabs into one server, and run it."""

import logging
import os
import signal
import socket
import ssl
import sys
import tempfile
import threading
import webbrowser
from contextlib import closing
from importlib.resources import files
from pathlib import Path

import gradio as gr
import typer
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from fsct import FsctError
from fsct_app.session import Studio
from fsct_app.views.rendering import render
from fsct_app.views.words import sentence
from fsct_app.web import page
from fsct_app.web.access.guard import Guard
from fsct_app.web.access.listening import Place
from fsct_app.web.activity import routes as activity
from fsct_app.web.services import Services
from fsct_app.web.tabs import gallery, history, poses, practise, routines, video


def serve(studio: Studio, place: Place, *, browser: bool) -> None:
    # Uploads wait in a folder that only this user can read.
    with place.listen() as listener, tempfile.TemporaryDirectory(prefix="fsct-") as scratch:
        os.environ.update(
            GRADIO_TEMP_DIR=str(Path(scratch, "gradio")), GRADIO_ANALYTICS_ENABLED="False"
        )
        # Accepted connections inherit this. Without it each reply, and so each file, waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        services = Services(studio, Path(scratch))
        config = uvicorn.Config(
            Guard(application(services), place),
            # The lifespan only starts Gradio's event queue, which the page does not use and which
            # would look for work a thousand times a second.
            lifespan="off",
            log_level="warning",
            ssl_certfile=place.certificate,
            ws_max_size=practise.MAX_MESSAGE,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        try:
            config.load()
        except (ssl.SSLError, OSError) as error:
            raise FsctError(
                f"{place.certificate} is not a PEM file with a key and a certificate"
            ) from error
        url = place.url(listener.getsockname()[1])
        typer.echo(f"fsct is at {url} (Ctrl+C ends it)")
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        # uvicorn shuts down in good order on SIGTERM, but not when the terminal is closed.
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
        server = uvicorn.Server(config)
        # Open pages are cut off at shutdown, which uvicorn would log as errors.
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        with closing(services.jobs):
            server.run([listener])


def application(services: Services) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={FsctError: _refusal})
    app.state.services = services
    for part in (activity, practise, poses, gallery, routines, video, history):
        app.include_router(part.router, prefix="/fsct")
    app.mount("/fsct/shared", StaticFiles(packages=[("fsct_export.targets.web", "shared")]))
    app.mount("/fsct/static", StaticFiles(packages=[("fsct_app.web", "static")]))
    return gr.mount_gradio_app(
        app,
        page.build(services.studio),
        "/",
        theme=page.THEME,
        head=render("head.html"),
        favicon_path=str(files("fsct_export.targets.web") / "shared" / "icon.svg"),
        footer_links=[],
        max_file_size=1,  # bytes; Gradio's own upload route is not used
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        mcp_server=False,
        pwa=False,
    )


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": sentence(str(error))}, 400)
