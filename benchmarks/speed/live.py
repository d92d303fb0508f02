"""The app, the window and the exported site, on a drawn camera of 30 frames a second."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

import fsct
from benchmarks.speed import inputs
from benchmarks.speed.timing import Row, command
from tools.browser import hosting, launch, press, serving
from tools.drawn import camera_clip

SECONDS = 9


def results_a_second(page: Page, url: str, seconds: float = SECONDS) -> float:
    page.goto(url)
    press(page, "Start camera")
    label = page.wait_for_selector("#live-label[data-status]")
    assert label
    page.wait_for_timeout(3000)
    before = int(label.get_attribute("data-frames") or 0)
    page.wait_for_timeout(1000 * seconds)
    return (int(label.get_attribute("data-frames") or 0) - before) / seconds


def rows(folder: Path) -> Iterator[Row]:
    libraries = {f"{n} poses": folder / f"{n}.db" for n in (30, 300)}
    for path in libraries.values():
        inputs.library(fsct.load(), int(path.stem), 5, path).close()
    camera = camera_clip(folder / "camera.mjpeg", *((pose, 2) for pose in inputs.POSES))
    start, idle, app, site = {}, {}, {}, {}
    with sync_playwright() as playwright, launch(playwright, camera) as browser:
        for size, path in libraries.items():
            started = time.perf_counter()
            with serving(path) as server, browser.new_page() as page:
                start[size] = time.perf_counter() - started
                app[size] = results_a_second(page, server.url)
                press(page, "Turn off")
                idle[size] = psutil.Process(server.process.pid).cpu_percent(5)
            command("export", "--target", "web", "--library", path, "--out", folder / path.stem)
            with hosting(folder / path.stem) as host, browser.new_page() as page:
                site[size] = results_a_second(page, host.url)
    yield Row("`app`, start-up", "s", start)
    yield Row("`app`, results a second", "", app)
    yield Row("`app`, idle", "% of a core", idle)
    yield Row("the site, results a second", "", site)
    yield Row("`live`, with start-up", "% of a core", _window(folder, libraries))


def _window(folder: Path, libraries: dict[str, Path]) -> dict[str, float]:
    video, screen = inputs.video(folder / "me.mp4", SECONDS), ["Xvfb", "-displayfd", "1"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        try:
            costs = {
                size: command("live", video, "--no-voice", "--library", path)
                for size, path in libraries.items()
            }
        finally:
            server.terminate()
    return {size: 100 * cost.cpu_seconds / cost.seconds for size, cost in costs.items()}
