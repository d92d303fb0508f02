"""Whether a bundle's files are its own, and still what its export wrote."""

import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from fsct.errors import BundleError

SUMS = "SHA256SUMS"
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


def sum_of(path: Path) -> str:
    return hashlib.sha256(_read(path)).hexdigest()


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BundleError(f"{path}: {error.strerror}") from error
