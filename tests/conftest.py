from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image, ImageDraw

import fsct
from tests.support import THINGS, picture
from tools.drawn import camera_clip

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

# Fixtures that play a camera or a window against the clock.
REALTIME_FIXTURES = {"visit", "screen"}


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if REALTIME_FIXTURES.intersection(item.fixturenames):
            item.add_marker("realtime")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    """No test touches the user's own library."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def model():
    return fsct.load()


@pytest.fixture(scope="session")
def shots(model):
    return {pose: model.embed(picture(pose)) for pose in ("tree", "warrior", "star", "triangle")}


@pytest.fixture
def library_file(tmp_path):
    return tmp_path / "poses.db"


@pytest.fixture
def library(model, shots, library_file):
    """Knows tree and warrior."""
    with fsct.Library(model, library_file) as poses:
        for pose in ("tree", "warrior"):
            poses.add(pose, [shots[pose]])
        yield poses


@pytest.fixture
def visit(tmp_path):
    """Opens a page with a camera that shows `holds`. No script may fail, or ask another host."""
    # Imported here, since the quick suite runs without Playwright.
    from playwright.sync_api import sync_playwright

    from tests.app.web.harness import LISTEN, launch

    faults = []
    with sync_playwright() as playwright, ExitStack() as browsers:

        def open_page(server, *holds, person=None, allow=True, flags=()):
            camera = camera_clip(
                tmp_path / "camera.mjpeg", *holds or [("tree", 0.1)], person=person
            )
            context = browsers.enter_context(
                launch(playwright, camera, allow=allow, flags=flags)
            ).new_context()
            context.add_init_script(LISTEN)  # headless Chromium has no voices and no screen
            context.on("weberror", lambda error: faults.append(error.error))
            context.on(
                "request",
                lambda r: (
                    server.url in r.url
                    or r.url.startswith(("data:", "blob:"))
                    or faults.append(r.url)
                ),
            )
            (page := context.new_page()).goto(server.url)
            return page

        yield open_page
    assert faults == []


@pytest.fixture(scope="session")
def things(tmp_path_factory):
    """8 folders of 15 pictures: a class is a colour and a number of corners."""
    root, random = tmp_path_factory.mktemp("things"), np.random.default_rng(0)
    for c, name in enumerate(THINGS):
        (root / name).mkdir()
        for i in range(15):
            image = Image.fromarray(random.integers(90, 150, (48, 56, 3), np.uint8))
            circle = (*random.uniform(22, 30, 2), random.uniform(14, 20))
            ImageDraw.Draw(image).regular_polygon(
                circle, 3 + c % 3, random.uniform(0, 360), f"hsl({45 * c}, 90%, 50%)"
            )
            image.save(root / name / f"{name}{i:02}.png")
    return root
