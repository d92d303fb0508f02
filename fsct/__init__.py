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
    from fsct.library.example import Example
    from fsct.library.exported import ExportedPoses
    from fsct.library.library import Library
    from fsct.model import Embedding, Model, load
    from fsct.result import Result
    from fsct.tracking.tracker import Tracker
else:

    def __getattr__(name: str) -> object:
        """Import on first use, so that `fsct --help` does not wait for numpy."""
        if name not in _MODULES:
            raise AttributeError(f"module 'fsct' has no attribute {name!r}")
        return getattr(import_module(f"fsct.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *_MODULES]


_MODULES = {
    "Embedding": "model",
    "Example": "library.example",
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
