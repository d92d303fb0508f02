"""The web app in Chromium, with a 30 fps camera: results a second, their delay, and memory.

python -m benchmarks.speed.web_app --minutes 10
"""

import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import psutil
import typer
from playwright.sync_api import sync_playwright

from tools.browser import launch, press, serving
from tools.drawn import camera_clip

_RECORD = """label => {
    window.delays = [];
    const note = () => delays.push(Number(label.dataset.delay));
    new MutationObserver(note).observe(label, {attributeFilter: ["data-frames"]});
}"""
_HOLDS = [(pose, 3) for pose in ("mountain", "tree", "warrior", "triangle", "goddess")]


def _megabytes(processes: list[psutil.Process]) -> int:
    return sum(process.memory_full_info().uss for process in processes) >> 20


def main(
    minutes: float = 1,
    slow: Annotated[bool, typer.Option(help="Stop the server for 4/5 of the time.")] = False,
) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder, "poses.db")) as server,
        sync_playwright() as playwright,
    ):
        page = launch(playwright, camera_clip(Path(folder, "clip.mjpeg"), *_HOLDS)).new_page()
        page.goto(server.url)
        press(page, "Start camera")
        page.locator("#live-label[data-status=ok]").evaluate(_RECORD)
        app = psutil.Process(server.process.pid)
        for _ in range(5):
            start = page.evaluate("delays.length = 0, performance.now()")
            while (passed := page.evaluate("performance.now()") - start) < minutes * 12_000:
                if slow:
                    app.suspend()
                    page.wait_for_timeout(80)
                    app.resume()
                page.wait_for_timeout(20 if slow else 1000)
            delays = page.evaluate("delays")
            browser = [p for p in psutil.Process().children(True) if "chrom" in p.name()]
            print(
                f"{1000 * len(delays) / passed:.1f} results a second; "
                f"delay {np.median(delays):.0f} ms, "
                f"95 % under {np.quantile(delays, 0.95):.0f} ms; "
                f"server {_megabytes([app])} MB, browser {_megabytes(browser)} MB",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
