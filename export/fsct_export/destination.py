"""The folder that an export writes: it appears whole or not at all, and replaces only an export."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fsct import BundleError, FsctError
from fsct.bundle import integrity
from fsct_export.copying import bundle_files


@contextmanager
def replacing_folder(out: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `out` if the block succeeds.

    Within the block, `out` is missing, empty, or an earlier export as it was written.
    """
    out = out.resolve()
    old = out.parent / f".{out.name}.fsct-old"
    try:
        _finish_swap(out, old)
        _require_replaceable(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".fsct-", dir=out.parent) as scratch:
            (draft := Path(scratch, "new")).mkdir()
            yield draft
            integrity.write_sums(draft)
            for name in (*integrity.files_in(draft), integrity.SUMS):
                with (draft / name).open("r+b") as file:
                    os.fsync(file.fileno())
            _require_replaceable(out)  # an export takes long enough for a file to arrive
            try:
                if out.exists():
                    out.rename(old)
                draft.rename(out)
            finally:
                _finish_swap(out, old)
    except OSError as error:
        raise FsctError(f"cannot write {out}: {error.strerror or error}") from error


def _finish_swap(out: Path, old: Path) -> None:
    """Swapping folders takes two renames. After only the first, the earlier export comes back."""
    if old.exists() and out.exists():
        with tempfile.TemporaryDirectory(prefix=".fsct-", dir=out.parent) as scratch:
            old.rename(Path(scratch, "old"))  # so that a half-deleted one never comes back
    elif old.exists():
        old.rename(out)


def _require_replaceable(out: Path) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        exported = {*bundle_files(out), *integrity.listed(out)}
    except BundleError:
        raise FsctError(f"{out} exists and is not a bundle; choose a new folder") from None
    present = integrity.files_in(out)
    if others := [name for name in present if name not in exported]:
        raise FsctError(f"{out} holds {others[0]}, which no export made; choose a new folder")
    if edited := [name for name in integrity.changed(out) if name in present]:
        raise FsctError(f"{out / edited[0]} has changed since its export; choose a new folder")
