"""Which bundle an export starts from, and whether it can be made into what was asked for."""

from pathlib import Path

import numpy as np

from fsct import BundleError, FsctError
from fsct.bundle import checks
from fsct.bundle.graphs import read_manifest
from fsct.system.resources import asset
from fsct_export.options import Options


def default_source(earlier: Path | None, options: Options) -> Path:
    """The shipped bundle, unless that would replace the user's own model in an earlier export."""
    shipped = asset("bundle")
    if earlier is None or options.replace or same_model(earlier, shipped):
        return shipped
    try:
        require_usable(earlier, earlier, options)
    except FsctError as error:
        raise FsctError(
            f"{earlier} holds a model other than the shipped one, and this export cannot keep it. "
            "Give that model's --ckpt, choose another --out, or add --replace to discard it"
        ) from error
    return earlier


def require_usable(source: Path, out: Path, options: Options) -> None:
    manifest = read_manifest(source)
    converts = options.converts(manifest.precision)
    if not all(file.endswith(".onnx") for file in manifest.graphs.values()):
        raise FsctError(f"{source} is a mobile export; start from its checkpoint or its bundle")
    if manifest.precision != "fp32" and (converts or options.data):
        raise FsctError(f"{source} is {manifest.precision} already; start from an fp32 bundle")
    if source.resolve() == out.resolve() and (converts or options.target == "mobile"):
        raise FsctError(f"this would replace {source} for good; choose another --out")
    checks.read(source)


def same_model(first: Path, second: Path) -> bool:
    """Whether two bundles come from one training run, whatever their precision, target or release.

    Their fingerprints would differ, but their checks hold the same embedding by torch.
    """
    try:
        embeddings = _recorded_embedding(first), _recorded_embedding(second)
    except BundleError:  # a bundle need not have checks
        return False
    runs = [read_manifest(bundle).provenance.get("training") for bundle in (first, second)]
    error = checks.difference("embedding", *embeddings, "fp32")
    return runs[0] == runs[1] and error <= checks.TOLERANCE["fp32"]


def _recorded_embedding(bundle: Path) -> np.ndarray:
    outputs = checks.read(bundle)[0].outputs
    # `describe` is a pose model's trained part alone; a release may change the networks before it.
    return outputs["describe" if "describe" in outputs else "embed"]["embedding"]
