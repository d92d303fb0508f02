"""Finding users' pictures, and writing files so that a crash leaves the old one whole."""

import itertools
import os
import tempfile
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from fsct.errors import FsctError
from fsct.media import images

PHOTOS = frozenset(
    {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif", ".heic", ".heif", ".gif", ".bmp"}
    | {".tif", ".tiff"}
)
VIDEOS = frozenset(
    {".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".3gp", ".y4m", ".mjpeg"}
    | {".mts", ".m2ts", ".wmv", ".flv", ".ogv"}
)
MEDIA = PHOTOS | VIDEOS
_HIDDEN = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


def is_video(path: str | Path) -> bool:
    """By its suffix, unless it is a misnamed picture. Motion JPEG only begins like one."""
    if (suffix := Path(path).suffix.lower()) not in VIDEOS:
        return False
    return suffix == ".mjpeg" or not images.format_of(Path(path))


def is_media(path: Path, suffixes: Collection[str] = MEDIA) -> bool:
    """By its suffix or, where that says nothing, by being a picture."""
    if path.name.startswith(_HIDDEN):
        return False
    if path.suffix.lower() in MEDIA:
        return path.suffix.lower() in suffixes
    kind = images.format_of(path)
    # A camera's raw file looks like a TIFF, and lies beside its JPEG.
    return bool(kind) and not (kind == "TIFF" and path.suffix)


def walk(folder: Path, suffixes: Collection[str] = PHOTOS) -> list[Path]:
    """The files at any depth, in order, without what systems hide there."""
    found = []
    for entry in entries(folder):
        if entry.is_dir():
            if not os.access(entry, os.R_OK):
                found.append(entry)  # reading it names the cause, and the rest is still handled
            elif not (entry.is_symlink() and entry.resolve() in map(Path.resolve, entry.parents)):
                found += walk(entry, suffixes)
        elif is_media(entry, suffixes):
            found.append(entry)
    return found


def classes(folder: Path, suffixes: Collection[str] = PHOTOS) -> dict[str, list[Path]]:
    """Each subfolder's name -> its files. Subfolders without any are left out."""
    found: dict[str, list[Path]] = {}
    for entry in filter(Path.is_dir, entries(folder)):
        if files := walk(entry, suffixes):
            found.setdefault(_composed(entry), []).extend(files)
    if not found:
        raise FsctError(f"{folder} has no subfolders with pictures; it needs one for each class")
    return found


def entries(folder: Path) -> list[Path]:
    try:
        found = [entry for entry in folder.iterdir() if not entry.name.startswith(_HIDDEN)]
    except OSError as error:
        raise FsctError(f"{folder}: {error.strerror}") from error
    return sorted(found, key=lambda entry: (_composed(entry), entry.name))


def _composed(path: Path) -> str:
    """macOS stores accents apart from their letters, which would change names and their order."""
    return unicodedata.normalize("NFC", path.name)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a place to write a file; it becomes `path` only if the block ends well."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".fsct-", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise FsctError(f"cannot write {path}: {error.strerror or error}") from error


def unused(path: Path) -> Path:
    """`path`, numbered if need be so that it overwrites nothing."""
    numbered = (path.with_name(f"{path.stem}-{n}{path.suffix}") for n in itertools.count(2))
    return next(p for p in itertools.chain([path], numbered) if not p.exists())
