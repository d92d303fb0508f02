"""Files that earlier releases wrote, which tests/samples/README.md describes."""

import shutil
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def copy(name, folder):
    return Path(shutil.copy(SAMPLES / name, folder))


def unpack(name, folder):
    """The folder in the archive `name`.tar.xz."""
    shutil.unpack_archive(SAMPLES / f"{name}.tar.xz", folder, filter="data")
    return folder / Path(name).name


def bundle(folder):
    """An image backbone's export, with the poses tree and warrior."""
    return unpack("bundle-1", folder)
