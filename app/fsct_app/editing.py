"""Changes to a library that can be undone."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

import fsct
from fsct import files
from fsct.library.names import clean_name
from fsct.library.records import Store, open_existing
from fsct_app import teaching
from fsct_app.views.words import count


@dataclass(frozen=True)
class Change:
    """`text` says what was done; the rest is what undoing it needs."""

    text: str
    removed: list[fsct.Example] = field(default_factory=list)
    renamed: tuple[str, str] | None = None
    taught: list[fsct.Example] = field(default_factory=list)

    def undo(self, library: fsct.Library) -> str:
        with library.store.transaction():
            if self.renamed:
                library.rename(*reversed(self.renamed))
            library.restore(self.removed)
            for example in self.taught:
                # By digest, since an example that was deleted and restored has a new id.
                for found in library.store.examples(pose=example.pose, digest=example.digest):
                    library.remove(found.pose, found.id)
        return f"Undone: {self.text}"

    def save(self, path: Path) -> None:
        """Without pictures, so that a deleted photo is gone from the disk."""
        with files.replacing(path) as draft, closing(Store(draft)) as store, store.transaction():
            store.put("change", "last", {"text": self.text, "renamed": self.renamed})
            for example in self.removed:
                store.insert(replace(example, picture=None))

    @classmethod
    def load(cls, path: Path) -> "Change":
        if not path.is_file():
            raise fsct.LibraryError("there is nothing to undo")
        with closing(open_existing(path)) as store, store.reading("the last change"):
            about, renamed = store.document("change", "last"), None
            if about["renamed"]:
                old, new = map(clean_name, about["renamed"])
                renamed = old, new
            return cls(about["text"], store.examples(), renamed)


def teach(library: fsct.Library, pose: str, shots: Sequence[fsct.Embedding]) -> Change:
    pose, store = clean_name(pose), library.store
    last = max(store.newest(pose, 1), default=0)
    text = teaching.teach(library, pose, shots)
    new = [key for key in store.newest(pose, len(shots)) if key > last]
    return Change(text, taught=[example for key in new for example in store.examples(id=key)])


def rename(library: fsct.Library, pose: str, name: str) -> Change:
    pose, name = clean_name(pose), clean_name(name)
    library.rename(pose, name)
    return Change(f"Renamed “{pose}” to “{name}”.", renamed=(pose, name))


def delete(library: fsct.Library, pose: str, example: int | None = None) -> Change:
    removed = library.remove(pose, example)
    return Change(f"Deleted {count(len(removed), 'example')} of “{removed[0].pose}”.", removed)
