"""Whether a file is a picture or a video. Its content decides, and failing that its suffix."""

import os
from pathlib import Path

from fsct.media import images
from fsct.system import extras
from fsct.system.paths import expanded

# A file with one of these suffixes is reported if it cannot be read, and never passed over.
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".apng", ".webp", ".avif", ".gif", ".bmp"}
    | {".heic", ".heif", ".hif", ".tif", ".tiff", ".ppm", ".pgm", ".pbm", ".pnm", ".qoi", ".pcx"}
    | {".jp2", ".j2k", ".jpf", ".jpx", ".tga"}
)
_VIDEO_SUFFIXES = frozenset(
    {".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".3gp", ".3g2", ".y4m"}
    | {".mts", ".m2ts", ".m2v", ".vob", ".wmv", ".flv", ".ogv", ".mxf", ".dv", ".h264", ".hevc"}
)
_MOTION_JPEG_SUFFIXES = (".mjpeg", ".mjpg")  # such a file starts exactly as a photo does


def is_video(path: str | os.PathLike[str]) -> bool:
    """An animated GIF, WebP, PNG or AVIF counts as a video."""
    path = expanded(path)
    suffix = path.suffix.lower()
    if os.path.isdir(path):
        return False
    if suffix in _MOTION_JPEG_SUFFIXES:
        return True
    if header := images.identify(path):
        return header.animated
    if suffix in _VIDEO_SUFFIXES:
        return True
    if not extras.installed("video"):
        return suffix == ".ts"  # it may be TypeScript, but only FFmpeg could tell
    from fsct.media import ffmpeg

    return os.path.isfile(path) and ffmpeg.has_video(path)


def is_picture(path: Path) -> bool:
    """True also of one that is damaged, or in a format that fsct does not read."""
    return path.suffix.lower() in PICTURE_SUFFIXES or images.identify(path) is not None
