"""Read and write video files, a frame at a time."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from fsct import ImageError
from fsct.system import parallel, paths

_LONGEST_SIDE = 1280
_TICK = Fraction(1, 90000)
# FFmpeg's names for MP4 and Matroska, with MOV and WebM. They state their length and seek exactly.
_INDEXED = {"mp4", "matroska"}
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
_COVER = av.stream.Disposition.attached_pic
_MISSING = 1.0  # seconds of the stated length, beyond which a file is cut off


class Video:
    """Good for one pass. Times are seconds from the first frame."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            # A playlist must not reach the network.
            self._file = av.open(path, options={"protocol_whitelist": "file"})
        moving = [s for s in self._file.streams.video if not s.disposition & _COVER]
        if not moving:
            self._file.close()
            raise ImageError(f"{path}: it has no video in it")
        self._stream = moving[0]
        self._indexed = not _INDEXED.isdisjoint(self._file.format.name.split(","))
        self._tick = self._stream.time_base or _TICK
        self._zero = self._stream.start_time or 0
        self._reformatter = VideoReformatter()  # setting one up costs as much as using it
        self.duration = self._file.duration / av.time_base if self._file.duration else None

    def __enter__(self) -> "Video":
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def key_frames(self) -> list[float]:
        """The times that decoding can start from. Empty where seeking is not sure to work."""
        with suppress(ImageError), self._explained():
            packets = self._packets() if self._indexed else ()
            return [self._seconds(p.pts) for p in packets if p.is_keyframe and p.pts is not None]
        return []

    def frames(
        self, every: float = 0, start: float = -math.inf, end: float = math.inf
    ) -> Iterator[tuple[np.ndarray, float]]:
        """Upright RGB frames, `every` seconds or more apart, with their times.

        A `start` needs `key_frames`, and may miss the few frames that lead up to one. A damaged
        file gives all that can be read, and then raises.
        """
        faults: list[av.FFmpegError] = []
        turn, last = None, -math.inf
        with self._explained():
            if start > 0:
                self._file.seek(self._zero + round(start / self._tick), stream=self._stream)
            for frame, seconds in self._timed(self._decoded(faults)):
                turn = turn or _orientation(frame)
                if seconds > end:
                    break
                if seconds >= start and seconds - last > every:
                    last = seconds
                    yield self._upright(frame, *turn), seconds
            if faults:
                raise faults[0]
        if turn is None:
            raise ImageError(f"{self.path}: it has no frames that can be read")

    def _seconds(self, stamp: int) -> float:
        return float((stamp - self._zero) * self._tick)

    def _timed(self, frames: Iterator[av.VideoFrame]) -> Iterator[tuple[av.VideoFrame, float]]:
        """A frame without a stamp follows the last at the usual rate."""
        step, seconds = 1 / float(self._stream.guessed_rate or 30), None
        for frame in frames:
            # AVI stores no times of showing, and FFmpeg's guesses at them come out of order.
            stamp = frame.dts if self._file.format.name == "avi" else frame.pts
            if stamp is None:
                seconds = 0.0 if seconds is None else seconds + step
            else:
                if seconds is None and not self._indexed:
                    self._zero = stamp
                seconds = self._seconds(stamp)
            yield frame, seconds

    def _packets(self) -> Iterator[av.Packet]:
        end = 0.0
        for packet in self._file.demux():
            if packet.pts is not None:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is self._stream:
                yield packet
        if self._indexed and self.duration and end < self.duration - _MISSING:
            raise ImageError(f"{self.path}: it is cut off at {end:.0f} of {self.duration:.0f} s")

    def _decoded(self, faults: list[av.FFmpegError]) -> Iterator[av.VideoFrame]:
        if self._stream.codec_context is None:
            raise ImageError(f"{self.path}: its video codec is unknown")
        for packet in self._packets():
            try:
                yield from self._stream.decode(packet)
            except av.InvalidDataError as error:
                faults[:] = [error]

    def _upright(self, frame: av.VideoFrame, turns: int, mirrored: bool) -> np.ndarray:
        shown = frame.width * float(self._stream.sample_aspect_ratio or 1), frame.height
        scale = min(1, _LONGEST_SIDE / max(shown))
        width, height = (max(round(side * scale), 1) for side in shown)
        rgb = self._reformatter.reformat(
            frame, width, height, "rgb24", interpolation="AREA", threads=1
        )
        pixels: np.ndarray = rgb.to_ndarray()
        if turns:  # numpy takes several times as long
            pixels = cv2.rotate(pixels, _TURNS[turns])
        return cv2.flip(pixels, 1) if mirrored else pixels

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except av.InvalidDataError as error:
            raise ImageError(f"{self.path}: it is damaged, cut off or not a video") from error
        except av.FFmpegError as error:
            raise ImageError(
                f"{self.path}: cannot be read as a video ({error.strerror})"
            ) from error


def has_video(path: Path) -> bool:
    with suppress(ImageError), Video(path) as video:
        return video._file.format.name not in ("tty", "image2")
    return False


def read(path: Path, every: float = 0) -> Generator[tuple[np.ndarray, float], None, None]:
    """`Video.frames`, decoded on another core while the caller works."""
    with Video(path) as video:
        yield from parallel.prefetched(video.frames(every))


def _orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    """Quarter turns to the left, and whether to mirror after them, as front cameras ask."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 0, False
    a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
    mirrored = a * d < b * c
    return round(-math.atan2(b, -a if mirrored else a) / (math.pi / 2)) % 4, mirrored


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
            encoder = self._stream.codec_context
            encoder.height, encoder.width = (side + side % 2 for side in pixels.shape[:2])
            encoder.time_base = _TICK
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pts, frame.time_base = round(seconds / _TICK), _TICK
        self._file.mux(self._stream.encode(frame))

    def flush(self) -> None:
        if self._stream is not None:
            self._file.mux(self._stream.encode())


@contextmanager
def recording(path: Path) -> Iterator[Recorder]:
    with paths.replacing(path) as draft, av.open(draft, "w") as file:
        yield (recorder := Recorder(file))
        recorder.flush()
