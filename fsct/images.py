"""Pictures in, as upright RGB arrays; small pictures out, for a library to keep."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

import numpy as np
import pi_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from fsct.errors import ImageError

Source = str | os.PathLike[str] | bytes | np.ndarray | Image.Image

MAX_PIXELS = 300_000_000
KEPT_SIDE = 512
# A JPEG is decoded at a reduced size that keeps this many pixels a side.
_DECODED_SIDE = 1024
_pillow_limit = threading.Lock()

pi_heif.register_heif_opener()


class Picture(NamedTuple):
    """Upright RGB uint8 `pixels` (H, W, 3); one of them spans `scale` pixels of the original."""

    pixels: np.ndarray
    scale: float = 1.0


def name_of(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"


def read(source: Source) -> Picture:
    """Read a path, a file's bytes, a uint8 array or a PIL image."""
    if isinstance(source, np.ndarray):
        return Picture(_from_array(source))
    with _explained(name_of(source)):
        if isinstance(source, Image.Image):
            return Picture(_upright_rgb(source))
        if not isinstance(source, str | os.PathLike | bytes):
            kind = type(source).__name__
            raise ImageError(f"expected a path, an RGB array or a PIL image, not {kind}")
        with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
            return _decode(file)


def keepsake(pixels: np.ndarray) -> bytes:
    """A JPEG of at most 512 px a side, without metadata."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((KEPT_SIDE, KEPT_SIDE), Image.Resampling.BILINEAR)
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise ImageError(f"{name}: not a picture in any known format") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ImageError(f"{name}: larger than {MAX_PIXELS // 10**6} megapixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"cannot be decoded ({str(error).strip()})"
        raise ImageError(f"{name}: {cause}") from error


def _decode(file: IO[bytes]) -> Picture:
    if not file.read(1):
        raise EOFError("the file is empty")
    # Pillow's limit is global and below a phone's 200 megapixels, so ours stands in for a moment.
    with _pillow_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            image = Image.open(file)
        finally:
            Image.MAX_IMAGE_PIXELS = limit
    width = image.width
    if width * image.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    image.draft(None, (_DECODED_SIDE, _DECODED_SIDE))
    return Picture(_upright_rgb(image), width / image.width)


def _upright_rgb(image: Image.Image) -> np.ndarray:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        # Pillow clips 16-bit grey instead of scaling it.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def _from_array(array: np.ndarray) -> np.ndarray:
    if (
        array.dtype != np.uint8
        or not array.size
        or array.shape[2:] not in ((), (3,), (4,))
        or array.ndim < 2
    ):
        raise ImageError(
            "expected a uint8 array of shape (height, width, 3) in RGB order, "
            f"not {array.dtype} of shape {array.shape}"
        )
    return array if array.shape[2:] == (3,) else _upright_rgb(Image.fromarray(array))
