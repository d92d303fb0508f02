"""A bundle: a folder of ONNX graphs, described by `bundle.json`. See docs/bundles.md."""

import json
import os
import threading
from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from fsct.errors import BundleError, FsctError

FORMAT = 1
MANIFEST = "bundle.json"
_REQUIRED = {"frame", "embed", "prototype", "score"}
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def asset(name: str) -> Path:
    """A file or folder that ships with the package."""
    return Path(str(files("fsct_assets") / name))


@dataclass(frozen=True)
class Search:
    """How a host finds a person. docs/results.md says how the defaults were measured."""

    size: int = 224  # the side of the detector's input
    degrees: tuple[float, ...] = (0, 180, 90, 270)
    confidence: float = 0.3  # the least that a start needs to be followed up
    presence: float = 0.5  # the least that counts as a person
    sure: float = 0.7  # at this presence or more, and this doubt or less, the search stops
    doubt: float = 0.025
    doubt_weight: float = 3.0  # otherwise the best is that with most presence - weight x doubt


@dataclass(frozen=True)
class Manifest:
    fingerprint: str
    graphs: dict[str, str]
    image_size: int  # the side at which `frame` and `embed` sample their region
    width: int  # of an embedding and of a prototype row
    match_threshold: float
    search: Search | None  # None where the bundle classifies whole pictures
    licence: str
    provenance: dict[str, Any]

    def write(self, folder: Path) -> None:
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2)
        (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise BundleError(f"{folder} is not a bundle: {cause}")
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields.pop("format")) != FORMAT:
                raise BundleError(f"{folder} has bundle format {version}; upgrade fsct to run it")
            manifest = cls(**fields | {"search": fields["search"] and Search(**fields["search"])})
            names = _REQUIRED | ({"detect", "describe"} if manifest.search else set())
            graphs = [folder / manifest.graphs[name] for name in names]
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise BundleError(f"{path} does not describe a bundle ({error!r})") from error
        for graph in graphs:
            if graph.parent != folder or not graph.is_file():
                raise BundleError(f"{folder} is not a whole bundle: {graph.name} is missing")
        return manifest


class Bundle:
    """Runs a bundle's graphs. Each is loaded when first needed; all are safe across threads."""

    def __init__(self, folder: Path, device: str = "cpu", threads: int | None = None) -> None:
        self.folder = folder
        self.manifest = Manifest.read(folder)
        self._device, self._threads = device, threads
        self._sessions: dict[str, tuple[Any, list[str]]] = {}
        self._loading = threading.Lock()
        self._session("score")  # a wrong device fails here, not on the first frame

    def run(self, graph: str, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        session, names = self._session(graph)
        return dict(zip(names, session.run(names, inputs), strict=True))

    def _session(self, graph: str) -> tuple[Any, list[str]]:
        with self._loading:
            if graph not in self._sessions:
                session = self._open(self.folder / self.manifest.graphs[graph])
                self._sessions[graph] = session, [output.name for output in session.get_outputs()]
            return self._sessions[graph]

    def _open(self, path: Path) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read when the library loads
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        provider = _PROVIDERS.get(self._device, self._device)
        if provider not in (available := onnxruntime.get_available_providers()):
            raise FsctError(
                f"device {self._device!r} is not available; there is {', '.join(available)}"
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads or 0
        options.log_severity_level = 4
        # Each graph has a pool of its own; one that spins on takes the cores from the next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            session = onnxruntime.InferenceSession(path, options, [provider], enable_fallback=0)
        except Exception as error:  # onnxruntime's errors share no base class
            raise BundleError(f"{path} cannot be loaded: {' '.join(str(error).split())}") from error
        if provider not in session.get_providers():
            raise FsctError(f"device {self._device!r} did not start; check its drivers")
        return session
