"""Build TensorRT engines from a bundle's graphs, with TensorRT 10, 11 or TensorRT-RTX."""

import importlib
import math
import platform
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fsct.bundle.devices import cuda
from fsct.bundle.manifest import Manifest
from fsct.errors import DeviceError
from fsct.tracking.settings import MAX_PEOPLE

FOLDER = "engines"
MAX_ROWS = 2048  # of prototypes
MAX_SHOTS = 10_000  # of one pose
MAX_SCORED = 32  # embeddings in one batch
_PORTABLE = "tensorrt_rtx"  # builds without a GPU, for all RTX GPUs from the 30 series on
_LEAST_SIDE_LIMIT = 1920

Range = tuple[tuple[int, ...], ...]  # the smallest, the usual and the largest shape


def installed() -> str | None:
    return next((name for name in ("tensorrt", _PORTABLE) if find_spec(name)), None)


def library() -> Any:
    if (name := installed()) is None:
        raise DeviceError(
            'TensorRT is not installed; in fsct\'s folder, run: pip install ".[tensorrt]", '
            'or ".[tensorrt-rtx]" for an RTX GPU or to build engines without a GPU'
        )
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        raise DeviceError(f"{name} does not load ({error}); install it again") from error


@cache
def logger() -> Any:
    """TensorRT keeps the first logger that it is given, so that one must stay alive."""
    return library().Logger(library().Logger.ERROR)


def tag(*, for_this_gpu: bool = False) -> str:
    """What an engine belongs to, as a folder's name."""
    parts = [library().__name__, library().__version__, platform.system(), platform.machine()]
    if for_this_gpu or installed() != _PORTABLE:
        parts.append(cuda.gpu())
    return re.sub(r"[^\w.]+", "-", " ".join(parts)).lower()


def ranges(graph: str, manifest: Manifest) -> dict[str, Range]:
    """The sizes that a graph's dynamic inputs may take."""
    # `regions.cut` hands over up to three times the sampled side, turned by 45 degrees.
    side = max(_LEAST_SIDE_LIMIT, math.ceil(3 * math.sqrt(2) * manifest.image_size) + 4)
    counts = (1, 5, MAX_SHOTS) if graph == "prototype" else (1, 1, MAX_SCORED)
    # The scorer's memory is rows x width, so a flattened map gets fewer rows.
    rows = min(MAX_ROWS, max(2**22 // manifest.width, 64))
    return {
        "image": ((1, 1, 3), (480, 640, 3), (side, side, 3)),
        "prototypes": tuple((count, manifest.width) for count in (1, 16, rows)),
        "rois": ((1, 4), (2, 4), (MAX_PEOPLE, 4)),
        "embeddings": tuple((count, manifest.width) for count in counts),
    }


def build(folder: Path, manifest: Manifest, graph: str, *, for_this_gpu: bool = False) -> bytes:
    trt, path = library(), folder / manifest.graphs[graph]
    if path.suffix != ".onnx":
        raise DeviceError(f"TensorRT reads ONNX, not {path.name}; export with --target tensorrt")
    builder = trt.Builder(logger())
    # Precision is the graph's own: TensorRT 11 knows no other way.
    network = builder.create_network(1 << int(trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED))
    parser = trt.OnnxParser(network, logger())
    if not parser.parse(path.read_bytes()):
        cause = parser.get_error(0).desc()
        if manifest.precision == "int8":
            cause += ". For int8, export an fp32 bundle with --target tensorrt --precision int8"
        raise DeviceError(f"TensorRT cannot read {path.name}: {cause}")
    config, profile = builder.create_builder_config(), builder.create_optimization_profile()
    if manifest.precision == "fp32":
        config.clear_flag(trt.BuilderFlag.TF32)
    if for_this_gpu and installed() == _PORTABLE:  # this also covers the 20 series
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.CURRENT, 0)
    names = {network.get_input(i).name for i in range(network.num_inputs)}
    for name, shapes in ranges(graph, manifest).items():
        if name in names:
            profile.set_shape(name, *shapes)
    config.add_optimization_profile(profile)
    if (plan := builder.build_serialized_network(network, config)) is None:
        raise DeviceError(f"TensorRT cannot build {path.name}; its reason is printed above")
    return bytes(plan)
