"""What earlier releases wrote, from drawn figures. A sample is never rewritten.

The packed ones have weights that repeat, which keeps them small.
"""

import shutil
from pathlib import Path

SAMPLES = Path(__file__).parent / "samples"


def copy(name, folder):
    return Path(shutil.copy(SAMPLES / name, folder))


def bundle(folder):
    """An image backbone's export, with the poses tree and warrior."""
    shutil.unpack_archive(SAMPLES / "bundle-1.tar.xz", folder, filter="data")
    return folder / "bundle-1"
