"""Write a checkpoint as an fp32 bundle: its graphs, its checks and its manifest."""

import shutil
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from fsct import FsctError
from fsct.bundle import checks
from fsct.bundle.graphs import NOTICE
from fsct.bundle.manifest import Manifest, fingerprint_of
from fsct.system.resources import asset
from fsct_core.backbones.pose.backbone import PoseBackbone
from fsct_core.checkpoint import Checkpoint
from fsct_core.training.calibration import THRESHOLD
from fsct_export.graphs import check_cases
from fsct_export.graphs.modules import graphs_of
from fsct_export.graphs.tracing import trace


def write(checkpoint: Checkpoint, folder: Path) -> None:
    model = checkpoint.model
    if not model.rule.exportable:
        raise FsctError(f"{model.architecture.method} is for training and evaluation only")
    model.rule.before_export()
    files = {}
    for graph, module in graphs_of(model).items():
        files[graph] = f"{graph}.onnx"
        (folder / files[graph]).write_bytes(trace(module).SerializeToString())
    if model.backbone.pretrained is not None:
        shutil.copyfile(asset(NOTICE), folder / NOTICE)
    checks.write(check_cases.record(model), folder)
    Manifest(
        format=1 if "frame" in files else 2,  # the lowest that will do, so that more hosts run it
        fingerprint=fingerprint_of(folder, files.values()),
        graphs=files,
        image_size=model.backbone.image_size,
        width=model.shape.width,
        match_threshold=THRESHOLD,
        search=model.backbone.search if isinstance(model.backbone, PoseBackbone) else None,
        licence=model.backbone.licence,
        provenance={
            "architecture": asdict(model.architecture),
            "training": {k: v for k, v in checkpoint.provenance.items() if k != "related"},
            "exported_by": f"fsct {version('fsct')}, torch {version('torch')}",
        },
    ).write(folder)
