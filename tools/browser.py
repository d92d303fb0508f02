"""The app's server, a static host and Chromium, for the tests and the benchmarks."""

import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, Playwright

CHROMIUM = ("chromium", "chromium-browser", "google-chrome")


@dataclass
class Server:
    url: str
    process: subprocess.Popen[str]


@dataclass
class Site:
    url: str


@contextmanager
def serving(library: Path, *options: str) -> Iterator[Server]:
    """`fsct app`, on a free port."""
    arguments = ["app", "--no-browser", "--port", "0", "--library", str(library), *options]
    command = [sys.executable, "-m", "fsct_app", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = re.search(r"http\S+", process.stdout.readline())
            if address is None:
                raise RuntimeError("fsct app did not print its address")
            yield Server(address[0], process)
        finally:
            process.terminate()


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def hosting(folder: Path, host: str = "127.0.0.1") -> Iterator[Site]:
    """What `python -m http.server` serves, with `folder` as a sub-path."""
    handler = partial(QuietHandler, directory=str(folder.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield Site(f"http://{host}:{server.server_port}/{folder.name}/")
        finally:
            server.shutdown()


def launch(
    playwright: Playwright, clip: Path, *, allow: bool = True, flags: Iterable[str] = ()
) -> Browser:
    """The system's Chromium, whose camera shows `clip`. `allow` answers its permission prompt."""
    executable = next(filter(None, map(shutil.which, CHROMIUM)), None)
    if executable is None:
        raise FileNotFoundError("Chromium is not installed")
    flags = [
        *flags,
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={clip}",
        f"--use-fake-ui-for-media-stream{'' if allow else '=deny'}",
        "--disable-gpu",
        "--disable-quic",
    ]
    return playwright.chromium.launch(executable_path=executable, args=flags)


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()
