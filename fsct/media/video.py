"""Read videos and animations as a player shows them, and write videos."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fsct.errors import FsctError, ImageError
from fsct.media import animation, images
from fsct.media.frames import DecodedFrame
from fsct.system import extras, parallel, paths

if TYPE_CHECKING:
    from fsct.media.ffmpeg import Recorder

# A frame that lasts long is given again this often, since a hold is timed by its frames.
REPEAT_SECONDS = 0.1

TimedFrames = Generator[tuple[np.ndarray, float], None, None]


def read(path: Path, every: float = 0) -> TimedFrames:
    """Upright RGB frames, over `every` seconds apart, each with its time since the first.

    Times always rise. A frame that is given again is the same array, so do not write to it.
    A damaged file gives all that can be read, and then raises `ImageError`.
    """
    return Video(path).frames(every)


class Video:
    """For a caller of `read` who also wants to know how far it has come."""

    def __init__(self, path: Path) -> None:
        self.path = paths.expanded(path)
        self.share_read = 0.0  # of the file, from 0 to 1
        self.seconds = 0.0  # the length of what has been read

    def frames(self, every: float = 0) -> TimedFrames:
        """See `read`. They are decoded on another thread while the caller works."""
        with closing(self._sampled(every)) as frames:
            yield from parallel.prefetched(frames)

    def _sampled(self, every: float) -> TimedFrames:
        self.seconds, last = 0.0, -math.inf
        with closing(self._decoded()) as frames:
            for frame in frames:
                start, pixels = self.seconds, None
                self.seconds, self.share_read = start + frame.duration, frame.share_read
                for repeat in range(max(round(frame.duration / REPEAT_SECONDS), 1)):
                    if (seconds := start + repeat * REPEAT_SECONDS) - last > every:
                        pixels, last = frame.pixels() if pixels is None else pixels, seconds
                        yield pixels, seconds

    def _decoded(self) -> Generator[DecodedFrame, None, None]:
        if (header := images.identify(self.path)) and header.animated:
            return animation.decode(self.path)
        try:
            extras.require("video", "reading videos")
        except FsctError as error:
            raise ImageError(f"{self.path}: {error}") from None
        from fsct.media import ffmpeg

        return ffmpeg.decode(self.path)


@contextmanager
def recording(path: Path) -> Iterator["Recorder"]:
    """The file appears only once the block has succeeded."""
    extras.require("video", "writing videos")
    from fsct.media import ffmpeg

    with paths.replacing(path) as draft, closing(ffmpeg.Recorder(draft)) as recorder:
        yield recorder
