"""`fsct live`: the coach in an OpenCV window."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import chain

import cv2
import typer

from fsct import FsctError
from fsct_app.desktop import sources
from fsct_app.session import Session
from fsct_app.views import overlay
from fsct_app.views.view import View
from fsct_app.views.words import clock

TITLE = "fsct"
_HELP = "C capture a pose   S starters   N next step   Esc stop   Q quit"
_ENTER, _ESCAPE, _BACKSPACE = (10, 13), 27, (8, 127)
_SOUNDS = {"start": "Hold.", "end": "Release."}
_NOTICE_SECONDS = 5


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


def show(session: Session, source: str, say: Callable[[str], None]) -> None:
    if sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    ):
        raise FsctError("there is no display for a window; use `fsct app` or `fsct classify`")
    keys, notice, noticed = Keys(session), "", 0.0
    with closing(sources.frames(source)) as frames:
        first = next(frames)
        cv2.namedWindow(TITLE, cv2.WINDOW_NORMAL | cv2.WINDOW_GUI_NORMAL)
        cv2.resizeWindow(TITLE, round(720 * first[0].shape[1] / first[0].shape[0]), 720)
        try:
            for frame, seconds in chain([first], frames):
                view = session.update(frame, seconds)
                for text in filter(None, [_SOUNDS.get(view.sound or ""), *view.say]):
                    say(text)
                if news := _news(view):
                    typer.echo(news)
                    notice, noticed = news, time.monotonic()
                if keys.name is not None:
                    view.banner = f"Name, then Enter: {keys.name}_"
                footer = (
                    notice if notice and time.monotonic() - noticed < _NOTICE_SECONDS else _HELP
                )
                picture = overlay.draw(frame, view, mirror=sources.is_camera(source), footer=footer)
                cv2.imshow(TITLE, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))
                try:
                    if (key := cv2.waitKey(1)) >= 0 and not keys.press(key, view):
                        break
                except FsctError as error:
                    notice, noticed = str(error), time.monotonic()
                if cv2.getWindowProperty(TITLE, cv2.WND_PROP_VISIBLE) == 0:
                    break
        finally:
            session.stop()
            cv2.destroyAllWindows()


def _news(view: View) -> str | None:
    if (practice := view.summary) is None:
        return view.notice
    steps = f"{practice.done} of {practice.steps} steps done"
    return f"{practice.routine}: {steps}, {clock(practice.held)} held."
