"""The routines that a library keeps. Their poses stay inside them, apart from the user's own."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from fsct.coaching import starters
from fsct.coaching.routines.routine import Poses, Routine, Step
from fsct.errors import FsctError
from fsct.library.documents import ROUTINE
from fsct.library.names import caseless, clean_name, look_up, with_suffix
from fsct.library.stored import StoredLibrary
from fsct.wording import count


@dataclass(frozen=True)
class _Saved:
    routine: Routine
    own: bool  # built in this library, not imported
    follows: list[str]  # the user's poses that it takes as they are now

    @classmethod
    def parse(cls, document: Any) -> "_Saved":
        follows = [clean_name(pose) for pose in document["follows"]]
        return cls(Routine.from_document(document["routine"]), document["own"], follows)

    def document(self) -> dict[str, Any]:
        return {"own": self.own, "follows": self.follows, "routine": self.routine.document()}


class SavedRoutines:
    """A library's routines, and the built-in one."""

    def __init__(self, library: StoredLibrary) -> None:
        self._library = library

    def names(self) -> dict[str, str]:
        """Id -> name, the built-in routine last."""
        stored = self._library.documents(ROUTINE, _name_of).readable
        names = {_apart_from_built_in(key, name): name for key, name in stored.items()}
        built_in = starters.routine()
        return dict(sorted(names.items(), key=lambda item: item[1])) | {built_in.id: built_in.name}

    def damage(self) -> str | None:
        """A sentence on the routines that `names` leaves out, if there are any."""
        if not (damaged := self._library.documents(ROUTINE, _name_of).damaged):
            return None
        routines = count(len(damaged), "damaged routine")
        return f"The list leaves out {routines}. Nothing was deleted from the library."

    def find(self, name: str) -> Routine:
        """By id, or else by name."""
        names = self.names()
        key = _only_match(name, names)
        if (saved := self._current(key)) is None:
            raise FsctError(
                f"The routine “{names[key]}” is damaged. Delete it, or import it again."
            )
        return saved.routine

    def save(self, name: str, steps: list[Step], revising: str | None = None) -> Routine:
        """Build a routine from the user's poses and the starters, or revise the one with that id.

        It follows the user's poses as they are taught again. Revising someone else's makes a copy
        that keeps their poses, so that their next file does not replace the work. Revising one
        that has been deleted makes a new one, with an id of its own.
        """
        with self._library.transaction():
            before = self._current(revising)
            poses, follows = self._poses_for(steps, before)
            routine = Routine(name, steps, poses)
            same_name = before and before.routine.name == routine.name
            if before and same_name and before.routine.steps == routine.steps:
                return before.routine
            if before and before.own:
                routine = replace(routine, id=before.routine.id)
            elif same_name:
                routine = replace(routine, name=with_suffix(routine.name, "copy"))
            self._write(routine.id, _Saved(routine, own=True, follows=follows))
        return routine

    def import_routine(self, routine: Routine) -> tuple[Routine, str]:
        """Keep someone's routine, in place of an earlier version of it.

        Returns it as it is kept, and a sentence that says what happened.
        """
        built_in = starters.routine()
        if routine.document() == built_in.document():
            return built_in, f"“{routine.name}” is built in, so you have it already."
        if routine.id == built_in.id and routine.name == built_in.name:
            routine = replace(routine, name=with_suffix(routine.name, "copy"))
        routine = replace(routine, id=_apart_from_built_in(routine.id, routine.name))
        with self._library.transaction():
            earlier = self._read(routine.id)
            if earlier and earlier.own:
                raise FsctError(
                    f"“{earlier.routine.name}” was made in this library, and importing it could"
                    " undo later edits. Delete it first to replace it."
                )
            self._write(routine.id, _Saved(routine, own=False, follows=[]))
        if earlier is None:
            return routine, f"Imported “{routine.name}”."
        if earlier.routine.name == routine.name:
            return routine, f"Replaced “{routine.name}”."
        return routine, f"Replaced “{earlier.routine.name}” with its new version, “{routine.name}”."

    def remove(self, name: str) -> str:
        """By id, or else by name. Returns its name."""
        with self._library.transaction():
            names = self.names()
            key = _only_match(name, names)
            if key == starters.ROUTINE_ID:
                own = [k for k, known in names.items() if caseless(known) == caseless(name)]
                hint = f" Your own “{name}” has the id {own[0]}." if own and own[0] != key else ""
                raise FsctError(f"“{names[key]}” is built in, and cannot be deleted.{hint}")
            self._write(key, None)
        return names[key]

    def _poses_for(self, steps: list[Step], revised: _Saved | None) -> tuple[Poses, list[str]]:
        """The steps' poses, and which of them are the user's.

        A pose that came with the revised routine goes before the user's, and that before a starter.
        """
        before, followed = (revised.routine.poses, revised.follows) if revised else ({}, [])
        poses, follows = {}, set()
        for name in sorted({step.pose for step in steps if not step.timed}):
            kept = look_up(name, before)
            if (kept is None or kept in followed) and (bodies := self._library.bodies(name)):
                poses[own := self._library.spelling(name)] = bodies
                follows.add(own)
            elif kept:
                poses[kept] = before[kept]
            elif starter := look_up(name, starters.poses()):
                poses[starter] = starters.poses()[starter]
        return poses, sorted(follows)

    def _current(self, key: str | None) -> _Saved | None:
        """With the poses that it follows as they are now. None if it is missing or damaged."""
        if key == starters.ROUTINE_ID:
            return _Saved(starters.routine(), own=False, follows=[])
        if key is None or (saved := self._read(key)) is None:
            return None
        taught = {pose: self._library.bodies(pose) for pose in saved.follows}
        poses = saved.routine.poses | {pose: bodies for pose, bodies in taught.items() if bodies}
        return replace(saved, routine=replace(saved.routine, poses=poses, id=key))

    def _read(self, key: str) -> _Saved | None:
        return self._library.document(ROUTINE, self._stored_key(key), _Saved.parse)

    def _write(self, key: str, saved: _Saved | None) -> None:
        document = saved.document() if saved else None
        self._library.put_document(ROUTINE, self._stored_key(key), document)

    def _stored_key(self, key: str) -> str:
        """Version 0.3.0 stored an imported copy of the built-in routine under the built-in id."""
        name = self._library.document(ROUTINE, starters.ROUTINE_ID, _name_of)
        is_that_copy = name and key == _apart_from_built_in(starters.ROUTINE_ID, name)
        return starters.ROUTINE_ID if is_that_copy else key


def _name_of(document: Any) -> str:
    return clean_name(document["routine"]["name"])


def _only_match(name: str, names: dict[str, str]) -> str:
    """The id that `name` means: itself, or else that of the routine so named, in any case."""
    if name in names:
        return name
    name = clean_name(name)
    keys = [key for key, known in names.items() if known == name]
    keys = keys or [key for key, known in names.items() if caseless(known) == caseless(name)]
    if not keys:
        raise FsctError(f"There is no routine “{name}”.")
    if len(keys) > 1:
        raise FsctError(f"Several routines are named “{name}”. Give an id: {', '.join(keys)}")
    return keys[0]


def _apart_from_built_in(key: str, name: str) -> str:
    """An edited file of the built-in routine gets its own id, the same for each of its versions."""
    if key != starters.ROUTINE_ID:
        return key
    return hashlib.sha256(name.encode()).hexdigest()[:32]
