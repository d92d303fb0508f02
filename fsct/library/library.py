"""A library with a model: teaching poses, and recognising them."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from PIL import Image

from fsct.bundle.manifest import Manifest
from fsct.errors import LibraryError, NoPersonError
from fsct.library import exported, similarity
from fsct.library.documents import BUNDLE
from fsct.library.example import Example, digest_of
from fsct.library.prototype_cache import PrototypeCache
from fsct.library.prototypes import Prototypes
from fsct.library.recogniser import Recogniser, Shot
from fsct.library.stored import StoredLibrary
from fsct.media import images
from fsct.model import Embedding, Model
from fsct.system.resources import asset

_MAX_COMPARED = 60  # examples; at worst, `strays` compares every two
_ONE_SHOT = (str, os.PathLike, bytes, np.ndarray, Image.Image, Embedding)


class Library(StoredLibrary, Recogniser):
    """Poses in memory, or in the SQLite file at `path`, which is opened or created.

    Every edit is stored at once. Threads can share a library, and processes its file.
    """

    def __init__(self, model: Model, path: str | os.PathLike[str] | None = None) -> None:
        Recogniser.__init__(self, model)
        StoredLibrary.__init__(self, path)
        self._cache = PrototypeCache(model, self._tables)

    def prototypes(self, max_age: float = 0) -> Prototypes:
        return self._cache.prototypes(max_age)

    def add(self, pose: str, shots: Shot | Iterable[Shot]) -> int:
        """Teach `pose` from pictures, all or none. Returns how many of them were new."""
        self.require_room([pose])
        shots = [shots] if isinstance(shots, _ONE_SHOT) else shots
        examples = [self.example_from(pose, shot) for shot in shots]
        with self.transaction():
            pose = self.spelling(pose)
            if added := self.restore(replace(example, pose=pose) for example in examples):
                self._note_bundle()
        return added

    def example_from(self, pose: str, shot: Shot) -> Example:
        """An example that is not stored yet."""
        seen = self.model.embed(shot)
        if seen.vector is None:
            raise NoPersonError(f"Nobody was found in {images.name_of(shot)}.")
        digest = digest_of(seen.body, seen.picture, seen.vector)
        return Example(0, pose, digest, seen.body, seen.picture, {seen.fingerprint: seen.vector})

    def unusable(self) -> dict[str, list[int]]:
        """Pose -> ids of the examples that this model cannot embed. They stay in the library."""
        return self._cache.unusable()

    def require_poses(self) -> None:
        """Raise, with the cause, unless this model can recognise at least one pose."""
        if self.prototypes().names:
            return
        if not self.unusable():
            raise LibraryError(
                f"{self.name} has no poses. Teach some with `fsct teach` or `fsct app`."
            )
        raise LibraryError(
            f"The poses in {self.name} need {self.needed_bundle()}. This bundle cannot use them."
        )

    def needed_bundle(self) -> str:
        """In words, the other bundle that most of the examples were embedded with."""
        own = self.model.manifest.fingerprint
        fingerprint = next((f for f in self._tables.fingerprints() if f != own), None)
        if fingerprint is None:
            return "the bundle that they were taught with"
        if exported.fits(fingerprint, Manifest.read(asset("bundle"))):
            return "the default bundle (leave out --bundle)"
        folder = self.document(BUNDLE, fingerprint, lambda document: document["folder"])
        named = f"“{folder}”, " if folder else ""
        return f"the bundle {named}whose bundle.json has the fingerprint {fingerprint}"

    def lookalike(self, pose: str) -> str | None:
        """Another pose that this one's own examples could be taken for."""
        with self._tables.lock:
            pose = self.spelling(pose)
            table, vectors = self.prototypes(), self._cache.vectors(pose)
        return similarity.lookalike(self.model, table, pose, list(vectors.values()))

    def strays(self, pose: str) -> list[int]:
        """Ids of the examples that match no other of their pose, among its newest 60.

        It takes three examples to tell which is the odd one.
        """
        pose = self.spelling(pose)
        first_id = min(self.example_ids(pose, _MAX_COMPARED), default=0)
        return similarity.strays(self.model, self._cache.vectors(pose, first_id))

    def _note_bundle(self) -> None:
        """For `needed_bundle`. The folder's name only, since a library may be shared."""
        fingerprint = self.model.manifest.fingerprint
        if self._tables.document(BUNDLE, fingerprint) is None:
            about = {"folder": self.model.bundle.folder.resolve().name}
            self._tables.put_document(BUNDLE, fingerprint, json.dumps(about).encode())
