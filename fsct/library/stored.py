"""All that can be done with a library without a model: list, rename, delete, undo, back up."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

import numpy as np

from fsct.errors import LibraryError
from fsct.library import merging
from fsct.library.documents import BUNDLE, Documents, is_json_object, parse_all
from fsct.library.edits import (
    ExampleAdded,
    ExamplesRemoved,
    PoseBefore,
    PoseRenamed,
    add_example,
    write_document,
)
from fsct.library.example import Example
from fsct.library.names import caseless, clean_name
from fsct.library.tables import Tables, open_existing
from fsct.library.undo import Change, UndoHistory
from fsct.system.paths import expanded, replacing
from fsct.wording import listed

T = TypeVar("T")
Self = TypeVar("Self", bound="StoredLibrary")


class StoredLibrary:
    """Poses, routines and history: in memory, or in the file at `path`, opened or created.

    Every edit is stored at once. Threads can share a library, and processes its file.
    A pose is found by its name in any letter case.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else expanded(path)
        self._tables = Tables(self.path)
        self._history = UndoHistory(self._tables)
        self._removed_namesakes: set[str] = set()
        self.name = self._tables.name  # for messages

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise LibraryError(
            "A library cannot be pickled or copied. Pass its model and its path instead,"
            " and open it in each process."
        )

    def close(self) -> None:
        self._tables.close()

    # Reading

    @property
    def poses(self) -> dict[str, int]:
        """Pose -> its number of examples, in the order of teaching."""
        return self._tables.poses()

    @property
    def revision(self) -> int:
        """A cheap number that changes with every write to the library, by any process."""
        return self._tables.pragma("data_version") + self._tables.connection.total_changes

    def spelling(self, pose: str) -> str:
        """The name as the library spells it, or as it would store a new pose's."""
        pose = clean_name(pose)
        return self._tables.find(pose) or pose

    def examples(self, pose: str) -> list[Example]:
        return self._tables.examples(self.spelling(pose))

    def example_ids(self, pose: str, newest: int | None = None) -> list[int]:
        """Of all of a pose's examples or of its `newest` so many, oldest first."""
        return self._tables.ids(self.spelling(pose), newest)

    def example(self, id: int) -> Example | None:
        return self._tables.example(id)

    def bodies(self, pose: str) -> list[np.ndarray]:
        """The landmarks of the examples that have any."""
        return self._tables.bodies(self.spelling(pose))

    # Editing

    def require_room(self, poses: Iterable[str]) -> None:
        """Raise if these poses would take the library past its limit."""
        self._tables.require_room(map(clean_name, poses))

    def restore(self, examples: Iterable[Example]) -> int:
        """Put back removed examples, or take another library's. Returns how many were new."""
        examples = list(examples)
        with self._history.transaction() as edits:
            names = self._destinations({example.pose for example in examples})
            self.require_room(names)
            earlier = len(edits)
            for example in examples:
                edits += add_example(self._tables, replace(example, pose=names[example.pose]))
            return sum(isinstance(edit, ExampleAdded) for edit in edits[earlier:])

    def remove(self, pose: str, example: int | None = None) -> list[Example]:
        """Delete a pose, or one example of it. Returns what `restore` needs to undo that."""
        with self._history.transaction() as edits:
            before = PoseBefore.of(self._tables, self._existing(pose))
            if not (ids := [key for key in before.digests if example in (None, key)]):
                raise LibraryError(f"“{before.name}” has no example {example}.")
            removed = list(filter(None, map(self._tables.example, ids)))
            for key in ids:
                self._tables.delete(key)
            if before.namesakes:
                self._removed_namesakes.add(before.name)
            edits.append(ExamplesRemoved(before, list(removed), self._tables.last_id()))
        return removed

    def rename(self, pose: str, name: str) -> None:
        """Refuses another pose's name. A change of letter case is a rename like any other."""
        name = clean_name(name)
        with self._history.transaction() as edits:
            if (pose := self._existing(pose)) == name:
                return
            if others := [other for other in self._tables.spellings(name) if other != pose]:
                raise LibraryError(f"There is already a pose “{others[0]}”. Choose another name.")
            edits.append(PoseRenamed(PoseBefore.of(self._tables, pose), name))
            self._tables.rename(pose, name)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The block's edits are stored all or none, and others wait meanwhile."""
        with self._history.transaction():
            yield

    def _destinations(self, poses: set[str]) -> dict[str, str]:
        """Where restored examples go. Poses that were stored apart, in two cases, stay apart."""
        names = {pose: clean_name(pose) for pose in poses}
        spellings = Counter(map(caseless, set(names.values())))
        for pose, name in names.items():
            if spellings[caseless(name)] == 1 and name not in self._removed_namesakes:
                names[pose] = self.spelling(name)
        return names

    def _existing(self, pose: str) -> str:
        pose = clean_name(pose)
        if (found := self._tables.find(pose)) is None:
            raise LibraryError(f"There is no pose “{pose}”.")
        if found != pose and len(spellings := self._tables.spellings(pose)) > 1:
            names = listed([f"“{name}”" for name in spellings])
            raise LibraryError(f"There are the poses {names}. Spell the one that you mean.")
        return found

    # Undo

    def change(self, text: str = "") -> AbstractContextManager[Change]:
        """Make this thread's edits in a `with` block one step for `undo`.

        The block holds no lock, and can set the step's `text`. Edits outside one record nothing.
        """
        return self._history.recording(text)

    @property
    def changes(self) -> list[Change]:
        """The steps that can be undone, oldest first. They are kept in memory only."""
        return self._history.changes

    def undo(self, id: int | None = None) -> str:
        """Undo that change, or the newest. Returns a sentence that says what happened."""
        return self._history.undo(id)

    # Backups

    def backup(self, path: str | os.PathLike[str], *, pictures: bool = False) -> int:
        """Copy the library to a new file, with its pictures only on request.

        Damaged routines and practices are copied as they are. Returns their number.
        """
        path, tables, damaged = expanded(path), self._tables, 0
        if path.exists():
            raise LibraryError(f"{path} exists already. Choose a new name for the backup.")
        with (
            replacing(path) as draft,
            closing(Tables(draft)) as copy,
            copy.transaction(),
            tables.transaction(read_only=True),
        ):
            for example in filter(None, (tables.example(key) for key, *_ in tables.catalogue())):
                copy.insert(example if pictures else replace(example, picture=None), keep_id=True)
            for kind in tables.kinds():
                for key, text in tables.documents(kind).items():
                    copy.put_document(kind, key, text)
                    damaged += kind != BUNDLE and not is_json_object(text)
        return damaged

    def merge(self, path: str | os.PathLike[str]) -> int:
        """Add what another library file has. Returns the number of new examples."""
        return self.merge_and_report(path).examples

    def merge_and_report(self, path: str | os.PathLike[str]) -> merging.MergeReport:
        path = expanded(path)
        with (
            closing(open_existing(path)) as other,
            self._history.transaction() as edits,
            other.transaction(read_only=True),
        ):
            try:
                return merging.merge(self._tables, other, edits)
            except LibraryError as error:
                raise LibraryError(f"{path} cannot be merged. {error}") from error

    # Documents: routines and practices

    def documents(self, kind: str, parse: Callable[[Any], T]) -> Documents[T]:
        """Those of one kind. One on whose JSON `parse` fails counts as damaged."""
        return parse_all(self._tables.documents(kind), parse)

    def document(self, kind: str, key: str, parse: Callable[[Any], T]) -> T | None:
        """None if it is missing or damaged."""
        text = self._tables.document(kind, key)
        return parse_all({} if text is None else {key: text}, parse).readable.get(key)

    def put_document(self, kind: str, key: str, document: dict[str, Any] | None) -> None:
        """None deletes it."""
        text = None if document is None else json.dumps(document).encode()
        with self._history.transaction() as edits:
            edits += write_document(self._tables, kind, key, text)
