"""One model's prototypes of a library, worked out again only for the poses that change."""

import math
import time
from collections import defaultdict
from contextlib import suppress

import numpy as np

from fsct.errors import ImageError, LibraryError
from fsct.library.example import Example
from fsct.library.prototypes import Prototypes
from fsct.library.tables import Tables
from fsct.model import Model


class PrototypeCache:
    def __init__(self, model: Model, tables: Tables) -> None:
        self._model = model
        self._tables = tables
        self._prototypes = Prototypes({}, model.manifest.width)
        self._rows: dict[str, np.ndarray] = {}
        self._ids: dict[str, list[int]] = {}  # of the examples that each pose's rows came from
        self._unusable: dict[str, list[int]] = {}
        self._stale: set[str] = set()
        self._version: object = None
        self._checked_at = -math.inf
        tables.on_edit = self._stale.add

    def prototypes(self, max_age: float = 0) -> Prototypes:
        """Looks for other processes' writes, unless it has within the last `max_age` seconds."""
        if not self._stale and time.monotonic() - self._checked_at < max_age:
            return self._prototypes
        with self._tables.lock:
            if (version := self._tables.version()) != self._version:
                self._stale.update(self._edited_elsewhere())
                self._version = version
            self._refresh()
            self._checked_at = time.monotonic()
            return self._prototypes

    def unusable(self) -> dict[str, list[int]]:
        with self._tables.lock:
            self.prototypes()
            return dict(sorted(self._unusable.items()))

    def vectors(self, pose: str, first_id: int = 0) -> dict[int, np.ndarray]:
        """The usable embeddings by example id."""
        with self._tables.lock:
            embeddings = self._embeddings(pose, first_id)
        return {key: vector for key, vector in embeddings.items() if vector is not None}

    def _edited_elsewhere(self) -> set[str]:
        ids = defaultdict(list)
        for key, pose, _ in self._tables.catalogue():
            ids[pose].append(key)
        edited = {pose for pose in {*ids, *self._ids} if ids.get(pose) != self._ids.get(pose)}
        return edited | self._unusable.keys()  # which may have gained pictures

    def _refresh(self) -> None:
        updated = {pose: self._prototype(pose) for pose in self._stale}
        changed = [pose for pose, rows in updated.items() if not _same(rows, self._rows.get(pose))]
        for pose in changed:
            self._rows.pop(pose, None)
            if (rows := updated[pose]) is not None:
                self._rows[pose] = rows
        if len(changed) == 1:  # as in teaching, where building the table anew would be quadratic
            self._prototypes = self._prototypes.with_pose(changed[0], updated[changed[0]])
        elif changed:
            by_name = dict(sorted(self._rows.items()))
            self._prototypes = Prototypes(by_name, self._model.manifest.width)
        self._stale.clear()

    def _prototype(self, pose: str) -> np.ndarray | None:
        embeddings = self._embeddings(pose)
        unusable = [key for key, vector in embeddings.items() if vector is None]
        for by_pose, ids in ((self._ids, list(embeddings)), (self._unusable, unusable)):
            by_pose.pop(pose, None)
            if ids:
                by_pose[pose] = ids
        usable = [vector for vector in embeddings.values() if vector is not None]
        return self._model.prototype(np.stack(usable)) if usable else None

    def _embeddings(self, pose: str, first_id: int = 0) -> dict[int, np.ndarray | None]:
        """By id, oldest first. Those that the library lacks for this model are made now."""
        tables, manifest = self._tables, self._model.manifest
        vectors, missing = tables.embeddings(pose, manifest.fingerprint, manifest.width, first_id)
        made = {e.id: self._embed(e) for e in map(tables.example, missing) if e}
        if made:
            # They are only a cache, so a read-only library still works.
            with suppress(LibraryError), tables.transaction():
                for key, vector in made.items():
                    tables.put_embedding(key, manifest.fingerprint, vector)
        return dict(sorted((vectors | made).items()))

    def _embed(self, example: Example) -> np.ndarray | None:
        try:
            return self._model.recall(example.body, example.picture).vector
        except ImageError:  # one damaged picture must not cost the whole library
            return self._model.recall(example.body).vector


def _same(rows: np.ndarray | None, others: np.ndarray | None) -> bool:
    if rows is None or others is None:
        return rows is others
    return np.array_equal(rows, others)
