"""Show it a pose once, and it recognises it live.

model = fsct.load()
poses = fsct.Library(model)
poses.add("tree", ["tree.jpg"])
poses.classify("photo.jpg").label
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fsct.errors import BundleError, DeviceError, FsctError, ImageError, LibraryError, NoPersonError

if TYPE_CHECKING:
    from fsct.library.exported import ExportedPoses
    from fsct.library.library import Library
    from fsct.library.records import Example
    from fsct.model import Embedding, Model, load
    from fsct.result import Result
    from fsct.tracking.tracker import Tracker
else:

    def __getattr__(name: str) -> object:
        """What needs numpy is imported on first use, so that `fsct --help` goes without."""
        if name not in _HOMES:
            raise AttributeError(f"module 'fsct' has no attribute {name!r}")
        return getattr(import_module(f"fsct.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_HOMES]


_HOMES = {
    "Embedding": "model",
    "Example": "library.records",
    "ExportedPoses": "library.exported",
    "Library": "library.library",
    "Model": "model",
    "Result": "result",
    "Tracker": "tracking.tracker",
    "load": "model",
}

__all__ = [
    "BundleError",
    "DeviceError",
    "Embedding",
    "Example",
    "ExportedPoses",
    "FsctError",
    "ImageError",
    "Library",
    "LibraryError",
    "Model",
    "NoPersonError",
    "Result",
    "Tracker",
    "load",
]
