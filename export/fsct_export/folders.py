"""An export's folder: it appears whole or not at all, and replaces only an earlier export."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fsct import BundleError, FsctError
from fsct.bundle.checks import CHECKS
from fsct.bundle.graphs import NOTICE, read_manifest
from fsct.bundle.integrity import SUMS, listed, require_inside, sum_of
from fsct.bundle.manifest import MANIFEST

_LITTER = {".DS_Store", "Thumbs.db"}


def sums(folder: Path) -> dict[str, str]:
    """Each file's path within the folder -> its SHA-256."""
    return {name: sum_of(folder / name) for name in _contents(folder)}


def changed(folder: Path) -> list[str]:
    """The exported files that are missing, or no longer what was written."""
    written = listed(folder)
    require_inside(folder, (folder / name for name in written))
    return [
        name
        for name, digest in written.items()
        if not (folder / name).is_file() or sum_of(folder / name) != digest
    ]


def bundle_files(folder: Path) -> list[str]:
    """A bundle's own files, without what a target added."""
    names = [MANIFEST, CHECKS, NOTICE, *read_manifest(folder).graphs.values()]
    return [name for name in names if (folder / name).is_file()]


def copy_bundle(source: Path, folder: Path) -> None:
    for name in bundle_files(source):
        shutil.copyfile(source / name, folder / name)
    # Hosts in other languages need the keys that an earlier bundle leaves to their defaults.
    read_manifest(source).write(folder)


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `out` if the block ends well."""
    out = out.resolve()
    aside = out.parent / f".{out.name}.fsct-old"
    try:
        _settle(out, aside)
        _require_room(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".fsct-", dir=out.parent) as scratch:
            (draft := Path(scratch, "new")).mkdir()
            yield draft
            lines = (f"{digest}  {name}\n" for name, digest in sums(draft).items())
            (draft / SUMS).write_bytes("".join(lines).encode())
            for name in (*_contents(draft), SUMS):
                with (draft / name).open("r+b") as file:
                    os.fsync(file.fileno())
            _require_room(out)  # an export takes long enough for a file to arrive
            try:
                if out.exists():
                    out.rename(aside)
                draft.rename(out)
            finally:
                _settle(out, aside)
    except OSError as error:
        raise FsctError(f"cannot write {out}: {error.strerror or error}") from error


def _settle(out: Path, aside: Path) -> None:
    """Swapping folders takes two renames. After only the first, the earlier export comes back."""
    if aside.exists() and out.exists():
        with tempfile.TemporaryDirectory(prefix=".fsct-", dir=out.parent) as scratch:
            aside.rename(Path(scratch, "old"))  # so that a half-deleted one never comes back
    elif aside.exists():
        aside.rename(out)


def _require_room(out: Path) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        ours = {*bundle_files(out), *listed(out)}
    except BundleError:
        raise FsctError(f"{out} exists and is not a bundle; choose a new folder") from None
    present = _contents(out)
    if others := [name for name in present if name not in ours]:
        raise FsctError(f"{out} holds {others[0]}, which no export made; choose a new folder")
    if edited := [name for name in changed(out) if name in present]:
        raise FsctError(f"{out / edited[0]} has changed since its export; choose a new folder")


def _contents(folder: Path) -> list[str]:
    files = (p for p in folder.rglob("*") if not p.is_dir() or p.is_symlink())
    names = {p.relative_to(folder).as_posix() for p in files if p.name not in _LITTER}
    return sorted(names - {SUMS})
