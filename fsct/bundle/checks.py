"""Drawn inputs and the torch model's outputs, which travel with a bundle to be replayed."""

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

Arrays = dict[str, np.ndarray]


class MismatchError(FsctError):
    """Graphs answer differently from the torch model."""


@dataclass(frozen=True)
class Case:
    inputs: Arrays  # for all graphs; each takes its own `INPUTS`
    outputs: dict[str, Arrays]  # by graph

    def given(self, graph: str) -> Arrays:
        return {name: self.inputs[name] for name in INPUTS[graph]}


def write(cases: list[Case], folder: Path) -> None:
    def encoded(array: np.ndarray) -> dict[str, Any]:
        data = base64.b64encode(array.tobytes()).decode()
        return {"type": array.dtype.name, "dims": array.shape, "data": data}

    document = {"format": FORMAT, "tolerance": TOLERANCE, "cases": [vars(case) for case in cases]}
    text = json.dumps(document, default=encoded)
    (folder / CHECKS).write_bytes(gzip.compress(text.encode(), mtime=0))


def read(folder: Path) -> list[Case]:
    def decoded(fields: dict[str, Any]) -> Any:
        if "dims" not in fields:
            return fields
        data = bytearray(base64.b64decode(fields["data"]))
        return np.frombuffer(data, fields["type"]).reshape(fields["dims"])

    path = folder / CHECKS
    if not path.is_file():
        raise BundleError(f"{folder} has no {CHECKS} to check answers by; export it again")
    try:
        document = json.loads(gzip.decompress(path.read_bytes()), object_hook=decoded)
        if (version := document.get("format", 1)) != FORMAT:
            raise BundleError(f"{path} has checks format {version}; upgrade fsct")
        return [
            Case(case["inputs"], {k: v for k, v in case["outputs"].items() if k in INPUTS})
            for case in document["cases"]
        ]
    except (
        OSError,
        EOFError,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
    ) as error:
        raise BundleError(f"{path} is damaged ({error!r})") from error


def difference(name: str, expected: np.ndarray, found: np.ndarray, precision: Precision) -> float:
    """Relative, or absolute below 1: of the worst number in fp32, or else of the output's length.

    Pixels would drown out the rest, so an angle and each column of landmarks count apart.
    """
    if expected.shape != found.shape:
        return np.inf
    if precision == "fp32":
        return float((np.abs(expected - found) / np.maximum(np.abs(expected), 1)).max())
    places = np.arange(expected.size)
    parts = places % COLUMNS if name == "landmarks" else (places == 3) * int(name.endswith("roi"))
    gap, size = (np.bincount(parts, np.square(x).ravel()) for x in (expected - found, expected))
    return float(np.sqrt(gap / np.maximum(size, 1)).max())


def replay(cases: list[Case], run: Callable[..., Arrays], precision: Precision) -> dict[str, float]:
    """Each graph's largest difference from torch. Raises where one is past its tolerance."""
    worst: dict[str, float] = {}
    for case in cases:
        for graph, outputs in case.outputs.items():
            found = run(graph, **case.given(graph))
            for name, expected in outputs.items():
                gap = difference(name, expected, found.get(name, np.empty(0)), precision)
                if not gap <= TOLERANCE[precision]:  # NaN fails too
                    shapes = ", ".join(f"{k} {v.shape}" for k, v in case.given(graph).items())
                    raise MismatchError(
                        f"the {graph} graph's {name} differs from torch's by {gap:.2g} at "
                        f"{shapes}; {precision} allows {TOLERANCE[precision]}"
                    )
                worst[graph] = max(worst.get(graph, 0), gap)
    return worst
