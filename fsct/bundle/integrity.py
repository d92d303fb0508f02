"""A bundle's files: they lie inside its folder, and match their checksums.

Whether its graphs compute the right answers is for `fsct.bundle.checks`.
"""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from fsct.errors import BundleError

SUMS = "SHA256SUMS"
_SYSTEM_FILES = {".DS_Store", "Thumbs.db"}
# ONNX keeps a path under the key "location", which follows its length: 8, or 0 if that is padded.
_PATH_KEYS = (b"\x08location", b"\x00location")


def require_inside(folder: Path, paths: Iterable[Path]) -> None:
    root = os.path.realpath(folder)
    for path in paths:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise BundleError(f"{path} leads out of its bundle; copy the file there instead")


def require_self_contained(graph: Path) -> None:
    """Runtimes and converters would read weights from wherever a graph says they are."""
    if any(map(_read(graph).__contains__, _PATH_KEYS)):
        raise BundleError(f"{graph} takes weights from another file; save it without external data")


def listed(folder: Path) -> dict[str, str]:
    """Each exported file's path within the folder -> the SHA-256 that it was written with."""
    path = folder / SUMS
    lines = _read(path).decode("utf-8", "replace").splitlines() if path.is_file() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines) if name}


def write_sums(folder: Path) -> None:
    lines = (f"{digest}  {name}\n" for name, digest in sums(folder).items())
    (folder / SUMS).write_bytes("".join(lines).encode())


def changed(folder: Path) -> list[str]:
    """The exported files that are missing, or no longer what was written."""
    written = listed(folder)
    require_inside(folder, (folder / name for name in written))
    return [
        name
        for name, digest in written.items()
        if not (folder / name).is_file() or sum_of(folder / name) != digest
    ]


def sums(folder: Path) -> dict[str, str]:
    """Each file's path within the folder -> its SHA-256 now."""
    return {name: sum_of(folder / name) for name in files_in(folder)}


def files_in(folder: Path) -> list[str]:
    """Paths within the folder, at any depth, without the checksums' own file."""
    files = (path for path in folder.rglob("*") if not path.is_dir() or path.is_symlink())
    names = {p.relative_to(folder).as_posix() for p in files if p.name not in _SYSTEM_FILES}
    return sorted(names - {SUMS})


def sum_of(path: Path) -> str:
    return hashlib.sha256(_read(path)).hexdigest()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}") from error
