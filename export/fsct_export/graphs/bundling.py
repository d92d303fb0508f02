"""A checkpoint as an fp32 bundle, with the checks that tie it to the torch model."""

from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from fsct import FsctError
from fsct.bundle import checks
from fsct.bundle.manifest import Manifest, fingerprint_of
from fsct.resources import asset
from fsct_core.checkpoint import Checkpoint
from fsct_core.methods.base_transformers.rule import BaseTransformer
from fsct_core.training.calibration import THRESHOLD
from fsct_export import folders
from fsct_export.graphs import samples
from fsct_export.graphs.modules import graphs_of
from fsct_export.graphs.tracing import trace


def write(checkpoint: Checkpoint, folder: Path) -> None:
    model = checkpoint.model
    if not model.rule.exportable:
        raise FsctError(f"{model.architecture.method} is for training and evaluation only")
    if isinstance(model.rule, BaseTransformer):
        model.rule.cap()
    files = {name: f"{name}.onnx" for name in graphs_of(model)}
    for name, graph in graphs_of(model).items():
        (folder / files[name]).write_bytes(trace(graph).SerializeToString())
    if model.backbone.pretrained is not None:
        (folder / folders.NOTICE).write_bytes(asset(folders.NOTICE).read_bytes())
    checks.write(samples.cases(model), folder)
    Manifest(
        fingerprint=fingerprint_of(folder, files.values()),
        graphs=files,
        image_size=model.backbone.image_size,
        width=model.shape.width,
        match_threshold=THRESHOLD,
        search=model.backbone.search,
        licence=model.backbone.licence,
        provenance={
            "architecture": asdict(model.architecture),
            "training": {k: v for k, v in checkpoint.provenance.items() if k != "related"},
            "exported_by": f"fsct {version('fsct')}, torch {version('torch')}",
        },
    ).write(folder)
