"""The poses that a user has taught."""

import os
import unicodedata
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from fsct import images, likeness
from fsct.errors import ImageError, LibraryError, NoPersonError
from fsct.files import replacing
from fsct.model import Embedding, Model
from fsct.prototypes import Prototypes
from fsct.recogniser import Recogniser, Shot
from fsct.store import Example, Store, digest_of

MAX_NAME, MAX_POSES = 100, 10_000
_COMPARED = 60  # at worst, `strays` compares every two

_ONE_SHOT = (str, os.PathLike, bytes, np.ndarray, Image.Image, Embedding)


def clean_name(name: str) -> str:
    """One spelling for names that look the same: macOS and Windows compose accents differently."""
    if len(name) <= 10 * MAX_NAME:  # normalising a long run of accents takes quadratic time
        name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME:
        raise LibraryError(f"a name needs 1 to {MAX_NAME} characters, not {len(name)}")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise LibraryError(f"the name {name!a} has characters that cannot be shown")
    return name


def open_existing(path: str | os.PathLike[str]) -> Store:
    """A library file to take from, which is neither created nor changed."""
    if not Path(path).is_file() or not Path(path).stat().st_size:
        raise LibraryError(f"{path} is not a library: the file is missing or empty")
    return Store(Path(path))


class Library(Recogniser):
    """Poses in memory, or in the SQLite file at `path`, which is opened or created.

    Every change is stored at once. Threads can share a library, and processes its file.
    """

    def __init__(self, model: Model, path: str | os.PathLike[str] | None = None) -> None:
        self.model = model
        self.store = Store(None if path is None else Path(path))
        self._rows: dict[str, np.ndarray] = {}
        self._unusable: dict[str, list[int]] = {}
        self._stale: set[str] = set()
        self._version: int | None = None
        self._table = Prototypes({}, model.manifest.width)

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
        return self.store.examples("pose = ?", clean_name(pose))

    def bodies(self, pose: str) -> list[np.ndarray]:
        """The landmarks of the examples that have any."""
        return self.store.bodies(clean_name(pose))

    def unusable(self) -> dict[str, list[int]]:
        """Pose -> ids of the examples that this model cannot embed. They stay in the library."""
        self.prototypes()
        return {pose: ids for pose, ids in self._unusable.items() if ids}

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
        added = 0
        with self.store.transaction():
            self.require_room(example.pose for example in examples)
            for example in examples:
                added += self.store.insert(example)
                self._stale.add(example.pose)
        return added

    def remove(self, pose: str, example: int | None = None) -> list[Example]:
        """Delete a pose, or one example of it. Returns what `restore` needs to undo that."""
        pose = clean_name(pose)
        where = "pose = ? AND id = coalesce(?, id)"
        with self.store.transaction():
            if not (removed := self.store.examples(where, pose, example)):
                what = "no pose" if example is None else f"no example {example} of"
                raise LibraryError(f"there is {what} {pose!r}")
            self.store.run(f"DELETE FROM examples WHERE {where}", pose, example)
            self._stale.add(pose)
        return removed

    def rename(self, pose: str, name: str) -> None:
        pose, name = clean_name(pose), clean_name(name)
        with self.store.transaction():
            if not self.store.has(pose):
                raise LibraryError(f"there is no pose {pose!r}")
            if name != pose and self.store.has(name):
                raise LibraryError(f"there is already a pose {name!r}")
            self.store.run("UPDATE examples SET pose = ? WHERE pose = ?", name, pose)
            self._stale |= {pose, name}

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
            self._version = None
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
            table, vectors = self.prototypes(), self._vectors(pose)
        return likeness.rival(self.model, table, pose, [*_usable(vectors).values()])

    def strays(self, pose: str) -> list[int]:
        """Ids of the examples that match no other of their pose, among its newest 60.

        It takes three examples to tell which is the odd one.
        """
        pose = clean_name(pose)
        with self.store.lock:
            vectors = self._vectors(pose, min(self.store.newest(pose, _COMPARED), default=0))
        return likeness.strays(self.model, _usable(vectors))

    def prototypes(self) -> Prototypes:
        """The current table. Only the poses that changed are worked out again."""
        with self.store.lock:
            if (version := self.store.version()) != self._version:
                self._stale |= {*self._rows, *self._unusable, *self.poses}
                self._version = version
            if self._stale:
                for pose in self._stale:
                    self._rows.pop(pose, None)
                    vectors = self._vectors(pose)
                    self._unusable[pose] = [key for key in vectors if vectors[key] is None]
                    if usable := _usable(vectors):
                        self._rows[pose] = self.model.prototype(np.stack([*usable.values()]))
                self._stale.clear()
                self._table = Prototypes(
                    dict(sorted(self._rows.items())), self.model.manifest.width
                )
            return self._table

    def _recall(self, example: Example) -> np.ndarray | None:
        try:
            return self.model.recall(example.body, example.picture).vector
        except ImageError:  # one damaged picture must not cost the whole library
            return self.model.recall(example.body).vector

    def _vectors(self, pose: str, first: int = 0) -> dict[int, np.ndarray | None]:
        """The embeddings by id, from `first` on. Those that this model lacks are made now."""
        fingerprint = self.model.manifest.fingerprint
        vectors, missing = self.store.cached(pose, fingerprint, self.model.manifest.width, first)
        for key in missing:
            for example in self.store.examples("id = ?", key):
                vectors[key] = self._recall(example)
        if missing:
            # It is only a cache, so a read-only library still works.
            with suppress(LibraryError), self.store.transaction():
                for key in vectors.keys() & missing:
                    self.store.cache(key, fingerprint, vectors[key])
        return dict(sorted(vectors.items()))


def _usable(vectors: dict[int, np.ndarray | None]) -> dict[int, np.ndarray]:
    return {key: vector for key, vector in vectors.items() if vector is not None}
