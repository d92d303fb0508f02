"""The poses that a user has taught."""

import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from fsct.errors import LibraryError, NoPersonError
from fsct.files import replacing
from fsct.library import similarity
from fsct.library.embeddings import Index
from fsct.library.names import clean_name
from fsct.library.prototypes import Prototypes
from fsct.library.recogniser import Recogniser, Shot
from fsct.library.records import Example, Store, digest_of, open_existing
from fsct.media import images
from fsct.model import Embedding, Model

MAX_POSES = 10_000
_COMPARED = 60  # at worst, `strays` compares every two

_ONE_SHOT = (str, os.PathLike, bytes, np.ndarray, Image.Image, Embedding)


class Library(Recogniser):
    """Poses in memory, or in the SQLite file at `path`, which is opened or created.

    Every change is stored at once. Threads can share a library, and processes its file.
    """

    def __init__(self, model: Model, path: str | os.PathLike[str] | None = None) -> None:
        self.model = model
        self.store = Store(None if path is None else Path(path))
        self._index = Index(model, self.store)

    def __enter__(self) -> "Library":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.store.close()

    @property
    def poses(self) -> dict[str, int]:
        """Pose -> its number of examples, in the order of teaching."""
        return self.store.poses()

    def examples(self, pose: str) -> list[Example]:
        return self.store.examples(pose=clean_name(pose))

    def bodies(self, pose: str) -> list[np.ndarray]:
        """The landmarks of the examples that have any."""
        return self.store.bodies(clean_name(pose))

    def unusable(self) -> dict[str, list[int]]:
        """Pose -> ids of the examples that this model cannot embed. They stay in the library."""
        return self._index.unusable()

    def add(self, pose: str, shots: Shot | Iterable[Shot]) -> int:
        """Teach `pose` from pictures, all or none. Returns how many of them were new."""
        pose = clean_name(pose)
        self.require_room([pose])
        examples = []
        for shot in [shots] if isinstance(shots, _ONE_SHOT) else shots:
            seen = self.model.embed(shot)
            if seen.vector is None:
                raise NoPersonError(f"nobody was found in {images.name_of(shot)}")
            digest = digest_of(seen.body, seen.picture, seen.vector)
            vectors = {seen.fingerprint: seen.vector}
            examples.append(Example(0, pose, digest, seen.body, seen.picture, vectors))
        return self.restore(examples)

    def restore(self, examples: Iterable[Example]) -> int:
        """Put back removed examples, or take another library's. Returns how many were new."""
        examples = [replace(example, pose=clean_name(example.pose)) for example in examples]
        poses = {example.pose for example in examples}
        with self.store.transaction():
            self.require_room(poses)
            self._index.invalidate(poses)
            return sum(map(self.store.insert, examples))

    def remove(self, pose: str, example: int | None = None) -> list[Example]:
        """Delete a pose, or one example of it. Returns what `restore` needs to undo that."""
        pose = clean_name(pose)
        only = {} if example is None else {"id": example}
        with self.store.transaction():
            if not (removed := self.store.examples(pose=pose, **only)):
                what = "no pose" if example is None else f"no example {example} of"
                raise LibraryError(f"there is {what} {pose!r}")
            for gone in removed:
                self.store.delete(gone.id)
            self._index.invalidate([pose])
        return removed

    def rename(self, pose: str, name: str) -> None:
        pose, name = clean_name(pose), clean_name(name)
        with self.store.transaction():
            if not self.store.has(pose):
                raise LibraryError(f"there is no pose {pose!r}")
            if name != pose and self.store.has(name):
                raise LibraryError(f"there is already a pose {name!r}")
            self.store.rename(pose, name)
            self._index.invalidate([pose, name])

    def backup(self, path: str | os.PathLike[str], *, pictures: bool = False) -> None:
        """Copy the library to a new file, with its pictures only on request."""
        if Path(path).exists():
            raise LibraryError(f"{path} exists; choose a new name for the backup")
        with replacing(Path(path)) as draft, closing(Store(draft)) as copy:
            copy.take(self.store, pictures=pictures)

    def merge(self, path: str | os.PathLike[str]) -> int:
        """Add what another library file has. Returns the number of new examples."""
        with closing(open_existing(path)) as other, self.store.transaction():
            try:
                if odd := [pose for pose in other.poses() if clean_name(pose) != pose]:
                    raise LibraryError(f"the name {odd[0]!a} is not in its usual form")
                self.require_room(other.poses())
            except LibraryError as error:
                raise LibraryError(f"{path} cannot be merged: {error}") from error
            self._index.invalidate(other.poses())
            return self.store.take(other)

    def require_room(self, poses: Iterable[str]) -> None:
        """Raise if these poses would take the library past its limit."""
        new = sum(not self.store.has(pose) for pose in {*map(clean_name, poses)})
        if new and self.store.count_poses() + new > MAX_POSES:
            raise LibraryError(f"a library holds at most {MAX_POSES:,} poses")

    def lookalike(self, pose: str) -> str | None:
        """Another pose that this one's own examples could be taken for."""
        pose = clean_name(pose)
        with self.store.lock:
            table, vectors = self.prototypes(), self._index.vectors(pose)
        return similarity.rival(self.model, table, pose, [*vectors.values()])

    def strays(self, pose: str) -> list[int]:
        """Ids of the examples that match no other of their pose, among its newest 60.

        It takes three examples to tell which is the odd one.
        """
        pose = clean_name(pose)
        first = min(self.store.newest(pose, _COMPARED), default=0)
        return similarity.strays(self.model, self._index.vectors(pose, first))

    def prototypes(self) -> Prototypes:
        return self._index.prototypes()
