"""The routines that a library keeps. Their poses stay inside them, apart from the user's own."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from fsct.coaching import starters
from fsct.coaching.routines.routine import Poses, Routine, Step
from fsct.errors import FsctError
from fsct.library.library import Library
from fsct.library.names import MAX_NAME

_KIND = "routine"
# A "routine", whether it is the user's "own", and the poses of theirs that it "follows".
Entry = dict[str, Any]


class Shelf:
    def __init__(self, library: Library) -> None:
        self._library, self._store = library, library.store

    def names(self) -> dict[str, str]:
        """Id -> name, the shipped routine last."""
        with self._store.reading("a routine"):
            entries = self._store.documents(_KIND)
            stored = {key: entry["routine"]["name"] for key, entry in entries.items()}
        shipped = starters.routine()
        return dict(sorted(stored.items(), key=lambda item: item[1])) | {shipped.id: shipped.name}

    def find(self, name: str) -> Routine:
        """By id, or by name where that is unique."""
        keys = [key for key, known in self.names().items() if name in (key, known)]
        if len(keys) > 1:
            raise FsctError(f"several routines are named {name!r}; give an id: {', '.join(keys)}")
        if not keys:
            raise FsctError(f"there is no routine {name!r}")
        if (entry := self._store.document(_KIND, keys[0])) is None:
            return starters.routine()
        with self._store.reading(f"the routine {name!r}"):
            routine = Routine.from_document(entry["routine"])
            return replace(routine, poses=routine.poses | self._taught(entry["follows"]))

    def save(self, name: str, steps: list[Step], revising: str | None = None) -> Routine:
        """Build a routine from the user's poses and the starters, or revise a stored one.

        It follows the user's poses as they are taught again. Revising someone else's makes a copy
        that keeps their poses, so that their next file does not replace the work.
        """
        before = self.find(revising) if revising else None
        if before and (before.name, before.steps) == (name, steps):
            return before
        entry = (before and self._store.document(_KIND, before.id)) or {"own": False, "follows": []}
        kept, used = before.poses if before else {}, {s.pose for s in steps if not s.timed}
        taught = self._taught(used - (kept.keys() - entry["follows"]))
        known = starters.poses() | kept | taught
        routine = Routine(name, steps, {pose: known[pose] for pose in sorted(used & known.keys())})
        if before and entry["own"]:
            routine = replace(routine, id=before.id)
        elif before and routine.name == before.name:
            routine = replace(routine, name=f"{name[: MAX_NAME - 7]} (copy)")
        self.put_back({"own": True, "follows": sorted(taught), "routine": routine.document()})
        return routine

    def receive(self, routine: Routine) -> bool:
        """Keep someone's routine. Returns whether it replaced an earlier version of itself."""
        with self._store.transaction(), self._store.reading("a routine"):
            earlier = self._store.document(_KIND, routine.id)
            if earlier and earlier["own"]:
                raise FsctError(
                    f"{routine.name!r} was made in this library; importing could undo later edits"
                )
            self.put_back({"own": False, "follows": [], "routine": routine.document()})
        return earlier is not None

    def remove(self, name: str) -> Entry:
        """Returns what `put_back` needs to undo it."""
        key = self.find(name).id
        if (entry := self._store.document(_KIND, key)) is None:
            raise FsctError("the shipped routine cannot be deleted")
        self._store.drop(_KIND, key)
        return entry

    def put_back(self, entry: Entry) -> None:
        self._store.put(_KIND, entry["routine"]["id"], entry)

    def _taught(self, poses: Iterable[str]) -> Poses:
        found = {pose: self._library.bodies(pose) for pose in poses}
        return {pose: bodies for pose, bodies in found.items() if bodies}
