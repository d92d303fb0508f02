"""What a library keeps, as rows of its database."""

import hashlib
import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fsct.errors import LibraryError
from fsct.library.database import Database
from fsct.skeleton import COLUMNS, LANDMARKS


@dataclass(frozen=True, eq=False)
class Example:
    """One taught picture: its landmarks (`fsct.skeleton`) and a small JPEG, where it has them."""

    id: int
    pose: str
    digest: str
    body: np.ndarray | None = field(repr=False)
    picture: bytes | None = field(repr=False)
    vectors: dict[str, np.ndarray] = field(repr=False)  # embeddings, by bundle fingerprint


def _to_blob(array: np.ndarray | None) -> bytes | None:
    return None if array is None else array.astype("<f4").tobytes()


def _from_blob(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f4")


def _body(blob: bytes) -> np.ndarray:
    return _from_blob(blob).reshape(LANDMARKS, COLUMNS)


def digest_of(body: np.ndarray | None, picture: bytes | None, vector: np.ndarray) -> str:
    """Tells whether an example was taught before."""
    return hashlib.sha256(picture or _to_blob(body) or _to_blob(vector) or b"").hexdigest()


class Store(Database):
    """Examples, their cached embeddings, and documents."""

    def poses(self) -> dict[str, int]:
        return dict(self.run("SELECT pose, count(*) FROM examples GROUP BY 1 ORDER BY min(id)"))

    def has(self, pose: str) -> bool:
        return bool(self.run("SELECT 1 FROM examples WHERE pose = ? LIMIT 1", pose))

    def count_poses(self) -> int:
        """Steps from name to name, where DISTINCT would visit every example."""
        return self.run(
            "WITH RECURSIVE names(name) AS (SELECT min(pose) FROM examples UNION ALL"
            " SELECT (SELECT min(pose) FROM examples WHERE pose > name) FROM names"
            " WHERE name IS NOT NULL) SELECT count(name) FROM names"
        )[0][0]

    def bodies(self, pose: str) -> list[np.ndarray]:
        query = "SELECT body FROM examples WHERE pose = ? AND body IS NOT NULL ORDER BY id"
        return [_body(blob) for (blob,) in self.run(query, pose)]

    def examples(self, **equal: object) -> list[Example]:
        """All of them, or those with this `id`, `pose` or `digest`."""
        where = " AND ".join(f"{column} = ?" for column in equal) or "1"
        query = f"SELECT id, pose, digest, body, picture FROM examples WHERE {where} ORDER BY id"
        found = []
        for key, pose, digest, body, picture in self.run(query, *equal.values()):
            cached = self.run("SELECT fingerprint, vector FROM embeddings WHERE example = ?", key)
            with self.reading(f"example {key}"):
                vectors = {name: _from_blob(vector) for name, vector in cached if vector}
            found.append(Example(key, pose, digest, body and _body(body), picture, vectors))
        return found

    def newest(self, pose: str, limit: int = -1) -> list[int]:
        """The ids of a pose's last examples, or of all, oldest first."""
        rows = self.run(
            "SELECT id FROM examples WHERE pose = ? ORDER BY id DESC LIMIT ?", pose, limit
        )
        return [key for (key,) in reversed(rows)]

    def insert(self, example: Example) -> bool:
        """Store it under a new id, unless its pose has it already: that only gains its picture."""
        with self.transaction():
            self.run(
                "INSERT OR IGNORE INTO examples (pose, digest, body, picture) VALUES (?, ?, ?, ?)",
                *(example.pose, example.digest, _to_blob(example.body), example.picture),
            )
            added, key = self.run("SELECT changes(), last_insert_rowid()")[0]
            if added:
                for fingerprint, vector in example.vectors.items():
                    self.cache(key, fingerprint, vector)
            elif example.picture:
                self._give_picture(example)
        return bool(added)

    def _give_picture(self, example: Example) -> None:
        query = "SELECT id FROM examples WHERE pose = ? AND digest = ? AND picture IS NULL"
        for (key,) in self.run(query, example.pose, example.digest):
            self.run("UPDATE examples SET picture = ? WHERE id = ?", example.picture, key)
            # A model that could not use the example may now.
            self.run("DELETE FROM embeddings WHERE example = ? AND vector IS NULL", key)

    def delete(self, example: int) -> None:
        self.run("DELETE FROM examples WHERE id = ?", example)

    def rename(self, pose: str, name: str) -> None:
        self.run("UPDATE examples SET pose = ? WHERE pose = ?", name, pose)

    def cached(
        self, pose: str, fingerprint: str, width: int, first: int
    ) -> tuple[dict[int, np.ndarray | None], list[int]]:
        """From id `first` on: the embeddings (None where unusable), and the ids that have none."""
        found = self.run(
            "SELECT id, example IS NOT NULL, vector FROM examples LEFT JOIN embeddings"
            " ON example = id AND fingerprint = ?"
            " AND (vector IS NULL OR typeof(vector) = 'blob' AND length(vector) = ?)"
            " WHERE pose = ? AND id >= ?",
            *(fingerprint, 4 * width, pose, first),
        )
        vectors = {key: blob and _from_blob(blob) for key, known, blob in found if known}
        return vectors, [key for key, known, _ in found if not known]

    def cache(self, example: int, fingerprint: str, vector: np.ndarray | None) -> None:
        self.run(
            "INSERT OR REPLACE INTO embeddings SELECT id, ?, ? FROM examples WHERE id = ?",
            *(fingerprint, _to_blob(vector), example),
        )

    def documents(self, kind: str) -> dict[str, Any]:
        """Routines and the like, by key."""
        rows = self.run("SELECT key, json FROM documents WHERE kind = ? ORDER BY key", kind)
        with self.reading(f"a {kind}"):
            return {key: json.loads(text) for key, text in rows}

    def document(self, kind: str, key: str) -> Any:
        rows = self.run("SELECT json FROM documents WHERE kind = ? AND key = ?", kind, key)
        with self.reading(f"a {kind}"):
            return json.loads(rows[0][0]) if rows else None

    def put(self, kind: str, key: str, document: Any) -> None:
        self.run("REPLACE INTO documents VALUES (?, ?, ?)", kind, key, json.dumps(document))

    def drop(self, kind: str, key: str) -> None:
        self.run("DELETE FROM documents WHERE kind = ? AND key = ?", kind, key)

    def take(self, other: "Store", *, pictures: bool = True) -> int:
        """Add all that `other` has and this lacks. Returns the number of new examples."""
        added = 0
        with self.transaction(), other.transaction("DEFERRED"):
            for (key,) in other.run("SELECT id FROM examples ORDER BY id"):
                for example in other.examples(id=key):
                    added += self.insert(example if pictures else replace(example, picture=None))
            for kind, key, text in other.run("SELECT kind, key, json FROM documents"):
                other.document(kind, key)  # one that is damaged stays out
                self.run("INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", kind, key, text)
        return added


def open_existing(path: str | os.PathLike[str]) -> Store:
    """A library file to take from, which is neither created nor changed."""
    if not Path(path).is_file() or not Path(path).stat().st_size:
        raise LibraryError(f"{path} is not a library: the file is missing or empty")
    return Store(Path(path))
