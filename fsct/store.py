"""A library's SQLite file. See docs/libraries.md for its format."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fsct.errors import LibraryError
from fsct.skeleton import COLUMNS, LANDMARKS

FORMAT = 1
_APPLICATION = int.from_bytes(b"FSCT", "big")
_SCHEMA = (
    """CREATE TABLE examples (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        pose TEXT NOT NULL,
        digest TEXT NOT NULL,
        body BLOB,
        picture BLOB,
        UNIQUE (pose, digest))""",
    """CREATE TABLE embeddings (
        example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
        fingerprint TEXT NOT NULL,
        vector BLOB,
        PRIMARY KEY (example, fingerprint))""",
    """CREATE TABLE documents (
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (kind, key))""",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


@dataclass(frozen=True, eq=False)
class Example:
    """One taught picture: its landmarks (`fsct.skeleton`) and a small JPEG, where it has them."""

    id: int
    pose: str
    digest: str
    body: np.ndarray | None = field(repr=False)
    picture: bytes | None = field(repr=False)
    vectors: dict[str, np.ndarray] = field(repr=False)  # embeddings, by bundle fingerprint


def to_blob(array: np.ndarray | None) -> bytes | None:
    return None if array is None else array.astype("<f4").tobytes()


def from_blob(blob: bytes) -> np.ndarray:
    return np.frombuffer(blob, "<f4")


def digest_of(body: np.ndarray | None, picture: bytes | None, vector: np.ndarray) -> str:
    """Tells whether an example was taught before."""
    return hashlib.sha256(picture or to_blob(body) or to_blob(vector) or b"").hexdigest()


class Store:
    """One connection, safe across threads. Every SQLite failure becomes a `LibraryError`."""

    def __init__(self, path: Path | None) -> None:
        self.name = "the library" if path is None else str(path)
        self.lock = threading.RLock()
        with self._explained():
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            place = ":memory:" if path is None else path.absolute()
            self._db = sqlite3.connect(place, 30, isolation_level=None, check_same_thread=False)
        try:
            self._prepare()
        except LibraryError:
            self.close()
            raise

    def _prepare(self) -> None:
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "trusted_schema = OFF"):
            self.run(f"PRAGMA {pragma}")
        if self._is_blank():
            with self.transaction():
                if self._is_blank():  # another process may have come first
                    for statement in _SCHEMA:
                        self.run(statement)
        if self.run("PRAGMA application_id") != [(_APPLICATION,)]:
            raise LibraryError(f"{self.name} is a database, but not a pose library")
        if (version := self.run("PRAGMA user_version")[0][0]) > FORMAT:
            raise LibraryError(f"{self.name} has library format {version}; upgrade fsct to open it")

    def _is_blank(self) -> bool:
        return not self.run("SELECT 1 FROM sqlite_master LIMIT 1")

    def run(self, statement: str, *values: object) -> list[tuple]:
        with self.lock, self._explained():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the changes inside, or none."""
        with self.lock, self._explained():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def version(self) -> int:
        """Changes whenever another connection has written."""
        return self.run("PRAGMA data_version")[0][0]

    def examples(self, where: str = "1", *values: object) -> list[Example]:
        query = f"SELECT id, pose, digest, body, picture FROM examples WHERE {where} ORDER BY id"
        found = []
        for key, pose, digest, body, picture in self.run(query, *values):
            cached = self.run("SELECT fingerprint, vector FROM embeddings WHERE example = ?", key)
            vectors = {name: from_blob(vector) for name, vector in cached if vector}
            body = body and from_blob(body).reshape(LANDMARKS, COLUMNS)
            found.append(Example(key, pose, digest, body, picture, vectors))
        return found

    def newest(self, pose: str, limit: int) -> list[int]:
        """The ids of a pose's last examples, oldest first."""
        rows = self.run(
            "SELECT id FROM examples WHERE pose = ? ORDER BY id DESC LIMIT ?", pose, limit
        )
        return [key for (key,) in reversed(rows)]

    def insert(self, example: Example) -> bool:
        """Store it under a new id, unless its pose has it already."""
        with self.transaction():
            self.run(
                "INSERT OR IGNORE INTO examples (pose, digest, body, picture) VALUES (?, ?, ?, ?)",
                *(example.pose, example.digest, to_blob(example.body), example.picture),
            )
            added, key = self.run("SELECT changes(), last_insert_rowid()")[0]
            for fingerprint, vector in example.vectors.items() if added else ():
                self.cache(key, fingerprint, vector)
        return bool(added)

    def cache(self, example: int, fingerprint: str, vector: np.ndarray | None) -> None:
        self.run(
            "INSERT OR REPLACE INTO embeddings SELECT id, ?, ? FROM examples WHERE id = ?",
            *(fingerprint, to_blob(vector), example),
        )

    def documents(self, kind: str) -> dict[str, Any]:
        """Routines and the like, by key."""
        rows = self.run("SELECT key, json FROM documents WHERE kind = ? ORDER BY key", kind)
        return {key: json.loads(text) for key, text in rows}

    def document(self, kind: str, key: str) -> Any:
        rows = self.run("SELECT json FROM documents WHERE kind = ? AND key = ?", kind, key)
        return json.loads(rows[0][0]) if rows else None

    def put(self, kind: str, key: str, document: Any) -> None:
        self.run("REPLACE INTO documents VALUES (?, ?, ?)", kind, key, json.dumps(document))

    def drop(self, kind: str, key: str) -> None:
        self.run("DELETE FROM documents WHERE kind = ? AND key = ?", kind, key)

    def take(self, other: "Store", *, pictures: bool = True) -> int:
        """Add all that `other` has and this lacks. Returns the number of new examples."""
        added = 0
        with self.transaction():
            for (key,) in other.run("SELECT id FROM examples ORDER BY id"):
                for example in other.examples("id = ?", key):
                    added += self.insert(example if pictures else replace(example, picture=None))
            for row in other.run("SELECT kind, key, json FROM documents"):
                self.run("INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", *row)
        return added

    def close(self) -> None:
        with self.lock:
            self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise LibraryError(f"{self.name} cannot be used as a library: {error}") from error
