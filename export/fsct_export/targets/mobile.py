"""`.ort` models for onnxruntime's mobile builds, their operators, and a usability report."""

import io
import logging
from dataclasses import replace
from pathlib import Path

from fsct.bundle.devices.providers import runtime
from fsct.bundle.manifest import Manifest

OPERATORS = "required_operators.config"
REPORT = "usability.txt"
_X86_ONLY = ["NchwcTransformer"]


def convert(folder: Path) -> list[str]:
    onnxruntime, manifest = runtime(), Manifest.read(folder)
    from onnxruntime.tools.ort_format_model import create_config_from_models

    _write_report(folder, manifest)
    # Above the basic level, nodes are fused into CPU kernels that NNAPI and CoreML cannot take.
    # But without that, int8 is computed in floats.
    levels = onnxruntime.GraphOptimizationLevel
    level = levels.ORT_ENABLE_ALL if manifest.precision == "int8" else levels.ORT_ENABLE_BASIC
    files = {graph: f"{graph}.ort" for graph in manifest.graphs}
    for graph, file in manifest.graphs.items():
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = level
        options.optimized_model_filepath = str(folder / files[graph])
        options.log_severity_level = 3
        onnxruntime.InferenceSession(
            folder / file, options, ["CPUExecutionProvider"], disabled_optimizers=_X86_ONLY
        )
        (folder / file).unlink()
    replace(manifest, graphs=files).write(folder)
    path = folder / OPERATORS
    logging.getLogger("ort_format_model.utils").setLevel(logging.WARNING)
    create_config_from_models([folder / file for file in files.values()], path, True)
    # Its comments name the files by their paths on this machine.
    lines = path.read_text("utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if not line.startswith("#")), "utf-8")
    return [f"{OPERATORS} lists its operators, and {REPORT} what NNAPI and CoreML could take"]


def _write_report(folder: Path, manifest: Manifest) -> None:
    from onnxruntime.tools.mobile_helpers.usability_checker import analyze_model

    logger = logging.Logger("usability", logging.INFO)
    logger.addHandler(logging.StreamHandler(text := io.StringIO()))
    for graph in ("frame", "embed", "detect"):  # the others are too small to matter
        if graph in manifest.graphs:
            analyze_model(folder / manifest.graphs[graph], logger=logger)
    (folder / REPORT).write_text(text.getvalue().replace(str(folder), "."), "utf-8")
