"""Check a bundle's graphs against the torch model that they were traced from.

An export records drawn inputs and torch's outputs in `checks.bin`, and `replay` runs them again:
at every export, in `fsct verify`, and before a TensorRT engine is first used. The site's
`checks.js` does the same in the browser.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fsct.bundle.manifest import INPUTS, Precision
from fsct.errors import BundleError, FsctError
from fsct.skeleton import COLUMNS

FORMAT = 1
CHECKS = "checks.bin"
# The largest `difference`. Measured for the default model: 0.001 or less, but 0.09 in int8.
TOLERANCE: dict[Precision, float] = {"fp32": 0.005, "fp16": 0.03, "int8": 0.15}
_ANGLE = 3  # its index in a region

Arrays = dict[str, np.ndarray]


class MismatchError(FsctError):
    """Graphs answer differently from the torch model."""


@dataclass(frozen=True)
class Case:
    inputs: Arrays  # for all graphs together
    outputs: dict[str, Arrays]  # torch's, by graph

    def inputs_of(self, graph: str) -> Arrays:
        return {name: self.inputs[name] for name in INPUTS[graph]}


def replay(cases: list[Case], run: Callable[..., Arrays], precision: Precision) -> dict[str, float]:
    """Each graph's largest difference from torch. Raises where one is past its tolerance."""
    worst: dict[str, float] = {}
    for number, case in enumerate(cases, 1):
        for graph, outputs in case.outputs.items():
            found = run(graph, **case.inputs_of(graph))
            for name, expected in outputs.items():
                error = difference(name, expected, found.get(name, np.empty(0)), precision)
                if not error <= TOLERANCE[precision]:  # NaN fails too
                    raise MismatchError(
                        f"the {graph} graph's {name} differs from torch's by {error:.2g} in check "
                        f"{number} of {len(cases)}; {precision} allows {TOLERANCE[precision]}"
                    )
                worst[graph] = max(worst.get(graph, 0), error)
    return worst


def difference(name: str, expected: np.ndarray, found: np.ndarray, precision: Precision) -> float:
    """The relative error: of the worst number in fp32, or else of the output as a vector.

    Sizes under 1 count as 1. Pixel coordinates would hide errors in smaller numbers, so a region's
    angle and each column of landmarks are vectors of their own.
    """
    if expected.shape != found.shape:
        return np.inf
    if precision == "fp32":
        return float((np.abs(expected - found) / np.maximum(np.abs(expected), 1)).max())
    index = np.arange(expected.size)
    group = index % COLUMNS if name == "landmarks" else (index == _ANGLE) & name.endswith("roi")
    squared_error = np.bincount(group, np.square(expected - found).ravel())
    squared_size = np.bincount(group, np.square(expected).ravel())
    return float(np.sqrt(squared_error / np.maximum(squared_size, 1)).max())


def write(cases: list[Case], folder: Path) -> None:
    document = {"format": FORMAT, "tolerance": TOLERANCE, "cases": [vars(case) for case in cases]}
    text = json.dumps(document, default=_encode_array)
    (folder / CHECKS).write_bytes(gzip.compress(text.encode(), mtime=0))


def read(folder: Path) -> list[Case]:
    """The cases, without the outputs of graphs that this version does not know."""
    path = folder / CHECKS
    if not path.is_file():
        raise BundleError(f"{folder} has no {CHECKS} to check answers by; export it again")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BundleError(f"cannot read {path}: {error.strerror}") from error
    try:
        document = json.loads(gzip.decompress(content), object_hook=_decode_array)
        if (version := document.get("format", 1)) != FORMAT:
            raise BundleError(f"{path} has checks format {version}; upgrade fsct")
        return [
            Case(case["inputs"], {k: v for k, v in case["outputs"].items() if k in INPUTS})
            for case in document["cases"]
        ]
    except (
        gzip.BadGzipFile,
        EOFError,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
    ) as error:
        raise BundleError(f"{path} is damaged; copy or export the bundle again") from error


def _encode_array(array: np.ndarray) -> dict[str, Any]:
    data = base64.b64encode(array.tobytes()).decode()
    return {"type": array.dtype.name, "dims": array.shape, "data": data}


def _decode_array(fields: dict[str, Any]) -> Any:
    if "dims" not in fields:
        return fields
    data = bytearray(base64.b64decode(fields["data"]))
    return np.frombuffer(data, fields["type"]).reshape(fields["dims"])
