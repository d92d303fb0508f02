"""Every SQL query on a library's tables. Names are taken exactly as they are given."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from fsct.errors import LibraryError
from fsct.library import schema
from fsct.library.database import Database
from fsct.library.example import Example
from fsct.library.names import caseless, look_up
from fsct.skeleton import COLUMNS, LANDMARKS

MAX_POSES = 10_000


class Tables(Database):
    """Examples, their embeddings, and JSON documents such as routines."""

    def __init__(self, path: Path | None) -> None:
        super().__init__(path)
        self.on_edit: Callable[[str], object] = lambda _: None  # called with each edited pose
        # SQLite ignores the case of ASCII letters only, so names are looked up in memory.
        self._names: dict[str, list[str]] = {}
        self._names_version: object = None
        try:
            schema.prepare(self)
        except LibraryError:
            self.close()
            raise

    # Poses

    def poses(self) -> dict[str, int]:
        return dict(self.run("SELECT pose, count(*) FROM examples GROUP BY 1 ORDER BY min(id)"))

    def spellings(self, name: str) -> list[str]:
        """The poses of this name in any letter case. Version 0.3.0 could store several."""
        with self.lock:
            return list(self._current_names().get(caseless(name), ()))

    def find(self, name: str) -> str | None:
        """The pose that `name` means: the one spelled just so, or else in another case."""
        return look_up(name, self.spellings(name))

    def require_room(self, poses: Iterable[str]) -> None:
        with self.lock:
            names = self._current_names()
            new = sum(name not in names for name in set(map(caseless, poses)))
            if new and len(names) + new > MAX_POSES:
                raise LibraryError(f"A library holds at most {MAX_POSES:,} poses.")

    def rename(self, pose: str, name: str) -> None:
        self.run("UPDATE examples SET pose = ? WHERE pose = ?", name, pose)
        self._edited(pose)
        self._edited(name)

    def _current_names(self) -> dict[str, list[str]]:
        if (version := self.version()) != self._names_version:
            self._names = {}
            # It steps from name to name in the index, where DISTINCT would visit every example.
            for (pose,) in self.run(
                "WITH RECURSIVE names(name) AS (SELECT min(pose) FROM examples UNION ALL"
                " SELECT (SELECT min(pose) FROM examples WHERE pose > name) FROM names"
                " WHERE name IS NOT NULL) SELECT name FROM names WHERE name IS NOT NULL"
            ):
                self._names.setdefault(caseless(pose), []).append(pose)
            self._names_version = version
        return self._names

    def _edited(self, pose: str) -> None:
        names = self._current_names()
        spellings = [name for name in names.pop(caseless(pose), ()) if name != pose]
        if self.run("SELECT 1 FROM examples WHERE pose = ? LIMIT 1", pose):
            spellings.append(pose)
        if spellings:
            names[caseless(pose)] = spellings
        self.on_edit(pose)

    # Examples

    def ids(self, pose: str, newest: int | None = None) -> list[int]:
        """Of all of a pose's examples or of its `newest` so many, oldest first."""
        query = "SELECT id FROM examples WHERE pose = ? ORDER BY id DESC LIMIT ?"
        rows = self.run(query, pose, -1 if newest is None else newest)
        return [key for (key,) in reversed(rows)]

    def digests(self, pose: str) -> dict[int, str]:
        """By example id, oldest first."""
        return dict(sorted(self.run("SELECT id, digest FROM examples WHERE pose = ?", pose)))

    def last_id(self) -> int:
        """The highest that an example has had. Later examples get higher ones."""
        return self.run("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")[0][0]

    def catalogue(self) -> list[tuple[int, str, str]]:
        """Every example's id, pose and digest, oldest first. It reads no picture."""
        return sorted(self.run("SELECT id, pose, digest FROM examples"))

    def pose_of(self, example: int) -> str | None:
        rows = self.run("SELECT pose FROM examples WHERE id = ?", example)
        return rows[0][0] if rows else None

    def example(self, key: int) -> Example | None:
        if not 0 <= key < 2**63:  # SQLite's integers
            return None
        with self.lock:
            rows = self.run("SELECT pose, digest, body, picture FROM examples WHERE id = ?", key)
            embeddings = self.run(
                "SELECT fingerprint, vector FROM embeddings"
                " WHERE example = ? AND typeof(vector) = 'blob' AND length(vector) % 4 = 0",
                key,
            )
        if not rows:
            return None
        pose, digest, body, picture = rows[0]
        vectors = {fingerprint: _from_blob(vector) for fingerprint, vector in embeddings}
        return Example(key, pose, digest, body and _body(body), picture, vectors)

    def examples(self, pose: str) -> list[Example]:
        with self.transaction(read_only=True):
            return [example for example in map(self.example, self.ids(pose)) if example]

    def bodies(self, pose: str) -> list[np.ndarray]:
        query = "SELECT body FROM examples WHERE pose = ? AND body IS NOT NULL ORDER BY id"
        return [_body(blob) for (blob,) in self.run(query, pose)]

    def find_example(self, pose: str, digest: str) -> int | None:
        rows = self.run("SELECT id FROM examples WHERE pose = ? AND digest = ?", pose, digest)
        return rows[0][0] if rows else None

    def insert(self, example: Example, *, keep_id: bool = False) -> int:
        """Returns its id, which is a new one unless `keep_id` is asked for and that id is free."""
        key = example.id if keep_id and example.id and not self.pose_of(example.id) else None
        self.run(
            "INSERT INTO examples VALUES (?, ?, ?, ?, ?)",
            *(key, example.pose, example.digest, _to_blob(example.body), example.picture),
        )
        stored: int = self.run("SELECT last_insert_rowid()")[0][0]
        for fingerprint, vector in example.vectors.items():
            self.put_embedding(stored, fingerprint, vector)
        self._edited(example.pose)
        return stored

    def delete(self, example: int) -> bool:
        """Returns whether it was there."""
        if (pose := self.pose_of(example)) is not None:
            self.run("DELETE FROM examples WHERE id = ?", example)
            self._edited(pose)
        return pose is not None

    def add_picture(self, example: int, picture: bytes | None) -> bool:
        """Returns whether the example gained one. It keeps a picture that it has."""
        query = "SELECT pose FROM examples WHERE id = ? AND picture IS NULL"
        if not picture or not (rows := self.run(query, example)):
            return False
        self.run("UPDATE examples SET picture = ? WHERE id = ?", picture, example)
        # A model that could not use the example may be able to now.
        self.run("DELETE FROM embeddings WHERE example = ? AND vector IS NULL", example)
        self.on_edit(rows[0][0])
        return True

    def delete_picture(self, example: int) -> bool:
        """Returns whether there was one."""
        self.run("UPDATE examples SET picture = NULL WHERE id = ? AND picture NOT NULL", example)
        return bool(self.run("SELECT changes()")[0][0])

    # Embeddings

    def embeddings(
        self, pose: str, fingerprint: str, width: int, first_id: int
    ) -> tuple[dict[int, np.ndarray | None], list[int]]:
        """The stored embeddings by id (None where unusable), and the ids that have none yet."""
        rows = self.run(
            "SELECT id, example IS NOT NULL, vector FROM examples LEFT JOIN embeddings"
            " ON example = id AND fingerprint = ?"
            " AND (vector IS NULL OR typeof(vector) = 'blob' AND length(vector) = ?)"
            " WHERE pose = ? AND id >= ?",
            *(fingerprint, 4 * width, pose, first_id),
        )
        vectors = {key: blob and _from_blob(blob) for key, stored, blob in rows if stored}
        return vectors, [key for key, stored, _ in rows if not stored]

    def put_embedding(self, example: int, fingerprint: str, vector: np.ndarray | None) -> None:
        self.run(
            "INSERT OR REPLACE INTO embeddings SELECT id, ?, ? FROM examples WHERE id = ?",
            *(fingerprint, _to_blob(vector), example),
        )

    def fingerprints(self) -> list[str]:
        """Of the bundles that have embedded examples, the one with the most first."""
        rows = self.run(
            "SELECT fingerprint FROM embeddings WHERE vector IS NOT NULL"
            " GROUP BY 1 ORDER BY count(*) DESC, 1"
        )
        return [fingerprint for (fingerprint,) in rows]

    # Documents. They pass as bytes, so that a damaged one can be copied and reported.

    def kinds(self) -> list[str]:
        return [kind for (kind,) in self.run("SELECT DISTINCT kind FROM documents")]

    def documents(self, kind: str) -> dict[str, bytes]:
        query = "SELECT CAST(key AS BLOB), CAST(json AS BLOB) FROM documents WHERE kind = ?"
        return {key.decode(errors="replace"): text for key, text in sorted(self.run(query, kind))}

    def document(self, kind: str, key: str) -> bytes | None:
        query = "SELECT CAST(json AS BLOB) FROM documents WHERE kind = ? AND key = ?"
        rows = self.run(query, kind, key)
        return rows[0][0] if rows else None

    def put_document(self, kind: str, key: str, text: bytes | None) -> None:
        """None deletes it."""
        if text is None:
            self.run("DELETE FROM documents WHERE kind = ? AND key = ?", kind, key)
        else:
            self.run("REPLACE INTO documents VALUES (?, ?, CAST(? AS TEXT))", kind, key, text)


def open_existing(path: Path) -> Tables:
    """A library file to read from, which is neither created nor changed."""
    if not path.is_file() or not path.stat().st_size:
        raise LibraryError(f"{path} is not a library: the file is missing or empty.")
    return Tables(path)


def _to_blob(array: np.ndarray | None) -> bytes | None:
    return None if array is None else array.astype("<f4").tobytes()


def _from_blob(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f4")


def _body(blob: bytes) -> np.ndarray:
    return _from_blob(blob).reshape(LANDMARKS, COLUMNS)
