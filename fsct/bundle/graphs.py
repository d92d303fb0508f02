"""A bundle: a folder of graphs, described by `bundle.json`. See docs/bundles.md."""

import threading
from pathlib import Path

import numpy as np

from fsct.bundle import devices, integrity
from fsct.bundle.checks import CHECKS, Arrays
from fsct.bundle.devices import engines
from fsct.bundle.devices.providers import Graph
from fsct.bundle.manifest import MANIFEST, Manifest
from fsct.errors import BundleError
from fsct.system.resources import asset

NOTICE, POSES = "NOTICE", "poses.json"


def read_manifest(folder: Path) -> Manifest:
    """Refuses a bundle that would have any file outside it read."""
    if folder == asset("bundle"):  # an installer may make its files links into a cache
        return Manifest.read(folder)
    named = (MANIFEST, integrity.SUMS, CHECKS, NOTICE, POSES, engines.FOLDER)
    integrity.require_inside(folder, (folder / name for name in named))
    manifest = Manifest.read(folder)
    graphs = [folder / file for file in manifest.graphs.values()]
    integrity.require_inside(folder, [*graphs, *(folder / engines.FOLDER).rglob("*")])
    for graph in graphs:
        integrity.require_self_contained(graph)
    return manifest


class Bundle:
    """Runs a bundle's graphs. Each is loaded when first needed; all are safe across threads."""

    def __init__(self, folder: Path, device: str = "cpu", threads: int | None = None) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self._sums = integrity.listed(folder)
        self.device, self._load = devices.start(folder, self.manifest, device, threads)
        self._graphs: dict[str, Graph] = {}
        self._loading = threading.Lock()
        self._graph("score")  # a damaged bundle fails here, not on the first frame

    def run(self, graph: str, **inputs: np.ndarray) -> Arrays:
        return self._graph(graph)(inputs)

    def _graph(self, name: str) -> Graph:
        with self._loading:
            if name not in self._graphs:
                graph = self._load(name)
                self._require_unchanged(self.manifest.graphs[name])
                self._graphs[name] = graph
            return self._graphs[name]

    def _require_unchanged(self, file: str) -> None:
        """Or else a library would keep wrong embeddings under this model's fingerprint."""
        if Manifest.read(self.folder).fingerprint != self.manifest.fingerprint:
            raise BundleError(f"{self.folder} was replaced while in use; load it again")
        if file in self._sums and integrity.sum_of(self.folder / file) != self._sums[file]:
            raise BundleError(
                f"{self.folder / file} has changed since its export; export it again, "
                f"or delete {integrity.SUMS} if the change was meant"
            )
