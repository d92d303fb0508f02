"""Frames for the window: from a camera, a stream or a file."""

import os
import threading
import time
from collections import deque
from collections.abc import Generator
from pathlib import Path

import cv2
import numpy as np

from fsct import FsctError
from fsct.media.video import Video

Frames = Generator[tuple[np.ndarray, float], None, None]


def is_camera(source: str) -> bool:
    return source.isdigit() or source.startswith("/dev/")


def frames(source: str) -> Frames:
    """RGB frames in real time. Those that the caller is too slow for are dropped."""
    if is_camera(source) or "://" in source:
        return _latest(source)
    return _paced(Path(source))


def _paced(path: Path) -> Frames:
    with Video(path) as video:
        start, shown = None, -1.0
        for frame, seconds in video.frames():
            start = start or time.monotonic()
            early = seconds - (time.monotonic() - start)
            # Where decoding alone is too slow, ten frames a second of the file still show.
            if early > -0.1 or seconds - shown >= 0.1:
                time.sleep(max(early, 0))
                shown = seconds
                yield frame, seconds


def _latest(source: str) -> Frames:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg's AV_LOG_QUIET
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(int(source)) if source.isdigit() else cv2.VideoCapture(source)
    # A stream's address may hold a password.
    name = f"camera {source}" if is_camera(source) else "the stream"
    if not capture.isOpened():
        raise FsctError(f"cannot open {name}; check that it is connected, allowed and not in use")
    newest: deque[tuple[np.ndarray | None, float]] = deque(maxlen=1)
    arrived, leave = threading.Condition(), threading.Event()

    def read() -> None:
        while not leave.is_set():
            ok, frame = capture.read()
            with arrived:
                newest.append((frame if ok else None, time.monotonic()))
                arrived.notify()
            if not ok:
                break
        capture.release()

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while True:
            with arrived:
                arrived.wait_for(lambda: newest)
                frame, seconds = newest.pop()
            if frame is None:
                raise FsctError(f"{name} stopped giving frames")
            yield cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), seconds
    finally:
        leave.set()
        reader.join(2)
