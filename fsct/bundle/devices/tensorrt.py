"""Run a bundle on TensorRT. Engines are cached, once they have passed the bundle's checks."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from fsct.bundle import checks
from fsct.bundle.checks import Arrays
from fsct.bundle.devices import cuda, engines
from fsct.bundle.manifest import Manifest, fingerprint_of
from fsct.errors import DeviceError, FsctError
from fsct.system.paths import replacing


class _Shared:
    """One runtime and one stream for all of a bundle's engines, used by one thread at a time."""

    def __init__(self) -> None:
        self.stream, self.lock = cuda.Stream(), threading.Lock()
        self.runtime = engines.library().Runtime(engines.logger())


class Engine:
    def __init__(self, plan: bytes, shared: _Shared) -> None:
        self._shared, self._trt = shared, engines.library()
        self._engine: Any = shared.runtime.deserialize_cuda_engine(plan)
        self._context: Any = self._engine and self._engine.create_execution_context()
        if not self._context:
            raise DeviceError("TensorRT cannot load an engine; its reason is printed above")
        names = map(self._engine.get_tensor_name, range(self._engine.num_io_tensors))
        output = self._trt.TensorIOMode.OUTPUT
        self._outputs = [name for name in names if self._engine.get_tensor_mode(name) == output]
        self._buffers: dict[str, cuda.Buffer] = {}

    def __call__(self, inputs: Arrays) -> Arrays:
        stream, context = self._shared.stream, self._context
        # Held until the stream is done with them.
        inputs = {name: np.asarray(x, self._type(name), order="C") for name, x in inputs.items()}
        with self._shared.lock:
            for name, array in inputs.items():
                if not context.set_input_shape(name, array.shape):
                    most = tuple(self._engine.get_tensor_profile_shape(name, 0)[-1])
                    raise FsctError(f"on TensorRT, {name} can be {most}, not {array.shape}")
                stream.upload(array, self._bind(name, array))
            outputs = {
                name: np.empty(tuple(context.get_tensor_shape(name)), self._type(name))
                for name in self._outputs
            }
            addresses = [self._bind(name, array) for name, array in outputs.items()]
            if not context.execute_async_v3(stream.handle):
                raise DeviceError("TensorRT could not run an engine; its reason is printed above")
            for address, array in zip(addresses, outputs.values(), strict=True):
                stream.download(address, array)
            stream.wait()
        return outputs

    def _type(self, name: str) -> Any:
        return self._trt.nptype(self._engine.get_tensor_dtype(name))

    def _bind(self, name: str, array: np.ndarray) -> int:
        """A buffer is reused, and replaced only by one twice as large as it then needs to be."""
        if name not in self._buffers or self._buffers[name].size < array.nbytes:
            self._buffers[name] = cuda.Buffer(2 * array.nbytes)
            self._context.set_tensor_address(name, self._buffers[name].address)
        return self._buffers[name].address


def start(folder: Path, manifest: Manifest) -> dict[str, Engine]:
    """The cached engines, or else the export's, or else new ones."""
    cache = platformdirs.user_cache_path("fsct", appauthor=False) / engines.FOLDER
    # Hash the graphs themselves, since one may have been edited after the manifest was written.
    cache /= Path(engines.tag(for_this_gpu=True), fingerprint_of(folder, manifest.graphs.values()))
    with suppress(OSError, DeviceError):
        return _load(read_plans(cache, manifest))
    checks.read(folder)  # an old bundle fails here, not after minutes of building
    try:
        plans = read_plans(folder / engines.FOLDER / engines.tag(), manifest)
        loaded = checked(plans, folder, manifest)
    except (OSError, DeviceError):
        plans = {g: engines.build(folder, manifest, g, for_this_gpu=True) for g in manifest.graphs}
        loaded = checked(plans, folder, manifest)
    with suppress(FsctError):  # a read-only system builds them on every start
        for graph, plan in plans.items():
            with replacing(cache / f"{graph}.engine") as draft:
                draft.write_bytes(plan)
    return loaded


def read_plans(place: Path, manifest: Manifest) -> dict[str, bytes]:
    return {graph: (place / f"{graph}.engine").read_bytes() for graph in manifest.graphs}


def checked(plans: dict[str, bytes], folder: Path, manifest: Manifest) -> dict[str, Engine]:
    loaded = _load(plans)
    checks.replay(checks.read(folder), lambda graph, **x: loaded[graph](x), manifest.precision)
    return loaded


def _load(plans: dict[str, bytes]) -> dict[str, Engine]:
    shared = _Shared()
    return {graph: Engine(plan, shared) for graph, plan in plans.items()}
