"""Undoable changes, and the history in memory that holds them."""

import itertools
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fsct.errors import LibraryError
from fsct.library.edits import DocumentWritten, Edit, ExamplesRemoved
from fsct.library.tables import Tables

MAX_CHANGES = 100
MAX_BYTES = 128 * 2**20  # of deleted photos and the like; the newest change is kept at any size
_MAX_NOTES = 3  # in the sentence that an undo returns

# From the clock, so that an id which a page kept from an earlier run matches no change.
_ids = itertools.count(time.time_ns() // 10**6)


@dataclass(eq=False)
class Change:
    """Edits that are undone together. `text` says what they did."""

    text: str
    id: int = field(default_factory=lambda: next(_ids))
    edits: list[Edit] = field(default_factory=list, repr=False)

    @property
    def undoable(self) -> bool:
        """Whether it has changed anything."""
        return bool(self.edits)


def reverse(change: Change, tables: Tables) -> tuple[bool, str]:
    """Returns whether anything of the change was left to undo, and a sentence that says so."""
    with tables.transaction():
        reversals = [edit.reverse(tables) for edit in reversed(change.edits)]
    notes = list(dict.fromkeys(reversal.note for reversal in reversals if reversal.note))
    del notes[_MAX_NOTES:]
    if not any(reversal.done for reversal in reversals):
        return False, " ".join(["Nothing was undone.", *notes])
    lead = "Undone:" if all(reversal.done for reversal in reversals) else "Partly undone:"
    return True, " ".join([lead, change.text, *notes])


class UndoHistory:
    """Each thread records its own edits, so another's at the same time are no part of them."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._changes: list[tuple[Change, int]] = []  # each with its size in bytes
        self._thread = threading.local()

    @property
    def changes(self) -> list[Change]:
        return [change for change, _ in self._changes]

    @contextmanager
    def recording(self, text: str) -> Iterator[Change]:
        change = Change(text)
        outer = getattr(self._thread, "change", None)
        self._thread.change = change
        try:
            yield change
        finally:  # what was stored before an error can be undone too
            self._thread.change = outer
            if outer:
                outer.edits += change.edits
            elif change.edits:
                self._keep(change)

    @contextmanager
    def transaction(self) -> Iterator[list[Edit]]:
        """Yields the list in which to note the block's edits. A rollback takes them out again."""
        change = getattr(self._thread, "change", None)
        edits = change.edits if change else []
        earlier = len(edits)
        try:
            with self._tables.transaction():
                yield edits
        except BaseException:
            del edits[earlier:]
            raise

    def undo(self, key: int | None) -> str:
        with self._tables.lock:
            wanted = [change for change in self.changes if key in (None, change.id)]
            if not wanted and key is None:
                raise LibraryError("There is nothing to undo.")
            if not wanted:
                raise LibraryError("That was undone already, or is too long ago to undo.")
            done, sentence = reverse(wanted[-1], self._tables)
            # Also when nothing was left of it, or it would stand in the way of earlier changes.
            self._changes = [kept for kept in self._changes if kept[0] is not wanted[-1]]
        if not done:
            raise LibraryError(sentence)
        return sentence

    def _keep(self, change: Change) -> None:
        with self._tables.lock:
            changes = [*self._changes, (change, sum(map(_size, change.edits)))][-MAX_CHANGES:]
            while len(changes) > 1 and sum(size for _, size in changes) > MAX_BYTES:
                del changes[0]
            self._changes = changes


def _size(edit: Edit) -> int:
    """The bytes of content that an edit holds on to."""
    if isinstance(edit, DocumentWritten):
        return len(edit.before or b"") + len(edit.after or b"")
    if isinstance(edit, ExamplesRemoved):
        return sum(
            len(example.picture or b"") + sum(vector.nbytes for vector in example.vectors.values())
            for example in edit.examples
        )
    return 0
