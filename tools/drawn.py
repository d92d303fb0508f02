"""Picture and video files of the drawn figure, for the tests and the benchmarks."""

import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from fsct import mannequin
from fsct.mannequin import STANCES, Person, Stance

# A stance or its name, and the seconds for which it is held. None is an empty room.
Hold = tuple[Stance | str | None, float]


def save(pixels: np.ndarray, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return path


def jpeg(pixels: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return file.getvalue()


def film(*holds: Hold, person: Person | None = None) -> Iterator[tuple[np.ndarray, float]]:
    """Each frame with its time."""
    stances = [(STANCES[pose] if isinstance(pose, str) else pose, time) for pose, time in holds]
    return mannequin.film(stances, person)


def clip(path: Path, *holds: Hold, person: Person | None = None) -> Path:
    from fsct.media.video import recording  # the base install has no PyAV

    with recording(path) as recorder:
        for frame, seconds in film(*holds, person=person):
            recorder.write(frame, seconds)
    return path


def camera_clip(path: Path, *holds: Hold, person: Person | None = None) -> Path:
    """Motion JPEG, which Chromium plays at 30 frames a second each time its fake camera opens."""
    previous, encoded = None, b""
    with path.open("wb") as file:
        for frame, _ in film(*holds, person=person):
            if frame is not previous:
                previous, encoded = frame, jpeg(frame)
            file.write(encoded)
    return path
