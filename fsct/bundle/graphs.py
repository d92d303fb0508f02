"""A bundle: a folder of graphs, described by `bundle.json`. See docs/bundles.md."""

import os
import threading
import weakref
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np

from fsct.bundle import devices, integrity
from fsct.bundle.checks import CHECKS, Arrays
from fsct.bundle.devices import engines, providers
from fsct.bundle.devices.providers import Runner
from fsct.bundle.manifest import MANIFEST, Manifest
from fsct.errors import BundleError
from fsct.system.resources import asset

NOTICE = "NOTICE"
POSES = "poses.json"


def read_manifest(folder: Path) -> Manifest:
    """Refuses a bundle with a link or a graph that leads to a file outside its folder."""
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
        self.manifest = read_manifest(folder)
        self.folder = folder.absolute()  # the working folder may change before a graph is loaded
        self._threads = threads
        self._sums = integrity.listed(folder)
        self.device, self._load = devices.start(self.folder, self.manifest, device, threads)
        self._unload()
        self._runner("score")  # a damaged bundle fails here, not on the first frame
        _bundles.add(self)

    def __reduce__(self) -> tuple[Callable[..., "Bundle"], tuple[object, ...]]:
        """A pickle holds where the bundle is, and the process that reads it loads it from there."""
        return _unpickle, (self.folder, self.device, self._threads, self.manifest.fingerprint)

    def run(self, graph: str, **inputs: np.ndarray) -> Arrays:
        if graph == "frame" and graph not in self.manifest.graphs:
            return self._embed_and_score(**inputs)
        return self._runner(graph)(inputs)

    def _embed_and_score(
        self, image: np.ndarray, roi: np.ndarray, prototypes: np.ndarray
    ) -> Arrays:
        """Stands in for `frame` in an image bundle, which stores its encoder once."""
        seen = self.run("embed", image=image, roi=roi)
        scored = self.run("score", embeddings=seen["embedding"][None], prototypes=prototypes)
        return seen | {name: batch[0] for name, batch in scored.items()}

    def _runner(self, graph: str) -> Runner:
        with self._loading:
            if graph not in self._runners:
                runner = self._load(graph)
                self._require_unchanged(self.manifest.graphs[graph])
                self._runners[graph] = runner
            return self._runners[graph]

    def _unload(self) -> None:
        self._runners: dict[str, Runner] = {}
        self._loading = threading.Lock()

    def _require_unchanged(self, file: str) -> None:
        """A changed graph would store wrong embeddings under this model's fingerprint."""
        _require_fingerprint(self.folder, self.manifest.fingerprint)
        if file in self._sums and integrity.sum_of(self.folder / file) != self._sums[file]:
            raise BundleError(
                f"{self.folder / file} has changed since its export; export it again, "
                f"or delete {integrity.SUMS} if the change was meant"
            )


def _require_fingerprint(folder: Path, fingerprint: str) -> None:
    if Manifest.read(folder).fingerprint != fingerprint:
        raise BundleError(f"{folder} was replaced while in use; load it again")


@lru_cache(maxsize=4)  # a pool sends the model again with every task
def _unpickle(folder: Path, device: str, threads: int | None, fingerprint: str) -> Bundle:
    _require_fingerprint(folder, fingerprint)
    return Bundle(folder, device, threads)


def _unload_after_fork() -> None:
    """A child has none of the threads that its parent's graphs run on, so it loads its own."""
    providers.abandon_sessions()
    for bundle in _bundles:
        bundle._unload()


_bundles = weakref.WeakSet[Bundle]()
if hasattr(os, "register_at_fork"):  # Windows has no fork
    os.register_at_fork(after_in_child=_unload_after_fork)
