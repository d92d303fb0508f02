"""A connection to SQLite: transactions, and errors in plain words. It knows no table."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fsct.errors import LibraryError

_WAIT = 30  # seconds, for another process to finish writing
_SETTINGS = (
    "trusted_schema = OFF",
    "ignore_check_constraints = ON",  # fsct makes none, and runs no expression from a file
    "foreign_keys = ON",
    "secure_delete = ON",
    # Below EXTRA, a power cut just after a commit can bring its journal back, and so undo it.
    "synchronous = EXTRA",
)
_DAMAGED = "{} is damaged: a part of it cannot be read."
# By the start of SQLite's message, since Python 3.10 gives no error code.
_CAUSES = {
    "file is not a database": "{} is not a pose library.",
    "database disk image is malformed": _DAMAGED,
    "malformed database schema": _DAMAGED,
    "Could not decode": _DAMAGED,
    "attempt to write a readonly database": "Cannot change {}: it or its folder is read-only.",
    "database or disk is full": "Cannot change {}: the disk is full.",
    "database is locked": "{} is busy in another program. Try again when that has finished.",
    "unable to open database file": "Cannot open {}: it is a folder, or you have no permission.",
    "disk I/O error": "Cannot use {}: the disk is full, or failed to read or write.",
    "Cannot operate on a closed database": "Cannot use {}: it has been closed.",
}


class Database:
    """One connection, which threads can share. Without a `path` it is in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.name = "this library" if path is None else str(path)
        self.lock = threading.RLock()
        self._rollbacks = 0
        with self._plain_errors():
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            place = ":memory:" if path is None else path.absolute()
            self.connection = sqlite3.connect(
                place, timeout=_WAIT, isolation_level=None, check_same_thread=False
            )
        try:
            for setting in _SETTINGS:
                self.run(f"PRAGMA {setting}")
        except LibraryError:
            self.close()
            raise

    def close(self) -> None:
        with self.lock:
            self.connection.close()

    def run(self, statement: str, *values: object) -> list[tuple]:
        with self.lock, self._plain_errors():
            return self.connection.execute(statement, values).fetchall()

    def pragma(self, name: str) -> Any:
        return self.run(f"PRAGMA {name}")[0][0]

    @contextmanager
    def transaction(self, *, read_only: bool = False) -> Iterator[None]:
        """All of the block's writes happen, or none, and all of its reads see one moment.

        A block inside another is part of the outer one.
        """
        with self.lock, self._plain_errors():
            if self.connection.in_transaction:
                yield
                return
            self.connection.execute("BEGIN DEFERRED" if read_only else "BEGIN IMMEDIATE")
            try:
                with self.connection:
                    yield
            except BaseException:
                self._rollbacks += 1
                raise

    def version(self) -> tuple[int, int]:
        """Changes when cached rows may be stale: after another connection's write or a rollback."""
        return self.pragma("data_version"), self._rollbacks

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            for start, message in _CAUSES.items():
                if str(error).startswith(start):
                    raise LibraryError(message.format(self.name)) from error
            raise LibraryError(f"Cannot use {self.name}: {error}") from error
        except UnicodeDecodeError as error:
            raise LibraryError(_DAMAGED.format(self.name)) from error
        except OSError as error:
            raise LibraryError(f"Cannot use {self.name}: {error.strerror}.") from error
