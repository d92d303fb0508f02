"""The few calls of CUDA's runtime that running an engine takes."""

import weakref
from typing import Any

import numpy as np

from fsct.errors import DeviceError


def _runtime() -> Any:
    try:
        from cuda.bindings import runtime
    except ImportError as error:
        raise DeviceError(f"{error}; run: pip install cuda-bindings") from error
    return runtime


def call(function: str, *arguments: Any) -> Any:
    """Each returns its status, then its result if it has one."""
    try:
        status, *results = getattr(_runtime(), function)(*arguments)
    except RuntimeError as error:  # there is no driver to load
        raise DeviceError(f"CUDA cannot start ({error}); install NVIDIA's driver") from error
    if int(status):
        raise DeviceError(f"{function} failed with {status.name}; check the GPU with nvidia-smi")
    return results[0] if results else None


def gpu() -> str:
    """The name and the compute capability of the GPU in use."""
    about = call("cudaGetDeviceProperties", call("cudaGetDevice"))
    name = about.name.partition(b"\0")[0].decode()
    return f"{name} sm{about.major}{about.minor}"


class Stream:
    def __init__(self) -> None:
        self._stream = call("cudaStreamCreate")
        self.handle = int(self._stream)
        weakref.finalize(self, call, "cudaStreamDestroy", self._stream).atexit = False

    def upload(self, array: np.ndarray, address: int) -> None:
        self._copy(address, array.ctypes.data, array.nbytes, "cudaMemcpyHostToDevice")

    def download(self, address: int, array: np.ndarray) -> None:
        self._copy(array.ctypes.data, address, array.nbytes, "cudaMemcpyDeviceToHost")

    def wait(self) -> None:
        call("cudaStreamSynchronize", self._stream)

    def _copy(self, target: int, source: int, size: int, direction: str) -> None:
        kind = getattr(_runtime().cudaMemcpyKind, direction)
        call("cudaMemcpyAsync", target, source, size, kind, self._stream)


class Buffer:
    def __init__(self, size: int) -> None:
        self.size, self.address = size, int(call("cudaMalloc", size))
        weakref.finalize(self, call, "cudaFree", self.address).atexit = False
