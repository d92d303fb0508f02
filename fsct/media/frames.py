"""What a decoder gives for each frame of a video or an animation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_LONGEST_SIDE = 1280  # pixels


class DecodedFrame(NamedTuple):
    pixels: Callable[[], np.ndarray]  # upright RGB; a call, since a frame may be skipped
    duration: float  # seconds for which it is shown
    share_read: float  # of the file, from 0 to 1


def reduced_size(width: float, height: float) -> tuple[int, int]:
    """The size at which a frame is handed on."""
    scale = min(1, _LONGEST_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)
