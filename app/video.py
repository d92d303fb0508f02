"""Read and write video files, a frame at a time."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from fsct import ImageError, files

_LONGEST_SIDE = 1280
_TICK = Fraction(1, 90000)


class Video:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained():
            # A playlist posing as a video must not reach the network.
            self._file = av.open(str(path.absolute()), options={"protocol_whitelist": "file"})
        if not self._file.streams.video:
            self._file.close()
            raise ImageError(f"{path}: it has no video in it")
        self._stream = self._file.streams.video[0]
        self.duration = self._file.duration / av.time_base if self._file.duration else None

    def __enter__(self) -> "Video":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def frames(self, every: float = 0) -> Iterator[tuple[np.ndarray, float]]:
        """Upright RGB frames, `every` seconds or more apart, with their times from the first."""
        start, last = None, -math.inf
        with self._explained():
            for index, frame in enumerate(self._file.decode(self._stream)):
                time = (
                    index / float(self._stream.guessed_rate or 30)
                    if frame.time is None
                    else frame.time
                )
                start = time if start is None else start
                if time - last > every:
                    last = time
                    yield self._upright(frame), time - start
        if start is None:
            raise ImageError(f"{self._path}: it has no frames")

    def _upright(self, frame: av.VideoFrame) -> np.ndarray:
        width = frame.width * float(self._stream.sample_aspect_ratio or 1)
        scale = min(1, _LONGEST_SIDE / max(width, frame.height))
        pixels = frame.to_ndarray(
            format="rgb24",
            width=round(width * scale),
            height=round(frame.height * scale),
            interpolation="AREA",
        )
        return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise ImageError(
                f"{self._path}: cannot be read as a video ({error.strerror})"
            ) from error


class Recorder:
    """Frames with their own times -> H.264."""

    def __init__(self, file: av.container.OutputContainer) -> None:
        self._file = file
        self._stream: av.VideoStream | None = None

    def write(self, pixels: np.ndarray, seconds: float) -> None:
        if self._stream is None:
            self._stream = self._file.add_stream(
                "h264", 30, options={"preset": "veryfast", "crf": "26"}
            )
            self._stream.height, self._stream.width = (side + side % 2 for side in pixels.shape[:2])
            self._stream.codec_context.time_base = _TICK
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pts, frame.time_base = round(seconds / _TICK), _TICK
        self._file.mux(self._stream.encode(frame))

    def flush(self) -> None:
        if self._stream is not None:
            self._file.mux(self._stream.encode())


@contextmanager
def recording(path: Path) -> Iterator[Recorder]:
    with files.replacing(path) as draft, av.open(str(draft), "w") as file:
        yield (recorder := Recorder(file))
        recorder.flush()
