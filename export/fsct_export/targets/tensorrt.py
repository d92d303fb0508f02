"""Engines beside the graphs that they were built from, which another GPU builds its own from."""

from pathlib import Path

import fsct
from fsct.bundle.devices import cuda, engines, tensorrt
from fsct.bundle.manifest import Manifest


def add_engines(folder: Path) -> list[str]:
    manifest = Manifest.read(folder)
    engines.library()
    try:
        place = folder / engines.FOLDER / engines.tag()
    except fsct.DeviceError as error:
        raise fsct.DeviceError(
            f"TensorRT builds only on the GPU that will run it, and {error}. Export with "
            "--target onnx here, then there with --bundle DIR --target tensorrt"
        ) from error
    place.mkdir(parents=True)
    for graph in manifest.graphs:
        (place / f"{graph}.engine").write_bytes(engines.build(folder, manifest, graph))
    built = f"engines are in {engines.FOLDER}/{place.name}"
    try:
        gpu = cuda.gpu()
    except fsct.DeviceError:
        return [f"{built}; with no GPU here they have not run, and are checked on first use"]
    tensorrt.checked(tensorrt.read_plans(place, manifest), folder, manifest)
    return [f"{built}, and passed the checks on {gpu}"]
