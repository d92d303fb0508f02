"""Graphs on one of onnxruntime's execution providers."""

import ctypes
import os
import weakref
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from fsct.bundle.checks import Arrays
from fsct.bundle.manifest import INPUTS, Manifest
from fsct.errors import BundleError, DeviceError

Runner = Callable[[Arrays], Arrays]  # runs one loaded graph: named inputs to named outputs

_SUFFIX = "ExecutionProvider"
_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_REMOTE = "AzureExecutionProvider"  # in every wheel, but it runs no node of ours
# TF32 keeps only float16's digits, which would fail an fp32 bundle's checks.
_OPTIONS = {_CUDA: {"use_tf32": "0"}}
_GPU_ADVICE = "docs/exporting.md has the install, and `fsct doctor` shows what is wrong"
_sessions = weakref.WeakSet[Any]()


def runtime() -> ModuleType:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def available() -> list[str]:
    return [provider for provider in runtime().get_available_providers() if provider != _REMOTE]


def name_of(provider: str) -> str:
    """The short name, such as "cuda". Not "tensorrt", which is the device for fsct's engines."""
    short = provider.removesuffix(_SUFFIX).lower()
    return provider if short == "tensorrt" else short


def abandon_sessions() -> None:
    """For a forked child. Freeing a session waits for its threads, which only the parent has.

    The extra reference keeps each from being freed, even as Python exits.
    """
    for session in _sessions:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))


class Provider:
    def __init__(self, device: str, folder: Path, manifest: Manifest, threads: int | None) -> None:
        known = {key.lower(): p for p in available() for key in (p, name_of(p))}
        if device.lower() not in known:
            fix = "install onnxruntime-gpu" if "cuda" in device.lower() else "install its wheel"
            raise DeviceError(
                f"device {device!r} is not in this onnxruntime, which has "
                f"{', '.join(map(name_of, available()))}; {fix} in its place ({_GPU_ADVICE})"
            )
        self._provider, self._threads = known[device.lower()], threads
        self._paths = {graph: folder / file for graph, file in manifest.graphs.items()}
        self.name = name_of(self._provider)
        self._ready: dict[str, Any] = {}
        if self._provider != _CPU:
            self._ready["embed"] = self._start()

    def load(self, graph: str) -> Runner:
        session = self._ready.pop(graph, None) or self._session(graph)
        names = [output.name for output in session.get_outputs()]
        return lambda inputs: dict(zip(names, session.run(names, inputs), strict=True))

    def _start(self) -> Any:
        """onnxruntime hands what a provider cannot do to the CPU, even if that is everything."""
        if _CUDA in available():
            runtime().preload_dlls()  # finds CUDA and cuDNN among NVIDIA's wheels
        session = self._session("embed")
        # The onnxruntime releases for Python 3.10 lack this call.
        assignments = getattr(session, "get_provider_graph_assignment_info", None)
        if assignments and all(part.ep_name == _CPU for part in assignments()):
            raise DeviceError(f"device {self.name!r} can run no part of this model; use another")
        return session

    def _session(self, graph: str) -> Any:
        onnxruntime, provider = runtime(), self._provider
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads or 0
        # Cutouts change size all the time, and each size would get a memory plan of its own.
        options.enable_mem_pattern = False
        # An arena saves a network a tenth of its time; a batch of scores would only bloat one.
        options.enable_cpu_mem_arena = "image" in INPUTS[graph]
        options.log_severity_level = 4
        # Each graph has its own thread pool, and an idle one that spins would slow the others.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if provider != _CPU:
            options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
        chosen = [(provider, _OPTIONS.get(provider, {}))]
        try:
            session = onnxruntime.InferenceSession(
                self._paths[graph], options, chosen, enable_fallback=0
            )
        except Exception as error:  # onnxruntime's errors share no base class
            if provider == _CPU:
                raise BundleError(
                    f"{self._paths[graph]} cannot be loaded: it is damaged, or needs a newer "
                    "onnxruntime; export the bundle again, or upgrade onnxruntime"
                ) from error
            # Its reason comes after a C++ signature.
            cause = " ".join(str(error).split())
            raise self._did_not_start(cause.rpartition("] ")[2]) from error
        _sessions.add(session)
        if provider not in session.get_providers():
            raise self._did_not_start("its libraries did not load")
        return session

    def _did_not_start(self, cause: str) -> DeviceError:
        return DeviceError(
            f"device {self.name!r} did not start ({cause[:300]}); check its driver: {_GPU_ADVICE}"
        )
