"""Frames for the window: from a camera, a stream or a file."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from fsct import FsctError
from fsct.media import video

# Seconds.
_TICK = 0.05  # the longest that the window waits for a frame before it looks at its keys
_STALLED = 5.0  # without data, after which a stream's connection counts as dropped
_RETRY_GAP = 0.5  # between attempts to reconnect
_GIVE_UP = 120.0  # without a frame, after which a camera or stream is taken to be gone
_LATE = 0.1  # behind time, after which a file's frames are dropped

_CAMERA_ADVICE = "check that it is connected, allowed and not in use"

Timed = tuple[np.ndarray, float]
Frames = Generator[Timed | None, None, None]


def is_camera(source: str) -> bool:
    return source.isdigit() or source.startswith("/dev/")


def frames(source: str) -> Frames:
    """RGB frames in real time, and None while the next is slow to come.

    Frames that the caller is too slow for are dropped.
    """
    return _Feed(source).frames() if is_camera(source) or "://" in source else _paced(Path(source))


def _paced(path: Path) -> Frames:
    start, shown = None, -math.inf
    with closing(video.read(path)) as recording:
        for frame, seconds in recording:
            start = start or time.monotonic()
            early = seconds - (time.monotonic() - start)
            # Where decoding alone is too slow, ten frames a second of the file still show.
            if early > -_LATE or seconds - shown >= _LATE:
                time.sleep(max(early, 0))
                shown = seconds
                yield frame, seconds


class _Feed:
    """Reads a camera or a stream on another thread, and reconnects when it drops."""

    def __init__(self, source: str) -> None:
        self._source = source
        # A stream's address may hold a password.
        self._name = f"camera {source}" if is_camera(source) else "the stream"
        self._newest: deque[Timed] = deque(maxlen=1)
        self._arrived = threading.Condition()
        self._closed = threading.Event()
        self._last_frame_at: float | None = None
        self._failure: str | None = None

    def frames(self) -> Frames:
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # FFmpeg's AV_LOG_QUIET
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        reader = threading.Thread(target=self._read, daemon=True)
        reader.start()
        try:
            while reader.is_alive() or self._newest:
                with self._arrived:
                    arrived = self._arrived.wait_for(lambda: self._newest, _TICK)
                    newest = self._newest.pop() if arrived else None
                yield newest and (cv2.cvtColor(newest[0], cv2.COLOR_BGR2RGB), newest[1])
        finally:
            self._closed.set()
            reader.join(1)  # it may be waiting for the network
        if self._failure:
            raise FsctError(self._failure)

    def _read(self) -> None:
        previous_count = None
        while not self._closed.is_set():
            count, length = self._read_connection()
            if 0 < length <= count:  # the address of a recording, which has now played to its end
                return
            if self._last_frame_at is None:
                advice = _CAMERA_ADVICE if is_camera(self._source) else "check its address"
                self._failure = f"cannot open {self._name}; {advice}"
                return
            cut_off = length > 0 and count == previous_count  # a recording, at the same place again
            if cut_off or time.monotonic() - self._last_frame_at > _GIVE_UP:
                self._failure = f"{self._name} stopped giving frames"
                return
            previous_count = count
            self._closed.wait(_RETRY_GAP)

    def _read_connection(self) -> tuple[int, float]:
        """Until it drops. Returns the number of frames read, and that stated, if above zero."""
        capture = self._connect()
        count, length = 0, capture.get(cv2.CAP_PROP_FRAME_COUNT)
        while not self._closed.is_set():
            received, frame = capture.read()
            if not received:
                break
            count, self._last_frame_at = count + 1, time.monotonic()
            with self._arrived:
                self._newest.append((frame, self._last_frame_at))
                self._arrived.notify()
        capture.release()
        return count, length

    def _connect(self) -> cv2.VideoCapture:
        if self._source.isdigit():
            return cv2.VideoCapture(int(self._source))
        if is_camera(self._source):
            return cv2.VideoCapture(self._source)
        milliseconds = round(_STALLED * 1000)
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 3 * milliseconds]
        timeouts += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, milliseconds]
        return cv2.VideoCapture(self._source, cv2.CAP_FFMPEG, timeouts)
