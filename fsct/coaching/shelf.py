"""The routines that a library keeps. Their poses stay inside them, apart from the user's own."""

from dataclasses import replace

from fsct.coaching import starters
from fsct.coaching.routine import Poses, Routine, Step
from fsct.errors import FsctError
from fsct.library import Library

_KIND = "routine"


class Shelf:
    def __init__(self, library: Library) -> None:
        self._library, self._store = library, library.store

    def names(self) -> dict[str, str]:
        """Id -> name, the shipped routine last."""
        stored = {
            key: entry["routine"]["name"] for key, entry in self._store.documents(_KIND).items()
        }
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
        routine = Routine.from_document(entry["routine"])
        # A routine made here follows its poses as they are taught again.
        return (
            replace(routine, poses=routine.poses | self._taught(routine.steps))
            if entry["own"]
            else routine
        )

    def save(self, name: str, steps: list[Step], revising: str | None = None) -> Routine:
        """Build a routine from the user's poses and the starters, or revise a stored one.

        Revising someone else's makes a copy, so that their next file does not replace the work.
        """
        before = self.find(revising) if revising else None
        entry = self._store.document(_KIND, before.id) if before else None
        known = starters.poses() | (before.poses if before else {}) | self._taught(steps)
        used = {step.pose for step in steps if not step.timed}
        routine = Routine(
            name, steps, {pose: bodies for pose, bodies in known.items() if pose in used}
        )
        if before and entry and entry["own"]:
            routine = replace(routine, id=before.id)
        self._store.put(_KIND, routine.id, {"own": True, "routine": routine.document()})
        return routine

    def receive(self, routine: Routine) -> bool:
        """Keep someone's routine. Returns whether it replaced an earlier version of itself."""
        earlier = self._store.document(_KIND, routine.id)
        if earlier and earlier["own"]:
            raise FsctError(
                f"{routine.name!r} was made in this library; importing could undo later edits"
            )
        self._store.put(_KIND, routine.id, {"own": False, "routine": routine.document()})
        return earlier is not None

    def remove(self, name: str) -> None:
        key = self.find(name).id
        if self._store.document(_KIND, key) is None:
            raise FsctError("the shipped routine cannot be deleted")
        self._store.drop(_KIND, key)

    def _taught(self, steps: list[Step]) -> Poses:
        found = {
            pose: [e.body for e in self._library.examples(pose) if e.body is not None]
            for pose in {step.pose for step in steps if not step.timed}
        }
        return {pose: bodies for pose, bodies in found.items() if bodies}
