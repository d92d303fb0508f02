"""What an export is asked to make. docs/exporting.md describes each option."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fsct.bundle.manifest import Precision

Target = Literal["onnx", "tensorrt", "mobile", "web"]


@dataclass(frozen=True)
class Options:
    target: Target = "onnx"
    precision: Precision | None = None  # None keeps the source's
    library: Path | None = None
    data: Path | None = None  # pictures to calibrate on, and to compare labels on
    routines: tuple[str, ...] = ()  # for the site: files, or names in the library
    web_runtime: Path | None = None
    replace: bool = False  # discard an earlier export's model, poses and routines

    def converts(self, precision: Precision) -> bool:
        """Whether a bundle of that precision must be converted."""
        return self.precision not in (None, precision)
