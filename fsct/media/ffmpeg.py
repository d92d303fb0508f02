"""Decode and encode videos, with PyAV. No other module imports it."""

import math
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from mmap import ACCESS_READ, mmap
from pathlib import Path

import av
import av.filter
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter
from PIL import Image, ImageOps

from fsct.errors import ImageError
from fsct.media.frames import DecodedFrame, reduced_size

_OPTIONS = {
    "protocol_whitelist": "file",  # a playlist must not reach the network
    "merge_pmt_versions": "1",  # joined transport streams may number their video differently
}
# FFmpeg also plays text files, icons, lone pictures and lists of other files as videos.
_NOT_VIDEOS = {"tty", "bin", "xbin", "adf", "idf", "ico", "fits", "image2", "concat", "hls", "dash"}
_SURE_OF_FORMAT = 25  # of 100; FFmpeg's own bound for a guess that may be wrong
_STATING_LENGTH = {"mp4", "matroska"}  # with MOV and WebM; other formats' lengths are guesses
_NOT_JOINABLE = {"mp4", "flv"}
_SIGNATURE = 12  # bytes at the start of those, which are the same in each file of one camera
_MISSING = 1.0  # seconds short of the stated length, beyond which a file is cut off
# A longer gap between two frames is a jump of the clock, and not a frame that lasts.
_LONGEST_FRAME = 3600.0  # seconds
_LONGEST_BROADCAST_FRAME = 10.0  # seconds, in formats whose clock may jump; FFmpeg's own figure
_JITTER = 0.3  # seconds; a clock that steps back further has started again
_TICK = Fraction(1, 90000)  # seconds, in the videos that are written
# Quarter turns to the left, and whether to mirror after them -> FFmpeg's filters.
_FILTERS: dict[tuple[int, bool], list[tuple[str, str | None]]] = {
    (0, True): [("hflip", None)],
    (1, False): [("transpose", "cclock")],
    (1, True): [("transpose", "clock_flip")],
    (2, False): [("hflip", None), ("vflip", None)],
    (2, True): [("vflip", None)],
    (3, False): [("transpose", "clock")],
    (3, True): [("transpose", "cclock_flip")],
}


def has_video(path: Path) -> bool:
    with suppress(ImageError), _opened(path) as file:
        name = file.format.name
        if name in _NOT_VIDEOS or name.endswith("_pipe") or file.probe_score < _SURE_OF_FORMAT:
            return False
        # A file that FFmpeg knows only by its suffix has a stream without a size.
        return any(s.codec_context and s.codec_context.width for s in _moving_streams(file))
    return False


def decode(path: Path) -> Generator[DecodedFrame, None, None]:
    """A damaged file gives every frame that can be read, and then raises."""
    with _opened(path) as file:
        if not (streams := _moving_streams(file)):
            raise ImageError(f"{path}: it has no video in it")
        if streams[0].codec_context is None:
            raise ImageError(f"{path}: its kind of video cannot be read; convert it to MP4")
        yield from _Decoder(path, file, streams[0]).frames()


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    # Absolute, or else FFmpeg would take "10:30.mp4" for an address.
    with _explained(path), av.open(path.absolute(), options=_OPTIONS) as file:
        yield file


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ImageError(f"{path}: {error.strerror}") from error
    except av.FFmpegError as error:
        raise ImageError(f"{path}: it is damaged, cut off or not a video") from error


def _moving_streams(file: InputContainer) -> list[av.VideoStream]:
    cover = av.stream.Disposition.attached_pic
    return [stream for stream in file.streams.video if not stream.disposition & cover]


class _Decoder:
    """Gives each frame its length, so that a clock that restarts or jumps loses nothing."""

    def __init__(self, path: Path, file: InputContainer, stream: av.VideoStream) -> None:
        self._path = path
        self._file = file
        self._stream = stream
        self._tick = stream.time_base or _TICK
        self._converter = _Converter(path, stream)
        self._position = 0  # in bytes
        self._damage: str | None = None

    def frames(self) -> Iterator[DecodedFrame]:
        shown = None
        for frame in self._decoded():
            if shown is not None:
                if (seconds := self._seconds_between(shown, frame)) is None:
                    continue
                yield self._lasting(shown, seconds)
            shown = frame
        if shown is not None:
            yield self._lasting(shown, self._stated_seconds(shown))
        if self._damage or shown is None:
            raise ImageError(f"{self._path}: {self._damage or 'it has no frames that can be read'}")

    def _lasting(self, frame: av.VideoFrame, seconds: float) -> DecodedFrame:
        share_read = min(self._position / max(self._file.size or 0, 1), 1)
        return DecodedFrame(partial(self._converter.upright, frame), seconds, share_read)

    def _seconds_between(self, frame: av.VideoFrame, following: av.VideoFrame) -> float | None:
        """None where `following` is a little out of order, and so is never shown."""
        start, end = self._timestamp(frame), self._timestamp(following)
        stated = self._stated_seconds(frame)
        if start is None or end is None:
            return stated
        gap = float((end - start) * self._tick)
        if stated - _JITTER < gap <= 0:
            return None
        may_jump = self._file.format.flags & av.format.Flags.ts_discont.value
        longest = stated + _LONGEST_BROADCAST_FRAME if may_jump else _LONGEST_FRAME
        return gap if 0 < gap < longest else stated

    def _timestamp(self, frame: av.VideoFrame) -> int | None:
        # AVI stores no times of showing, and FFmpeg's guesses at them come out of order.
        return frame.dts if self._file.format.name == "avi" else frame.pts

    def _stated_seconds(self, frame: av.VideoFrame) -> float:
        stated = float((frame.duration or 0) * self._tick)
        return stated if 0 < stated < _LONGEST_FRAME else 1 / float(self._stream.guessed_rate or 30)

    def _decoded(self) -> Iterator[av.VideoFrame]:
        for packet in self._packets():
            try:
                yield from self._stream.decode(packet)
            except av.FFmpegError:
                self._damage = "it is damaged, and some of its frames cannot be read"

    def _packets(self) -> Iterator[av.Packet]:
        end = 0.0
        try:
            for packet in self._file.demux():
                self._position = max(self._position, packet.pos or 0)
                if packet.pts is not None:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream is self._stream:
                    yield packet
        except av.FFmpegError:
            self._damage = "it is damaged or cut off"
        self._damage = self._unread_part(end) or self._damage

    def _unread_part(self, end: float) -> str | None:
        """FFmpeg ends without an error where a file is cut off, or another is joined to it."""
        names = set(self._file.format.name.split(","))
        length = (self._file.duration or 0) / av.time_base
        if names & _STATING_LENGTH and end < length - _MISSING:
            return f"it is cut off at {end:.0f} of {length:.0f} s"
        if names & _NOT_JOINABLE and self._position and self._path.is_file():
            with self._path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
                if data.find(data[:_SIGNATURE], self._position) >= 0:
                    return "it is several files joined, and only the first can be read"
        return None


class _Converter:
    """Turns decoded frames into upright RGB arrays with square pixels."""

    def __init__(self, path: Path, stream: av.VideoStream) -> None:
        self._path = path
        self._aspect = float(stream.sample_aspect_ratio or 1)
        # Setting a reformatter up costs as much as using it, so each step keeps its own.
        self._scaler = VideoReformatter()
        self._to_rgb = VideoReformatter()
        self._orientation: tuple[int, bool] | None = None
        self._rotators: dict[tuple[int, int, str], av.filter.Graph] = {}

    def upright(self, frame: av.VideoFrame) -> np.ndarray:
        self._orientation = self._orientation or _orientation(frame)
        width, height = reduced_size(frame.width * self._aspect, frame.height)
        # Scaling and rotating take less time in YUV, which has half the bytes.
        layout = frame.format.name if frame.format.name.startswith("yuv") else "rgb24"
        with _explained(self._path):
            frame = self._scaler.reformat(
                frame, width, height, layout, interpolation="AREA", threads=1
            )
            if filters := _FILTERS.get(self._orientation):
                if (shape := (width, height, layout)) not in self._rotators:
                    self._rotators[shape] = _filter_graph(frame, filters)
                self._rotators[shape].vpush(frame)
                frame = self._rotators[shape].vpull()
            rgb = self._to_rgb.reformat(frame, format="rgb24", threads=1)
        return np.ascontiguousarray(rgb.to_ndarray())


def _orientation(frame: av.VideoFrame) -> tuple[int, bool]:
    """Quarter turns to the left, and whether to mirror after them, as front cameras ask."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 0, False
    a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
    mirrored = a * d < b * c
    return round(-math.atan2(b, -a if mirrored else a) / (math.pi / 2)) % 4, mirrored


def _filter_graph(frame: av.VideoFrame, filters: list[tuple[str, str | None]]) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=_TICK
    )
    steps = [graph.add(name, argument) for name, argument in filters]
    graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
    return graph


class Recorder:
    """Writes RGB frames, each with its own time, as H.264."""

    def __init__(self, path: Path) -> None:
        self._file = av.open(path.absolute(), "w")
        self._stream: av.VideoStream | None = None
        self._size = 0, 0

    def write(self, pixels: np.ndarray, seconds: float) -> None:
        size = pixels.shape[1], pixels.shape[0]
        if self._stream is None:
            self._stream, self._size = self._add_stream(*size), size
        if size != self._size:  # as in recordings that were joined
            pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size))
        frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
        frame.pts, frame.time_base = round(seconds / _TICK), _TICK
        self._file.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._file:
            if self._stream is not None:
                self._file.mux(self._stream.encode())

    def _add_stream(self, width: int, height: int) -> av.VideoStream:
        stream = self._file.add_stream("h264", 30, options={"preset": "veryfast", "crf": "26"})
        encoder = stream.codec_context
        encoder.width, encoder.height = width + width % 2, height + height % 2
        encoder.time_base = _TICK
        return stream
