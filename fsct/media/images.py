"""Read pictures into upright RGB arrays, and make the thumbnails that a library stores."""

import io
import os
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from fsct.errors import FsctError, ImageError
from fsct.media import jpeg
from fsct.system import extras
from fsct.system.paths import expanded

Source = str | os.PathLike[str] | bytes | np.ndarray | Image.Image

MAX_PIXELS = 300_000_000
THUMBNAIL_SIDE = 512
RAW_SUFFIXES = frozenset(
    {".dng", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".sr2", ".srf", ".raf", ".orf"}
    | {".rw2", ".rwl", ".pef", ".srw", ".x3f", ".3fr", ".iiq", ".erf", ".mrw", ".dcr", ".gpr"}
)
# Formats of pictures that are named, and not read.
UNSUPPORTED_SUFFIXES = RAW_SUFFIXES | (
    {".jxl", ".jxr", ".psd", ".psb", ".xcf", ".svg", ".eps", ".wmf", ".emf", ".ico", ".icns"}
    | {".exr", ".hdr", ".dpx", ".dds", ".sgi", ".ras", ".xbm", ".xpm", ".pam", ".bpg", ".dcm"}
)

# A large file is reduced, a JPEG while it is decoded, but keeps this many pixels a side.
_DECODED_SIDE = 1024
# Pillow knows more, but hands EPS to Ghostscript, and decodes icons before their size is known.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "PPM", "WEBP", "TIFF", "JPEG2000", "QOI", "PCX")
_ANIMATED_FORMATS = ("GIF", "WEBP", "PNG", "AVIF")  # in others, further frames are not in time
# HEIC, AVIF and MP4 files all start with "ftyp", and then a brand that tells them apart.
_AVIF_BRANDS = (b"avif", b"avis")
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs")
_GENERAL_BRANDS = (b"mif1", b"msf1")  # either of the two
_PNG_END = b"IEND\xaeB`\x82"
_DAMAGED = "the picture is damaged or cut off"

_pillow_limit = threading.Lock()
if hasattr(os, "register_at_fork"):  # a child must not inherit the lock from another thread
    os.register_at_fork(
        before=_pillow_limit.acquire,
        after_in_parent=_pillow_limit.release,
        after_in_child=_pillow_limit.release,
    )


class Picture(NamedTuple):
    """Upright RGB uint8 `pixels` (H, W, 3); one of them spans `scale` pixels of the original."""

    pixels: np.ndarray
    scale: float = 1.0


class Header(NamedTuple):
    animated: bool


class _NotAPictureError(FsctError):
    """The content is in no format that is known here."""


def name_of(source: object) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"


def read(source: Source, limit: int = MAX_PIXELS) -> Picture:
    """Read a path, a file's bytes, a uint8 array or a PIL image. Decodes at most `limit` pixels."""
    if isinstance(source, np.ndarray):
        return Picture(_from_array(source))
    if not isinstance(source, str | os.PathLike | bytes | Image.Image):
        raise ImageError(
            f"expected a path, an RGB array or a PIL image, not {type(source).__name__}"
        )
    with _explained(name_of(source), limit):
        if isinstance(source, Image.Image):
            _require_size(source, limit)
            if isinstance(source, ImageFile.ImageFile) and source.tile and source.fp is None:
                raise FsctError("its file was closed before PIL had loaded it")
            return Picture(pixels_of(source))
        with io.BytesIO(source) if isinstance(source, bytes) else _file(source) as file:
            return _read_file(file, limit)


def check(path: os.PathLike[str]) -> None:
    """Raise as `read` would, but trust a JPEG or PNG that starts and ends as it should."""
    with _explained(name_of(path), MAX_PIXELS), _file(path) as file:
        _open(file, MAX_PIXELS)
        file.seek(-len(_PNG_END), os.SEEK_END)
        if not file.read().endswith((jpeg.END, _PNG_END)):
            file.seek(0)
            _read_file(file, MAX_PIXELS)


def identify(path: os.PathLike[str]) -> Header | None:
    """None unless the file starts as a picture does. It may yet turn out to be unreadable."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):  # a pipe would lose what is read
        return None
    try:
        with opened(path) as (image, _):
            return Header(
                image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False)
            )
    except ImageError as error:
        return None if isinstance(error.__cause__, _NotAPictureError) else Header(animated=False)


@contextmanager
def opened(path: os.PathLike[str]) -> Iterator[tuple[ImageFile.ImageFile, IO[bytes]]]:
    """The image, not yet decoded, and its file. In the block, errors become `ImageError`s."""
    with _explained(name_of(path), MAX_PIXELS), _file(path) as file:
        yield _open(file, MAX_PIXELS), file


def pixels_of(image: Image.Image) -> np.ndarray:
    """An upright RGB copy of the image, or of its current frame."""
    image.load()
    return _upright(_rgb(image).copy())


def thumbnail(pixels: np.ndarray) -> bytes:
    """A JPEG of at most 512 px a side, without metadata."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.BILINEAR)
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


@contextmanager
def _explained(name: str, limit: int) -> Iterator[None]:
    """Turn each failure into an `ImageError` with the picture's name and a plain cause."""
    try:
        yield
    except FsctError as error:
        raise ImageError(f"{name}: {error}") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise ImageError(f"{name}: larger than {limit // 10**6} megapixels") from None
    except MemoryError:
        raise ImageError(f"{name}: too large for the memory that is free") from None
    except OSError as error:  # only the system's have a strerror
        raise ImageError(f"{name}: {error.strerror or _DAMAGED}") from error
    except (ValueError, SyntaxError, EOFError, RuntimeError, IndexError, struct.error) as error:
        raise ImageError(f"{name}: {_DAMAGED}") from error


def _file(path: str | os.PathLike[str]) -> IO[bytes]:
    return expanded(path).open("rb")


def _read_file(file: IO[bytes], limit: int) -> Picture:
    """Also reads a JPEG that lacks only its end marker."""
    image = _open(file, limit)
    try:
        return _decode(image)
    except OSError:
        if image.format not in ("JPEG", "MPO"):
            raise
    file.seek(0)
    content = file.read()
    if image.info.get("progressive") and not jpeg.has_last_scans(content, len(image.getbands())):
        raise FsctError(_DAMAGED)
    plain, noisy = (_decode(_open(io.BytesIO(ended), limit)) for ended in jpeg.endings(content))
    if not np.array_equal(plain.pixels, noisy.pixels):
        raise FsctError(_DAMAGED)
    return plain


def _open(file: IO[bytes], limit: int) -> ImageFile.ImageFile:
    if not (head := file.read(12)):
        raise _NotAPictureError("the file is empty")
    brand = head[8:] if head[4:8] == b"ftyp" else None
    suffix = os.path.splitext(getattr(file, "name", ""))[1].lower()
    if brand in _AVIF_BRANDS + _GENERAL_BRANDS:
        if image := _open_as(file, ("AVIF",), limit):
            return image
        if brand in _AVIF_BRANDS:
            raise FsctError(_DAMAGED)
    if brand in _HEIC_BRANDS + _GENERAL_BRANDS:
        _register_heic()
        if image := _open_as(file, ("HEIF",), limit):
            return image
        raise FsctError(_DAMAGED)
    # TGA has no signature, and Pillow would take some videos for it.
    image = _open_as(file, (*_FORMATS, "TGA") if suffix == ".tga" else _FORMATS, limit)
    # Most raw files are TIFFs, of which Pillow would read only a tiny preview.
    if suffix in RAW_SUFFIXES and (image is None or image.format == "TIFF"):
        raise FsctError("a camera's raw file cannot be read; save it as a JPEG")
    if image:
        return image
    if suffix in UNSUPPORTED_SUFFIXES:
        raise FsctError(f"{suffix[1:].upper()} pictures cannot be read; save it as a JPEG or PNG")
    raise _NotAPictureError("not a picture in any known format")


@cache
def _register_heic() -> None:
    extras.require("heif", "reading HEIC photos")
    import pillow_heif

    pillow_heif.register_heif_opener()


def _open_as(file: IO[bytes], formats: tuple[str, ...], limit: int) -> ImageFile.ImageFile | None:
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
            return None
        finally:
            Image.MAX_IMAGE_PIXELS = own
    return image


def _require_size(image: Image.Image, limit: int) -> None:
    if not image.width * image.height:
        raise FsctError("it has no pixels")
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
    """Rotates in place, so that the rotation is kept where Pillow then fails on an odd EXIF tag."""
    with suppress(SyntaxError, struct.error, TypeError, ValueError, AttributeError, IndexError):
        ImageOps.exif_transpose(image, in_place=True)
    return np.asarray(image)


def _rgb(source: Image.Image) -> Image.Image:
    """Convert to RGB on white, keeping the EXIF data. An RGB image is returned as it is."""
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
