"""Decode animated GIF, WebP, PNG and AVIF files, with Pillow."""

from collections.abc import Generator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

from fsct.errors import FsctError
from fsct.media import images
from fsct.media.frames import DecodedFrame, reduced_size

# Browsers show a frame for the usual time where a file asks for the shortest or less.
_SHORTEST_MS = 10
_USUAL_MS = 100


def decode(path: Path) -> Generator[DecodedFrame, None, None]:
    """Once through, however often the file asks to be looped."""
    with images.opened(path) as (image, file):
        # A PNG may start with a still picture for viewers that show no animations.
        first = int(image.info.get("default_image", False))
        for frame in islice(ImageSequence.Iterator(image), first, None):
            pixels = images.pixels_of(frame)
            milliseconds = frame.info.get("duration", 0)  # known once the frame is decoded
            if milliseconds <= _SHORTEST_MS:
                milliseconds = _USUAL_MS
            if image.format == "GIF":  # counting its frames would read it to the end
                share_read = file.tell() / path.stat().st_size
            else:
                share_read = (image.tell() + 1) / getattr(image, "n_frames", 1)
            yield DecodedFrame(partial(_reduced, pixels), milliseconds / 1000, share_read)
        if image.tell() + 1 < getattr(image, "n_frames", 1):
            raise FsctError("the animation is cut off")


def _reduced(pixels: np.ndarray) -> np.ndarray:
    image = Image.fromarray(pixels)
    return np.asarray(image.resize(reduced_size(*image.size), Image.Resampling.BOX))
