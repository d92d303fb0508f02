from pathlib import Path

from fsct.media import folders
from fsct.media.folders import entries
from fsct.media.formats import is_video
from fsct.system.paths import replacing, unused

__all__ = ["entries", "is_video", "replacing", "unused"]
MEDIA = True


def is_media(path: Path) -> bool:
    return bool(folders.select([path], videos=True).files)


def walk(folder: Path, videos: bool = False) -> list[Path]:
    return folders.scan(folder, videos=videos).files


def classes(folder: Path, videos: bool = False) -> dict[str, list[Path]]:
    return folders.classes(folder, videos=videos)
