"""Add TensorRT engines to a bundle. The graphs stay, so that another GPU can build its own."""

from pathlib import Path

import fsct
from fsct.bundle.devices import cuda, engines, tensorrt
from fsct.bundle.manifest import Manifest


def add_engines(folder: Path) -> list[str]:
    manifest = Manifest.read(folder)
    engines.library()  # a missing TensorRT is reported before a missing GPU
    try:
        engine_folder = folder / engines.FOLDER / engines.tag()
    except fsct.DeviceError as error:
        raise fsct.DeviceError(
            f"TensorRT builds only on the GPU that will run it, and {error}. Export with "
            "--target onnx here, then there with --bundle DIR --target tensorrt"
        ) from error
    engine_folder.mkdir(parents=True)
    for graph in manifest.graphs:
        (engine_folder / f"{graph}.engine").write_bytes(engines.build(folder, manifest, graph))
    built = f"engines are in {engines.FOLDER}/{engine_folder.name}"
    try:
        gpu = cuda.gpu()
    except fsct.DeviceError:
        return [f"{built}; with no GPU here they have not run, and are checked on first use"]
    tensorrt.checked(tensorrt.read_plans(engine_folder, manifest), folder, manifest)
    return [f"{built}, and passed the checks on {gpu}"]
