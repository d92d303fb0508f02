"""`fsct live`: the coach in an OpenCV window."""

import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import cv2
import numpy as np
import typer

from fsct import FsctError
from fsct_app.cli.terminal import STOP_SIGNALS
from fsct_app.desktop import sources
from fsct_app.session import Session
from fsct_app.views import overlay
from fsct_app.views.view import View
from fsct_app.views.words import clock

TITLE = "fsct"
_HELP = "C capture a pose   S starters   N next step   Esc stop   Q quit"
_CHOOSING_HELP = "Click or Tab to choose whom to coach"
_HEIGHT = 720  # pixels
_WIDEST = 1280  # pixels
_TAB = 9
_ENTER = (10, 13)
_ESCAPE = 27
_BACKSPACE = (8, 127)
_SOUNDS = {"start": "Hold.", "end": "Release."}
_NOTICE_SECONDS = 5
_SILENT_SECONDS = 1.5  # without a frame, after which the window says so


class Keys:
    """Turns key presses into commands, and takes a pose's name as it is typed."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.name: str | None = None

    def press(self, key: int, view: View) -> bool:
        """False once the user wants to leave."""
        letter = chr(key).lower()
        if self.name is not None:
            self._type(key, self.name)
        elif letter == "c":
            self.name = ""
        elif letter == "s":
            self._session.use_starters(not view.starters)
        elif letter == "n":
            self._session.skip()
        elif key == _TAB:
            self._session.people.choice.choose_next()
        elif key == _ESCAPE and view.mode != "practice":
            self._session.stop()
        elif letter == "q" or key == _ESCAPE:
            return False
        return True

    def _type(self, key: int, name: str) -> None:
        if key in _ENTER or key == _ESCAPE:
            self.name = None
            if key in _ENTER:
                self._session.capture(name)
        elif key in _BACKSPACE:
            self.name = name[:-1]
        elif 32 <= key < 127:  # other codes differ between systems, and Shift has one of them
            self.name = name + chr(key)


def require_window() -> None:
    """Raise where no window can be opened."""
    if re.search(r"GUI:\s+NONE", cv2.getBuildInformation()):
        raise FsctError(
            "this OpenCV is the headless one, which cannot open a window; use `fsct app`, or run: "
            "pip uninstall -y opencv-python-headless opencv-python && pip install opencv-python"
        )
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise FsctError("there is no display for a window; use `fsct app` or `fsct classify`")


def show(session: Session, source: str, say: Callable[[str], None]) -> None:
    """Until the user leaves, the source ends or the process is told to. The last hold is kept."""
    window = _Window(session, say, mirror=sources.is_camera(source))
    with _stop_signals() as received, closing(sources.frames(source)) as frames:
        try:
            for timed in frames:
                if timed:
                    window.coach(*timed)
                if received or not window.refresh():
                    break
        finally:
            session.stop()
            cv2.destroyAllWindows()


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Holds back Ctrl+C and its like until the block ends, so that none interrupts a save."""
    received: list[int] = []
    numbers = [n for n in (signal.SIGINT, *STOP_SIGNALS) if signal.getsignal(n) != signal.SIG_IGN]
    handlers = {n: signal.signal(n, lambda number, _: received.append(number)) for n in numbers}
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])


class _Window:
    """Opens with the first frame."""

    def __init__(self, session: Session, say: Callable[[str], None], *, mirror: bool) -> None:
        self._session = session
        self._say = say
        self._mirror = mirror
        self._keys = Keys(session)
        self._latest: tuple[np.ndarray, View] | None = None
        self._latest_at = 0.0
        self._is_open = False
        self._help = f"{_CHOOSING_HELP}   {_HELP}" if session.people.everyone else _HELP
        self._notice = ""
        self._notice_until = 0.0

    def coach(self, frame: np.ndarray, seconds: float) -> None:
        view = self._session.update(frame, seconds)
        self._latest, self._latest_at = (frame, view), time.monotonic()
        for text in filter(None, [_SOUNDS.get(view.sound or ""), *view.say]):
            self._say(text)
        if news := _news(view):
            typer.echo(news)
            self._notify(news)

    def refresh(self) -> bool:
        """Draw the latest frame, and act on a key. False once the user wants to leave."""
        if self._latest is None:
            return True
        frame, view = self._latest
        if self._keys.name is not None:
            view = replace(view, banner=f"Name, then Enter: {self._keys.name}_")
        elif time.monotonic() - self._latest_at > _SILENT_SECONDS:
            view = replace(view, banner="No picture. Reconnecting...")
        footer = self._notice if time.monotonic() < self._notice_until else self._help
        picture = overlay.draw(frame, view, mirror=self._mirror, footer=footer)
        if not self._is_open:
            self._open(*picture.shape[:2])
        cv2.imshow(TITLE, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
        try:
            if (key := cv2.waitKey(1)) >= 0 and not self._keys.press(key, view):
                return False
        except FsctError as error:
            self._notify(str(error))
        return cv2.getWindowProperty(TITLE, cv2.WND_PROP_VISIBLE) != 0

    def _open(self, height: int, width: int) -> None:
        scale = min(_HEIGHT / height, _WIDEST / width)
        cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_GUI_NORMAL)
        cv2.resizeWindow(TITLE, round(scale * width), round(scale * height))
        cv2.setMouseCallback(TITLE, self._mouse_event)
        self._is_open = True

    def _mouse_event(self, event: int, x: int, y: int, *_: object) -> None:
        """OpenCV gives the pixel of the picture that is shown, whatever the window's size."""
        if event == cv2.EVENT_LBUTTONDOWN and self._latest:
            frame, view = self._latest
            column = frame.shape[1] - x if self._mirror else x
            self._session.people.choose_at(column, y - view.margin)

    def _notify(self, text: str) -> None:
        self._notice, self._notice_until = text, time.monotonic() + _NOTICE_SECONDS


def _news(view: View) -> str | None:
    if (practice := view.summary) is None:
        return view.notice
    steps = f"{practice.done} of {practice.steps} steps done"
    return f"{practice.routine}: {steps}, {clock(practice.held)} held."
