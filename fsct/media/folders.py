"""Find the pictures and videos in a folder, and say why each other file was left out."""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from fsct.errors import FsctError
from fsct.media import formats, images

_SYSTEM_PREFIXES = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")
_SYSTEM_NAMES = ("thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r")
# Edits, metadata and previews that cameras and editors keep beside a photo or video.
_SIDECAR_SUFFIXES = (".xmp", ".aae", ".pp3", ".dop", ".thm", ".lrv", ".lrf")


class Reason(Enum):
    """Why a file was left out. Each value can follow the file's name and a colon."""

    SYSTEM = "a hidden or system file"
    SIDECAR = "a camera's or editor's notes on another file"
    RAW_COPY = "the raw copy of another photo"
    VIDEO = "a video, where only pictures are used"
    NOT_MEDIA = "not a picture or a video"


@dataclass(frozen=True)
class LeftOut:
    path: Path
    reason: Reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason.value}"


@dataclass
class Listing:
    """`files` include the damaged and the unsupported: reading one raises with the cause."""

    files: list[Path] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def scan(folder: Path, *, videos: bool = False) -> Listing:
    """The pictures at any depth, in order of name, and on request the videos."""
    return select(list(_walk(folder)), videos=videos)


def select(paths: Sequence[Path], *, videos: bool = False) -> Listing:
    """The same for files that are known already, such as uploads."""
    photos = {_stem(path) for path in paths if path.suffix.lower() in formats.PICTURE_SUFFIXES}
    listing = Listing()
    for path in paths:
        if reason := _reason_to_leave_out(path, photos, videos):
            listing.left_out.append(LeftOut(path, reason))
        else:
            listing.files.append(path)
    return listing


def classes(folder: Path, *, videos: bool = False) -> dict[str, list[Path]]:
    """Each subfolder's name -> its files. Subfolders without any are left out."""
    found: dict[str, list[Path]] = {}
    for entry in filter(Path.is_dir, entries(folder)):
        if files := scan(entry, videos=videos).files:
            found.setdefault(name_of(entry), []).extend(files)
    if not found:
        raise FsctError(f"{folder} has no subfolders with pictures; it needs one for each class")
    return found


def entries(folder: Path) -> list[Path]:
    """What is directly in a folder, in order of name, without hidden and system files."""
    return [entry for entry in _sorted_entries(folder) if not _is_system(entry)]


def name_of(path: Path) -> str:
    """macOS stores accents apart from their letters, which would change names and their order."""
    return unicodedata.normalize("NFC", path.name)


def _sorted_entries(folder: Path) -> Iterable[Path]:
    try:
        return sorted(folder.iterdir(), key=lambda entry: (name_of(entry), entry.name))
    except OSError as error:
        raise FsctError(f"{folder}: {error.strerror}") from error


def _walk(folder: Path) -> Iterator[Path]:
    """Every file, and every folder that is not entered."""
    for entry in _sorted_entries(folder):
        if _is_system(entry) or not os.path.isdir(entry) or not os.access(entry, os.R_OK):
            yield entry
        elif not (entry.is_symlink() and entry.resolve() in map(Path.resolve, entry.parents)):
            yield from _walk(entry)


def _reason_to_leave_out(path: Path, photos: set[Path], videos: bool) -> Reason | None:
    suffix = path.suffix.lower()
    if _is_system(path):
        return Reason.SYSTEM
    if suffix in _SIDECAR_SUFFIXES:
        return Reason.SIDECAR
    if suffix in images.RAW_SUFFIXES and _stem(path) in photos:
        return Reason.RAW_COPY
    # A folder that could not be entered stays in, so that reading it reports the cause.
    if os.path.isdir(path) or formats.is_picture(path):
        return None
    if formats.is_video(path):
        return None if videos else Reason.VIDEO
    return Reason.NOT_MEDIA


def _is_system(path: Path) -> bool:
    return path.name.startswith(_SYSTEM_PREFIXES) or path.name.lower() in _SYSTEM_NAMES


def _stem(path: Path) -> Path:
    return path.parent / path.stem.lower()
