"""A library's SQLite file: making it, checking it, transactions. See docs/libraries.md."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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


class Database:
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
