"""Round weights to int8 so that a layer's output changes least on calibration inputs.

Each column's rounding error is made up for by the columns after it, and last by the bias
(GPTQ: Frantar et al. 2023, arXiv:2210.17323). Weights are (output channels, inputs).
"""

import numpy as np
import onnx

from fsct.bundle.checks import Arrays
from fsct.bundle.devices.providers import runtime

_CELLS_PER_MAP = 1024  # sampled from a feature map, for each calibration input
_BATCH = 8  # calibration inputs
_DAMPING = 0.01  # of the moments' mean diagonal, as in the paper


def scales_of(weights: np.ndarray, limit: int) -> np.ndarray:
    """One for each output channel, (outputs, 1), for integers up to `limit`. Float16 holds them."""
    scales = (np.abs(weights).max(1, keepdims=True) / limit).astype(np.float16)
    return np.maximum(scales, np.finfo(np.float16).smallest_subnormal).astype(np.float32)


def nearest(weights: np.ndarray, scales: np.ndarray, limit: int) -> np.ndarray:
    return (weights / scales).round().clip(-limit, limit).astype(np.int8)


def gptq(
    weights: np.ndarray, scales: np.ndarray, limit: int, moments: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The integers, and what to add to the bias. Zeros stay, so that the file compresses well."""
    damping = _DAMPING * np.mean(moments.diagonal()) * np.eye(len(moments))
    cholesky = np.linalg.cholesky(np.linalg.inv(moments + damping)).T
    columns = np.vstack([weights.T, np.zeros(len(weights))])
    integers = np.empty(weights.shape, np.int8)
    for i in range(weights.shape[1]):
        integers[:, i] = nearest(columns[i], scales[:, 0], limit) * (weights[:, i] != 0)
        error = (columns[i] - integers[:, i] * scales[:, 0]) / cholesky[i, i]
        columns[i + 1 :] -= np.outer(cholesky[i, i + 1 :], error)
    return integers, columns[-1].astype(np.float32)


def moments_of(model: onnx.ModelProto, maps: set[str], calibration: list[Arrays]) -> Arrays:
    """Each named feature map's second moments over its channels and a constant 1."""
    if not maps:
        return {}
    probe, names = onnx.ModelProto(), sorted(maps)
    probe.CopyFrom(model)
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = runtime().SessionOptions()
    # Spinning threads would take the cores from numpy's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = runtime().InferenceSession(probe.SerializeToString(), options)
    moments: Arrays = {}
    random = np.random.default_rng(0)
    # A batch shares one matrix product, which for a deep map costs more than the network.
    for start in range(0, len(calibration), _BATCH):
        batch = [
            [_sample_cells(features, random) for features in session.run(names, inputs)]
            for inputs in calibration[start : start + _BATCH]
        ]
        for name, samples in zip(names, zip(*batch, strict=True), strict=True):
            cells = np.pad(np.vstack(samples), [(0, 0), (0, 1)], constant_values=1)
            moments[name] = moments.get(name, np.zeros(())) + cells.T @ cells
    return moments


def _sample_cells(features: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A feature map (1, channels, height, width) -> some of its cells (cells, channels)."""
    cells = np.moveaxis(features, 1, -1).reshape(-1, features.shape[1])
    return cells[random.permutation(len(cells))[:_CELLS_PER_MAP]]
