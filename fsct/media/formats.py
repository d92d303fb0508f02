"""Whether a file is a picture or a video. Its content decides, and failing that its suffix."""

import os
from importlib.util import find_spec
from pathlib import Path

from fsct.media import images

# These claim to be pictures or videos, so one that cannot be read is reported and not skipped.
PICTURE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".apng", ".webp", ".avif", ".gif", ".bmp", ".dib"}
    | {".heic", ".heif", ".hif", ".tif", ".tiff", ".ppm", ".pgm", ".pbm", ".pnm", ".qoi", ".pcx"}
    | {".jp2", ".j2k", ".jpf", ".jpx", ".tga", ".psd", ".sgi", ".dds", ".ras"}
    | images.UNSUPPORTED.keys()
)
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".3gp", ".3g2", ".y4m"}
    | {".mts", ".m2ts", ".m2v", ".vob", ".wmv", ".flv", ".ogv", ".mxf", ".dv", ".h264", ".hevc"}
)
_MOTION_JPEG_SUFFIXES = (".mjpeg", ".mjpg")  # such a file starts exactly as a photo does


def is_video(path: str | os.PathLike[str]) -> bool:
    """An animated GIF, WebP, PNG or AVIF counts as a video."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix in _MOTION_JPEG_SUFFIXES:
        return True
    if header := images.identify(path):
        return header.animated
    if suffix in VIDEO_SUFFIXES:
        return True
    if find_spec("av") is None:
        return suffix == ".ts"  # which only FFmpeg could tell from TypeScript
    from fsct.media import video

    return path.is_file() and video.has_video(path)


def is_picture(path: Path) -> bool:
    """True also of one that is damaged, or in a format that fsct does not read."""
    return path.suffix.lower() in PICTURE_SUFFIXES or images.identify(path) is not None
