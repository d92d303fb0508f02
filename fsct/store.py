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
_TABLES = (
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
)
_MARKS = {"application_id": _APPLICATION, "user_version": FORMAT}
# Below EXTRA, a power cut just after a commit can bring its journal back, and so undo it.
_SETTINGS = (
    "trusted_schema = OFF",
    "foreign_keys = ON",
    "secure_delete = ON",
    "synchronous = EXTRA",
)
_CHECKED_WHOLE = 32 * 2**20  # bytes; in a larger file, a picture is checked only when it is read
_WITHOUT_PICTURES = ("sqlite_master", "sqlite_sequence", "embeddings", "documents")
# SQLite lets any column hold text, and a picture that is text would be opened as a path.
_MALFORMED = f"""SELECT 'example ' || id || ' is malformed' FROM examples
    WHERE typeof(pose) != 'text' OR typeof(picture) NOT IN ('blob', 'null')
    OR typeof(body) NOT IN ('blob', 'null') OR length(body) != {4 * LANDMARKS * COLUMNS} LIMIT 1"""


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


def _body(blob: bytes) -> np.ndarray:
    return from_blob(blob).reshape(LANDMARKS, COLUMNS)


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
            self._prepare(path)
        except LibraryError:
            self.close()
            raise

    def _prepare(self, path: Path | None) -> None:
        for setting in _SETTINGS:
            self.run(f"PRAGMA {setting}")
        with self.transaction("DEFERRED"):
            blank = self._is_blank()  # the first read also rolls back what a killed writer left
            size = path.stat().st_size if path else 0
        # SQLite would take a file of one byte as blank, and pad a last page that was cut.
        if size % self._pragma("page_size"):
            raise LibraryError(f"{self.name} is cut short, or is not a pose library")
        if blank:
            with self.transaction():
                if self._is_blank():  # another process may have come first
                    for statement in (*_TABLES, *(f"PRAGMA {k} = {v}" for k, v in _MARKS.items())):
                        self.run(statement)
        if self._pragma("application_id") != _APPLICATION:
            raise LibraryError(f"{self.name} is a database, but not a pose library")
        if (version := self._pragma("user_version")) > FORMAT:
            raise LibraryError(f"{self.name} has library format {version}; upgrade fsct to open it")
        if fault := self._fault(size):
            raise LibraryError(f"{self.name} is damaged: {fault}")

    def _is_blank(self) -> bool:
        return not any(map(self._pragma, ("schema_version", *_MARKS)))

    def _fault(self, size: int) -> str | None:
        """Sought before anything is written, since writing spreads damage."""
        schema = self.run(
            "SELECT sql FROM sqlite_master WHERE sql NOT GLOB 'CREATE TABLE sqlite_*'"
        )
        if {sql for (sql,) in schema} != {*_TABLES}:  # a trigger or a view is someone's program
            return "its tables were altered"
        for part in (1,) if size <= _CHECKED_WHOLE else _WITHOUT_PICTURES:  # 1: the first fault
            if (verdict := self._pragma(f"quick_check({part})")) != "ok":
                return verdict.splitlines()[-1]
        return next((fault for (fault,) in self.run(_MALFORMED)), None)

    def _pragma(self, name: str) -> Any:
        return self.run(f"PRAGMA {name}")[0][0]

    def run(self, statement: str, *values: object) -> list[tuple]:
        with self.lock, self._explained():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[None]:
        """All of the changes inside, or none. "DEFERRED" only reads, all from one moment."""
        with self.lock, self._explained():
            if self._db.in_transaction:
                yield
                return
            self._db.execute(f"BEGIN {kind}")
            with self._db:
                yield

    def version(self) -> int:
        """Changes whenever another connection has written."""
        return self._pragma("data_version")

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

    def examples(self, where: str = "1", *values: object) -> list[Example]:
        query = f"SELECT id, pose, digest, body, picture FROM examples WHERE {where} ORDER BY id"
        found = []
        for key, pose, digest, body, picture in self.run(query, *values):
            cached = self.run("SELECT fingerprint, vector FROM embeddings WHERE example = ?", key)
            with self.reading(f"example {key}"):
                vectors = {name: from_blob(vector) for name, vector in cached if vector}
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
                *(example.pose, example.digest, to_blob(example.body), example.picture),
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
        vectors = {key: blob and from_blob(blob) for key, known, blob in found if known}
        return vectors, [key for key, known, _ in found if not known]

    def cache(self, example: int, fingerprint: str, vector: np.ndarray | None) -> None:
        self.run(
            "INSERT OR REPLACE INTO embeddings SELECT id, ?, ? FROM examples WHERE id = ?",
            *(fingerprint, to_blob(vector), example),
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
                for example in other.examples("id = ?", key):
                    added += self.insert(example if pictures else replace(example, picture=None))
            for kind, key, text in other.run("SELECT kind, key, json FROM documents"):
                other.document(kind, key)  # one that is damaged stays out
                self.run("INSERT OR IGNORE INTO documents VALUES (?, ?, ?)", kind, key, text)
        return added

    def close(self) -> None:
        with self.lock:
            self._db.close()

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Blames the file for a stored value that does not have the form it was given."""
        try:
            yield
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise LibraryError(f"{self.name} is damaged: {what} is malformed") from error

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            raise LibraryError(f"cannot use {self.name}: {error}") from error
