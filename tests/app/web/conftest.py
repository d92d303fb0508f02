"""One server and one browser for a whole test file. Each test gets a new library and a new page."""

import socket
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

import fsct
from fsct_app.session import Studio
from fsct_app.web.server import application
from fsct_app.web.services import Services
from tests.app.web.harness import launch


@pytest.fixture(scope="module")
def shared(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    app = application(Services(Studio(fsct.Library(model)), folder))
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning"))
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        sync_playwright() as playwright,
        launch(playwright, folder / "no camera") as browser,
    ):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        yield SimpleNamespace(app=app, url=url, browser=browser)
        server.should_exit = True
        thread.join()


@pytest.fixture
def services(shared, library, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    shared.app.state.services = services = Services(Studio(library), scratch)
    with closing(services.jobs):
        yield services


@pytest.fixture
def page(shared, services):
    """The app on `library`. No script may fail, and no request may end in a server error."""
    faults = []
    with shared.browser.new_context() as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("response", lambda reply: reply.status > 404 and faults.append(reply.url))
        (page := context.new_page()).goto(shared.url)
        yield page
    assert faults == []


@pytest.fixture
def gate(services, model, monkeypatch):
    """Teaching waits at its first picture until `gate.set()`."""
    opened, embed = threading.Event(), model.embed

    def waiting(image, **options):
        if not isinstance(image, fsct.Embedding):
            opened.wait(60)
        return embed(image, **options)

    monkeypatch.setattr(model, "embed", waiting)
    yield opened
    opened.set()
