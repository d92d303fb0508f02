"""Round weights so that a layer's output changes least on calibration inputs.

Each column's rounding error is made up for by the columns after it, and last by the bias
(GPTQ: Frantar et al. 2023, arXiv:2210.17323).
"""

from collections.abc import Iterable

import numpy as np
import onnx

from fsct.bundle.checks import Arrays
from fsct.bundle.devices.providers import runtime

STEPS = 127
_CELLS, _DAMPING = 1024, 0.01


def scales_of(rows: np.ndarray) -> np.ndarray:
    """One for each output channel, (outputs, 1). Float16 holds them exactly."""
    scales = (np.abs(rows).max(1, keepdims=True) / STEPS).astype(np.float16)
    return np.maximum(scales, np.finfo(np.float16).smallest_subnormal).astype(np.float32)


def nearest(rows: np.ndarray, scales: np.ndarray) -> np.ndarray:
    return (rows / scales).round().clip(-STEPS, STEPS).astype(np.int8)


def compensated(
    rows: np.ndarray, scales: np.ndarray, moments: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The steps, and what to add to the bias. A weight of zero stays zero."""
    damping = _DAMPING * np.mean(moments.diagonal()) * np.eye(len(moments))
    spread = np.linalg.cholesky(np.linalg.inv(moments + damping)).T
    columns = np.vstack([rows.T, np.zeros(len(rows))])
    steps = np.empty(rows.shape, np.int8)
    for i in range(rows.shape[1]):
        steps[:, i] = nearest(columns[i], scales[:, 0]) * (rows[:, i] != 0)
        error = (columns[i] - steps[:, i] * scales[:, 0]) / spread[i, i]
        columns[i + 1 :] -= np.outer(spread[i, i + 1 :], error)
    return steps, columns[-1].astype(np.float32)


def moments_of(model: onnx.ModelProto, maps: set[str], calibration: Iterable[Arrays]) -> Arrays:
    """Each named feature map's second moments over its channels and a constant 1."""
    if not maps:
        return {}
    probe, names = onnx.ModelProto(), sorted(maps)
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = runtime().InferenceSession(probe.SerializeToString())
    moments: Arrays = {}
    random = np.random.default_rng(0)
    for inputs in calibration:
        for name, found in zip(names, session.run(names, inputs), strict=True):
            cells = np.moveaxis(found, 1, -1).reshape(-1, found.shape[1])
            cells = cells[random.permutation(len(cells))[:_CELLS]]
            cells = np.pad(cells, [(0, 0), (0, 1)], constant_values=1)
            moments[name] = moments.get(name, np.zeros(())) + cells.T @ cells
    return moments
