"""Each kind of edit to a library, with what reverses it.

An edit finds its pose again by its examples, which a rename keeps. SQLite never reuses their ids.
"""

from dataclasses import dataclass, replace
from typing import Protocol

from fsct.library.example import Example
from fsct.library.names import numbered
from fsct.library.tables import Tables


@dataclass(frozen=True)
class Reversal:
    """Whether reversing an edit changed anything, and a sentence where that was not as expected."""

    done: bool
    note: str | None = None


class Edit(Protocol):
    def reverse(self, tables: Tables) -> Reversal: ...


@dataclass(frozen=True)
class PoseBefore:
    """A pose just before an edit. `namesakes` are other poses that had its name in another case."""

    name: str
    digests: dict[int, str]  # by example id
    namesakes: list[str]

    @classmethod
    def of(cls, tables: Tables, pose: str) -> "PoseBefore":
        return cls(pose, tables.digests(pose), [n for n in tables.spellings(pose) if n != pose])

    def current_name(self, tables: Tables) -> str | None:
        """None if all of its examples are gone. An id alone could be another library's."""
        for key, digest in self.digests.items():
            if (pose := tables.pose_of(key)) and tables.find_example(pose, digest) == key:
                return pose
        return None

    def successors(self, tables: Tables) -> list[str]:
        """The poses that have its name now, apart from those that shared it all along."""
        return [name for name in tables.spellings(self.name) if name not in self.namesakes]


@dataclass(frozen=True)
class ExampleAdded:
    id: int
    pose: str

    def reverse(self, tables: Tables) -> Reversal:
        pose = tables.pose_of(self.id)
        if not tables.delete(self.id):
            return Reversal(False, f"What it added to “{self.pose}” has been deleted since.")
        return Reversal(True, _renamed_note(self.pose, pose))


@dataclass(frozen=True)
class PictureAdded:
    id: int

    def reverse(self, tables: Tables) -> Reversal:
        if tables.delete_picture(self.id):
            return Reversal(True)
        return Reversal(False, "A photo that it restored has been deleted since.")


@dataclass(frozen=True)
class ExamplesRemoved:
    pose: PoseBefore
    examples: list[Example]
    last_id: int  # of the library at that time

    def reverse(self, tables: Tables) -> Reversal:
        name, note = self._destination(tables)
        tables.require_room([name])
        done = False
        for example in self.examples:
            example = replace(example, pose=name)
            if (duplicate := tables.find_example(example.pose, example.digest)) is None:
                tables.insert(example, keep_id=True)
                done = True
            else:
                done |= tables.add_picture(duplicate, example.picture)
        return Reversal(done, note if done else f"“{name}” has those examples again already.")

    def _destination(self, tables: Tables) -> tuple[str, str | None]:
        old = self.pose.name
        if name := self.pose.current_name(tables):
            return name, _renamed_note(old, name)
        if not (successors := self.pose.successors(tables)):
            return old, None
        if tables.ids(successors[0])[0] > self.last_id:  # it was taught again
            return successors[0], None
        name = numbered(old, tables.find)
        return name, f"Another pose is named “{successors[0]}” now, so this one is “{name}”."


@dataclass(frozen=True)
class PoseRenamed:
    pose: PoseBefore
    name: str

    def reverse(self, tables: Tables) -> Reversal:
        old, current = self.pose.name, self.pose.current_name(tables)
        if current is None:
            return Reversal(False, f"“{self.name}” has been deleted since.")
        if current == old:
            return Reversal(False, f"The pose is named “{old}” again already.")
        if others := [name for name in self.pose.successors(tables) if name != current]:
            return Reversal(False, f"Another pose is named “{others[0]}” now.")
        tables.rename(current, old)
        if current == self.name:
            return Reversal(True)
        return Reversal(True, f"It had been renamed “{current}” since, and is “{old}” again.")


@dataclass(frozen=True)
class DocumentWritten:
    """A routine or a practice was saved or deleted. None stands for no document."""

    kind: str
    key: str
    before: bytes | None
    after: bytes | None

    def reverse(self, tables: Tables) -> Reversal:
        current = tables.document(self.kind, self.key)
        if current != self.after:
            what = "deleted" if current is None else "saved again"
            return Reversal(False, f"A {self.kind} has been {what} since, and stays so.")
        tables.put_document(self.kind, self.key, self.before)
        return Reversal(True)


def add_example(tables: Tables, example: Example) -> list[Edit]:
    """Store it, unless its pose has it already: then it only gains a picture that it lacks."""
    if (duplicate := tables.find_example(example.pose, example.digest)) is None:
        return [ExampleAdded(tables.insert(example), example.pose)]
    return [PictureAdded(duplicate)] if tables.add_picture(duplicate, example.picture) else []


def write_document(tables: Tables, kind: str, key: str, text: bytes | None) -> list[Edit]:
    if (before := tables.document(kind, key)) == text:
        return []
    tables.put_document(kind, key, text)
    return [DocumentWritten(kind, key, before, text)]


def _renamed_note(old: str, current: str | None) -> str | None:
    return None if current == old else f"“{old}” has been renamed “{current}” since."
