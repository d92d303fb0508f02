"""A library as one model sees it: its embeddings and prototypes, kept up to date."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from fsct.errors import ImageError, LibraryError
from fsct.library.prototypes import Prototypes
from fsct.library.records import Example, Store
from fsct.model import Model


class Index:
    """It notices other processes' changes. Those through its own `store` need `invalidate`."""

    def __init__(self, model: Model, store: Store) -> None:
        self._model, self._store = model, store
        self._rows: dict[str, np.ndarray] = {}
        self._unusable: dict[str, list[int]] = {}
        self._stale: set[str] = set()
        self._version: int | None = None
        self._table = Prototypes({}, model.manifest.width)

    def invalidate(self, poses: Iterable[str]) -> None:
        with self._store.lock:
            self._stale.update(poses)

    def prototypes(self) -> Prototypes:
        """The current table. Only the poses that changed are worked out again."""
        with self._store.lock:
            if (version := self._store.version()) != self._version:
                self.invalidate([*self._unusable, *self._store.poses()])
                self._version = version
            if self._stale:
                for pose in self._stale:
                    self._refresh(pose)
                self._stale.clear()
                rows = dict(sorted(self._rows.items()))
                self._table = Prototypes(rows, self._model.manifest.width)
            return self._table

    def unusable(self) -> dict[str, list[int]]:
        with self._store.lock:
            self.prototypes()
            return {pose: ids for pose, ids in self._unusable.items() if ids}

    def vectors(self, pose: str, first: int = 0) -> dict[int, np.ndarray]:
        """The usable embeddings by example id, from `first` on."""
        with self._store.lock:
            found = self._embedded(pose, first)
        return {key: vector for key, vector in found.items() if vector is not None}

    def _refresh(self, pose: str) -> None:
        found = self._embedded(pose)
        self._unusable[pose] = [key for key, vector in found.items() if vector is None]
        self._rows.pop(pose, None)
        if usable := [vector for vector in found.values() if vector is not None]:
            self._rows[pose] = self._model.prototype(np.stack(usable))

    def _embedded(self, pose: str, first: int = 0) -> dict[int, np.ndarray | None]:
        """Those that the store lacks for this model are made now."""
        store, manifest = self._store, self._model.manifest
        vectors, missing = store.cached(pose, manifest.fingerprint, manifest.width, first)
        for key in missing:
            for example in store.examples(id=key):
                vectors[key] = self._recall(example)
        if missing:
            # It is only a cache, so a read-only library still works.
            with suppress(LibraryError), store.transaction():
                for key in vectors.keys() & missing:
                    store.cache(key, manifest.fingerprint, vectors[key])
        return dict(sorted(vectors.items()))

    def _recall(self, example: Example) -> np.ndarray | None:
        try:
            return self._model.recall(example.body, example.picture).vector
        except ImageError:  # one damaged picture must not cost the whole library
            return self._model.recall(example.body).vector
