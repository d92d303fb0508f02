"""Pictures in, as upright RGB arrays; small pictures out, for a library to keep."""

import io
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from fsct.errors import ImageError
from fsct.media import heif

Source = str | os.PathLike[str] | bytes | np.ndarray | Image.Image

MAX_PIXELS = 300_000_000
KEPT_SIDE = 512
# A large file is reduced, a JPEG while it is decoded, but keeps this many pixels a side.
_DECODED_SIDE = 1024
# Pillow knows more, but hands EPS to Ghostscript, and decodes icons before their size is known.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF")
_ENDINGS = (b"\xff\xd9", b"IEND\xaeB`\x82")  # of a whole JPEG and a whole PNG
_ANIMATED = ("GIF", "WEBP", "PNG", "AVIF")
RAW_SUFFIXES = frozenset({".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf", ".rw2"})
UNSUPPORTED = dict.fromkeys(RAW_SUFFIXES, "a camera's raw file")
_pillow_limit = threading.Lock()


class Picture(NamedTuple):
    """Upright RGB uint8 `pixels` (H, W, 3); one of them spans `scale` pixels of the original."""

    pixels: np.ndarray
    scale: float = 1.0


class Header(NamedTuple):
    animated: bool


class _RefusedError(Exception):
    """A cause, which lacks only the picture's name."""


def name_of(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"


def read(source: Source, limit: int = MAX_PIXELS) -> Picture:
    """Read a path, a file's bytes, a uint8 array or a PIL image. Decodes at most `limit` pixels."""
    if isinstance(source, np.ndarray):
        return Picture(_from_array(source))
    with _explained(name_of(source), limit):
        if isinstance(source, Image.Image):
            _require_size(source, limit)
            if isinstance(source, ImageFile.ImageFile) and source.tile and source.fp is None:
                raise _RefusedError("its file was closed before PIL had loaded it")
            source.load()
            return Picture(_upright(_rgb(source).copy()))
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


def identify(path: os.PathLike[str]) -> Header | None:
    """What a file is, by its content; None if it is no picture that can be opened."""
    if os.path.isfile(path):  # a pipe would lose what is read
        with suppress(ImageError), _explained("", MAX_PIXELS), open(path, "rb") as file:
            image = _open(file, MAX_PIXELS)
            return Header(image.format in _ANIMATED and getattr(image, "is_animated", False))
    return None


def thumbnail(pixels: np.ndarray) -> bytes:
    """A JPEG of at most 512 px a side, without metadata."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((KEPT_SIDE, KEPT_SIDE), Image.Resampling.BILINEAR)
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


@contextmanager
def _explained(name: str, limit: int) -> Iterator[None]:
    try:
        yield
    except _RefusedError as error:
        raise ImageError(f"{name}: {error}") from None
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ImageError(f"{name}: larger than {limit // 10**6} megapixels") from None
    except MemoryError:
        raise ImageError(f"{name}: too large for the memory that is free") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        detail = " ".join(str(error).split())
        cause = getattr(error, "strerror", None) or f"damaged, cut off or unsupported ({detail})"
        raise ImageError(f"{name}: {cause}") from error


def _open(file: IO[bytes], limit: int) -> ImageFile.ImageFile:
    if not (head := file.read(8)):
        raise _RefusedError("the file is empty")
    boxed = head.endswith(b"ftyp")  # as HEIC, AVIF and MP4 files begin
    formats = heif.formats_for(file) if boxed else _FORMATS
    # Pillow has one limit for the process, below a phone's 200 megapixels. It is raised for a
    # moment, and never lowered, which would fail other threads' pictures.
    with _pillow_limit:
        own = Image.MAX_IMAGE_PIXELS
        Image.MAX_IMAGE_PIXELS = own and max(own, limit)
        try:
            image = Image.open(file, formats=formats)
            _require_size(image, limit)
            if image.format == "TIFF" and own and image.width * image.height > own:
                image.load()  # Pillow 12, the last for Python 3.10, looks at the limit again here
        except UnidentifiedImageError:
            if boxed:
                raise _RefusedError("a picture that is cut off, or a misnamed video") from None
            raise _RefusedError("not a picture in any known format") from None
        finally:
            Image.MAX_IMAGE_PIXELS = own
    return image


def _require_size(image: Image.Image, limit: int) -> None:
    if not image.width * image.height:
        raise _RefusedError("it has no pixels")
    if image.width * image.height > limit:
        raise Image.DecompressionBombError


def _decode(image: Image.Image) -> Picture:
    width = image.width
    image.draft(None, (_DECODED_SIDE, _DECODED_SIDE))
    scale = width / image.width
    image.load()
    image = _rgb(image)
    if (factor := min(image.size) // _DECODED_SIDE) > 1:
        image, scale = image.reduce(factor), scale * factor
    return Picture(_upright(image), scale)


def _upright(image: Image.Image) -> np.ndarray:
    """Turns `image` itself: Pillow then fails on a camera's odd EXIF tags only after the turn."""
    with suppress(SyntaxError, struct.error, TypeError, ValueError, AttributeError):
        ImageOps.exif_transpose(image, in_place=True)
    return np.asarray(image)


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
    brightest = values.max()
    full = next((top for top in (1, 255, 1023, 4095, 16383) if brightest <= top), 65535)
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
