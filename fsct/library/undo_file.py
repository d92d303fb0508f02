"""The last rename or deletion, kept beside the library so that a later process can undo it.

The file is a library too: the deleted examples, and one document. It holds no photos, so that a
deleted photo is gone from the disk.
"""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from fsct.errors import LibraryError
from fsct.library.documents import MALFORMED
from fsct.library.edits import Edit, ExamplesRemoved, PoseBefore, PoseRenamed
from fsct.library.example import lacks_its_picture
from fsct.library.names import clean_name
from fsct.library.stored import StoredLibrary
from fsct.library.tables import Tables, open_existing
from fsct.library.undo import Change, reverse
from fsct.system.paths import replacing

_DOCUMENT = ("change", "last")


class UndoFile:
    def __init__(self, library: StoredLibrary) -> None:
        self._library = library
        self._path = Path(f"{library.path}.undo")

    @contextmanager
    def change(self, *, forever: bool = False) -> Iterator[Change]:
        """One rename or deletion, which happens only if the file is written too.

        With `forever` the file is deleted instead.
        """
        with self._library.change() as change, self._library.transaction():
            yield change
            if forever:
                self._path.unlink(missing_ok=True)
            elif change.undoable:
                self._write(change)

    def undo(self) -> str:
        if not self._path.is_file():
            raise LibraryError(
                "There is nothing to undo. A change that was made in the app has its Undo there."
            )
        change = self._read()
        done, sentence = reverse(change, self._library._tables)
        if not done:
            raise LibraryError(sentence)
        self._path.unlink(missing_ok=True)
        (edit,) = change.edits
        if isinstance(edit, ExamplesRemoved) and any(map(lacks_its_picture, edit.examples)):
            sentence += (
                " The photos stay deleted. To get them back, teach from the same files again,"
                " or merge a backup that has them."
            )
        return sentence

    def _write(self, change: Change) -> None:
        (edit,) = change.edits
        assert isinstance(edit, ExamplesRemoved | PoseRenamed)
        about: dict[str, object] = {"text": change.text, "renamed": None, "pose": asdict(edit.pose)}
        with replacing(self._path) as draft, closing(Tables(draft)) as file, file.transaction():
            if isinstance(edit, PoseRenamed):
                about |= {"renamed": [edit.pose.name, edit.name]}
            else:
                about |= {"last_id": edit.last_id}
                for example in edit.examples:
                    file.insert(replace(example, picture=None), keep_id=True)
            file.put_document(*_DOCUMENT, json.dumps(about).encode())

    def _read(self) -> Change:
        with closing(open_existing(self._path)) as file:
            examples = [example for pose in file.poses() for example in file.examples(pose)]
            text = file.document(*_DOCUMENT)
        edit: Edit
        try:
            about = json.loads(text or b"")
            old, new = map(clean_name, about["renamed"] or [examples[0].pose] * 2)
            if "pose" in about:
                digests = {int(key): str(d) for key, d in about["pose"]["digests"].items()}
                pose = PoseBefore(old, digests, list(about["pose"]["namesakes"]))
            else:  # version 0.3.0 kept no ids, so its pose is known by name alone
                tables = self._library._tables
                pose = replace(PoseBefore.of(tables, old), digests=tables.digests(new))
                examples = [replace(example, id=0) for example in examples]
            if about["renamed"]:
                edit = PoseRenamed(pose, new)
            else:
                edit = ExamplesRemoved(pose, examples, about.get("last_id", 0))
            return Change(about["text"], edits=[edit])
        except MALFORMED as error:
            raise LibraryError(f"{self._path} is damaged, or is not an undo file.") from error
