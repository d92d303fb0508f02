"""Pictures in, as upright RGB arrays; small pictures out, for a library to keep."""

import io
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import numpy as np
import pi_heif
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from fsct.errors import ImageError

Source = str | os.PathLike[str] | bytes | np.ndarray | Image.Image

MAX_PIXELS = 300_000_000
KEPT_SIDE = 512
# A large file is reduced, a JPEG while it is decoded, but keeps this many pixels a side.
_DECODED_SIDE = 1024
# Pillow knows more, but hands EPS to Ghostscript, and decodes icons before their size is known.
_FORMATS = ("JPEG", "PNG", "HEIF", "GIF", "BMP", "PPM", "WEBP", "AVIF", "TIFF")
_ENDINGS = (b"\xff\xd9", b"IEND\xaeB`\x82")  # of a whole JPEG and a whole PNG
_pillow_limit = threading.Lock()

pi_heif.register_heif_opener()


class Picture(NamedTuple):
    """Upright RGB uint8 `pixels` (H, W, 3); one of them spans `scale` pixels of the original."""

    pixels: np.ndarray
    scale: float = 1.0


def name_of(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"


def read(source: Source, limit: int = MAX_PIXELS) -> Picture:
    """Read a path, a file's bytes, a uint8 array or a PIL image. Decodes at most `limit` pixels."""
    if isinstance(source, np.ndarray):
        return Picture(_from_array(source))
    with _explained(name_of(source), limit):
        if isinstance(source, Image.Image):
            _require_size(source, limit)
            return Picture(np.asarray(_rgb(_upright(source))))
        if not isinstance(source, str | os.PathLike | bytes):
            kind = type(source).__name__
            raise ImageError(f"expected a path, an RGB array or a PIL image, not {kind}")
        with io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb") as file:
            return _decode(_open(file, limit))


def check(path: os.PathLike[str]) -> None:
    """Raise as `read` would, but trust a JPEG or PNG that starts and ends as it should."""
    with _explained(name_of(path), MAX_PIXELS), open(path, "rb") as file:
        image = _open(file, MAX_PIXELS)
        file.seek(-8, os.SEEK_END)
        if not file.read().endswith(_ENDINGS):
            _decode(image)


def format_of(path: os.PathLike[str]) -> str | None:
    """Pillow's name for a file's format, by its content; None if it is no picture."""
    with suppress(ImageError), _explained("", MAX_PIXELS), open(path, "rb") as file:
        return _open(file, MAX_PIXELS).format
    return None


def keepsake(pixels: np.ndarray) -> bytes:
    """A JPEG of at most 512 px a side, without metadata."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((KEPT_SIDE, KEPT_SIDE), Image.Resampling.BILINEAR)
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


@contextmanager
def _explained(name: str, limit: int) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise ImageError(f"{name}: not a picture in any known format") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ImageError(f"{name}: larger than {limit // 10**6} megapixels") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or f"cannot be decoded ({str(error).strip()})"
        raise ImageError(f"{name}: {cause}") from error


def _open(file: IO[bytes], limit: int) -> ImageFile.ImageFile:
    if not file.read(1):
        raise EOFError("the file is empty")
    # Pillow's limit is global and below a phone's 200 megapixels, so ours stands in for a moment.
    with _pillow_limit:
        own, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, limit
        try:
            image = Image.open(file, formats=_FORMATS)
            _require_size(image, limit)
            if image.format == "TIFF":
                image.load_prepare()  # which looks at the limit again
        finally:
            Image.MAX_IMAGE_PIXELS = own
    return image


def _require_size(image: Image.Image, limit: int) -> None:
    if not image.width * image.height:
        raise ValueError("it has no pixels")
    if image.width * image.height > limit:
        raise Image.DecompressionBombError


def _decode(image: Image.Image) -> Picture:
    width = image.width
    image.draft(None, (_DECODED_SIDE, _DECODED_SIDE))
    scale = width / image.width
    image.load()
    factor = max(min(image.size) // _DECODED_SIDE, 1)
    return Picture(np.asarray(_upright(_rgb(image).reduce(factor))), scale * factor)


def _upright(image: Image.Image) -> Image.Image:
    image.load()
    # Viewers show a picture whose EXIF data is damaged, as it is stored.
    with suppress(SyntaxError, struct.error):
        return ImageOps.exif_transpose(image)
    return image


def _rgb(source: Image.Image) -> Image.Image:
    """With as few copies as can be, and still with the EXIF data."""
    image = _eight_bit(source) if source.mode.startswith(("I", "F")) else source
    if image.has_transparency_data:
        clear = image if image.mode == "RGBA" else image.convert("RGBA")
        image = Image.new("RGB", image.size, "white")
        image.paste(clear, mask=clear)
    if image is not source:
        image.info = {key: value for key, value in source.info.items() if key != "transparency"}
    return image if image.mode == "RGB" else image.convert("RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow clips deep grey instead of scaling it. Cameras fill 10 to 16 of the bits."""
    values = np.nan_to_num(np.asarray(image))
    full = next((top for top in (1, 255, 1023, 4095, 16383) if values.max() <= top), 65535)
    grey = (values.clip(0, full) * np.float32(255 / full)).round().astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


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
    return array if array.shape[2:] == (3,) else np.asarray(_rgb(Image.fromarray(array)))
