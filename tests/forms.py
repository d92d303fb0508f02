"""One drawn photo in the forms that people save, and files that only look like photos."""

import io
from functools import cache

import numpy as np
import pillow_heif
from PIL import Image

from tests.support import picture

T = Image.Transpose
# What a camera stores for each EXIF orientation.
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}
LITTER = {
    ".DS_Store": b"\0\0\0\1Bud1",
    "._clean.png": b"\0\5\x16\7",
    "Thumbs.db": b"\xd0\xcf\x11\xe0",
    "desktop.ini": b"[.ShellClassInfo]",
    "LICENSE": b"Drawn.",
}
# Forms whose joints lie elsewhere: how much larger they are, and how far down.
MOVED = {"large.jpg": (14, 0), "tall.jpg": (1, 480)}


def encoded(image, kind, **options):
    file = io.BytesIO()
    if kind == "HEIC":
        pillow_heif.from_pillow(image).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def turned(image, kind, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    return encoded(image.transpose(STORED[orientation]), kind, exif=exif.tobytes())


@cache
def same():
    """File name -> content. Each shows the tree pose."""
    photo = Image.fromarray(picture("tree")).reduce(2)
    pixels = np.asarray(photo)
    wall = (pixels == pixels[0, 0]).all(2, keepdims=True)
    clear = np.where(wall, 0, np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)]))
    tall = Image.new("RGB", (320, 720), photo.getpixel((0, 0)))
    tall.paste(photo, (0, 480))
    deep = np.asarray(photo.convert("L")).astype(np.uint16) * 257
    return {
        "clean.png": encoded(photo, "PNG"),
        "phone.jpg": turned(photo, "JPEG", 6),
        "IMG_0001.HEIC": turned(photo, "HEIC", 6),
        "cmyk.jpg": encoded(photo.convert("CMYK"), "JPEG"),
        "grey-16-bit.png": encoded(Image.fromarray(deep), "PNG"),
        "palette.gif": encoded(photo.quantize(32), "GIF"),
        "transparent.png": encoded(Image.fromarray(clear), "PNG"),
        "web.avif": encoded(photo, "AVIF", speed=10),
        "webp-named.jpg": encoded(photo, "WEBP"),
        "tư thế (1).JPG": encoded(photo.convert("L"), "JPEG"),
        "no extension": encoded(photo.convert("YCbCr"), "TIFF"),
        "download.php": encoded(photo, "JPEG"),
        "large.jpg": encoded(photo.resize((4480, 3360), Image.Resampling.BILINEAR), "JPEG"),
        "tall.jpg": encoded(tall, "JPEG"),
    }


def broken():
    """File name -> content, and a word of the cause."""
    return {
        "cut-short.jpg": (same()["phone.jpg"][:2000], "cut off"),
        "cut-short.png": (same()["clean.png"][:2000], "cut off"),
        "cut-short.heic": (same()["IMG_0001.HEIC"][:-200], "cut off"),
        "cut-short.avif": (same()["web.avif"][:100], "cut off"),
        "alone.dng": (same()["no extension"], "raw file"),
        "layers.psd": (b"8BPS\0\1", "PSD pictures cannot be read"),
        "empty.jpg": (b"", "empty"),
        "web-page.jpg": (b"<html></html>", "not a picture"),
    }


def write(folder, contents):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        (folder / name).write_bytes(content[0] if isinstance(content, tuple) else content)
    return [folder / name for name in contents]
