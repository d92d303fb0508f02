"""Does every export give the torch model's labels, and how fast is the site?

python -m benchmarks.accuracy.exports data/yoga/test
"""

import base64
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import typer
from playwright.sync_api import Page, sync_playwright

import fsct
from benchmarks.speed.live import results_a_second
from fsct.bundle.checks import Arrays
from fsct.bundle.manifest import INPUTS, Manifest, Precision
from fsct.system.resources import asset
from fsct_core.checkpoint import Checkpoint
from fsct_export import pipeline
from fsct_export.graphs.modules import graphs_of
from fsct_export.options import Options, Target
from fsct_export.precision import agreement
from fsct_export.precision.agreement import OneShotLabels
from tools.browser import hosting, launch, press
from tools.drawn import camera_clip

EXPORTS: dict[Target, tuple[Precision, ...]] = {
    "onnx": ("fp32", "fp16", "int8"),
    "mobile": ("fp32", "fp16", "int8"),
    "web": ("fp32", "fp16"),
}
SECONDS = 20
RUN_GRAPH_SCRIPT = Path(__file__).with_name("exports.js")


def model_running(folder: Path, run: Callable[..., Arrays]) -> fsct.Model:
    bundle: Any = SimpleNamespace(manifest=Manifest.read(folder), device="", run=run)
    return fsct.Model(bundle)


def torch_model() -> fsct.Model:
    graphs = graphs_of(Checkpoint.load("default").model)

    @torch.no_grad()
    def run(graph: str, **inputs: np.ndarray) -> Arrays:
        outputs = graphs[graph](*(torch.tensor(inputs[name]) for name in INPUTS[graph]))
        return {name: value.numpy() for name, value in outputs.items()}

    return model_running(asset("bundle"), run)


def in_browser(page: Page, graph: str, **inputs: np.ndarray) -> Arrays:
    sent = {
        name: [x.dtype.name, list(x.shape), base64.b64encode(x.tobytes()).decode()]
        for name, x in inputs.items()
    }
    found = page.evaluate("([graph, inputs]) => runGraph(graph, inputs)", [graph, sent])
    return {name: np.array(data, "f").reshape(dims) for name, dims, data in found}


def site(folder: Path, classes: agreement.Classes) -> tuple[OneShotLabels, str]:
    clip = camera_clip(folder.with_name("camera.mjpeg"), ("tree", 2), ("warrior", 2), ("tree", 0))
    with (
        sync_playwright() as playwright,
        launch(playwright, clip) as browser,
        hosting(folder) as at,
    ):
        speed = results_a_second(page := browser.new_page(), at.url, SECONDS)
        press(page, "Camera off")
        page.evaluate(RUN_GRAPH_SCRIPT.read_text("utf-8"))
        answers = OneShotLabels.of(model_running(folder, partial(in_browser, page)), classes)
    return answers, f", {speed:.1f} results a second"


def main(data: Path, target: str | None = None) -> None:
    classes = agreement.read_classes(data)
    expected = OneShotLabels.of(torch_model(), classes)
    print(f"torch: {expected.accuracy:.2f} % right, of {len(expected.predicted)} answers")
    for kind, precision in ((k, p) for k in EXPORTS for p in EXPORTS[k] if target in (None, k)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "export")
            pipeline.export(asset("bundle"), folder, Options(kind, precision))
            size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            if kind == "web":
                found, more = site(folder, classes)
            else:
                found, more = OneShotLabels.of(fsct.load(folder), classes), ""
        print(
            f"{kind} {precision}: {size / 1e6:.1f} MB, {found.agreement(expected):.2f} % of "
            f"labels are torch's, {found.accuracy:.2f} % right{more}",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
