"""Store shots in a library, and say what came of it."""

from collections import Counter
from collections.abc import Sequence

import fsct
from fsct.wording import count
from fsct_app.teaching.shots import FileShots


class Report:
    """Grows as files are stored."""

    def __init__(self) -> None:
        self.added: Counter[str] = Counter()  # new examples, for each pose that was given shots
        self.unreadable = False  # whether any file was damaged or of an unknown format

    def store(self, library: fsct.Library, found: FileShots) -> str | None:
        """Returns a line on the file, unless all of it was used."""
        if not found.shots:
            return self.skip(found)
        added = library.add(found.pose, found.shots)
        pose = library.spelling(found.pose)
        self.added[pose] += added
        if found.error:
            return f"a part of {self.skip(found)}"
        return None if added else f"{found.path}: a duplicate; “{pose}” has it already"

    def skip(self, found: FileShots) -> str:
        self.unreadable |= found.error is not None
        return found.error or f"{found.path}: nobody in it"


def outcome(library: fsct.Library, pose: str, added: int) -> str:
    if not added:
        return f"“{pose}” has these examples already."
    text = f"Learnt “{pose}” from {count(added, 'example')}."
    if lookalike := library.lookalike(pose):
        text += f" It looks very like “{lookalike}”, so I may mix them up."
    return text


def teach(library: fsct.Library, pose: str, shots: Sequence[fsct.Embedding]) -> str:
    """Add the shots as one step that can be undone, and say what came of it."""
    with library.change(f"Learnt “{pose}”.") as change:
        added = library.add(pose, shots)
        change.text = outcome(library, library.spelling(pose), added)
    return change.text
