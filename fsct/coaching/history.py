"""What was practised, and when."""

import csv
import io
import math
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from typing import Any

from fsct.library.documents import PRACTICE
from fsct.library.stored import StoredLibrary
from fsct.wording import count


@dataclass(frozen=True)
class Entry:
    """One hold or step. `outcome` is "held", "timed" or "skipped"; times are seconds."""

    pose: str
    side: str | None
    start: float
    end: float
    held: float
    form: int | None
    outcome: str


def _now() -> str:
    return datetime.now().astimezone().isoformat()


@dataclass
class Practice:
    """A routine, or free practice where `routine` is None. `started` is local ISO time."""

    routine: str | None = None
    steps: int = 0  # that the routine has; there are fewer entries if it was stopped
    started: str = field(default_factory=_now)
    entries: list[Entry] = field(default_factory=list)

    @property
    def held(self) -> float:
        return sum(entry.held for entry in self.entries)

    @property
    def done(self) -> int:
        return sum(entry.outcome != "skipped" for entry in self.entries)

    @property
    def form(self) -> int | None:
        scores = [entry.form for entry in self.entries if entry.form is not None]
        return round(sum(scores) / len(scores)) if scores else None


def save(library: StoredLibrary, practice: Practice) -> None:
    """Saving the same practice again updates it."""
    library.put_document(PRACTICE, practice.started, asdict(practice))


def load(library: StoredLibrary) -> list[Practice]:
    """Oldest first, without any that are damaged: `damage` tells of those."""
    return list(library.documents(PRACTICE, _parse).readable.values())


def damage(library: StoredLibrary) -> str | None:
    """A sentence on the practices that `load` leaves out, if there are any."""
    if not (damaged := library.documents(PRACTICE, _parse).damaged):
        return None
    records = count(len(damaged), "damaged record")
    return f"The history leaves out {records} of practice. Nothing was deleted from the library."


def _parse(document: Any) -> Practice:
    """Raises on any value that a summary or the CSV could not show."""
    entries = [Entry(**entry) for entry in document["entries"]]
    practice = Practice(document["routine"], document["steps"], document["started"], entries)
    datetime.fromisoformat(practice.started)
    texts = [practice.routine or ""]
    numbers: list[float] = [practice.steps]
    for entry in entries:
        texts += [entry.pose, entry.side or "", entry.outcome]
        numbers += [entry.start, entry.end, entry.held, 0 if entry.form is None else entry.form]
    "".join(texts).encode()  # raises unless all are valid text
    if not all(map(math.isfinite, numbers)):
        raise ValueError("a number is not finite")
    return practice


def minutes_by_day(practices: list[Practice]) -> Counter[date]:
    minutes: Counter[date] = Counter()
    for practice in practices:
        minutes.update({datetime.fromisoformat(practice.started).date(): practice.held / 60})
    return minutes


def as_csv(practices: list[Practice]) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles names."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["started", "routine", "pose", "side", "start", "held", "form", "outcome"])
    for practice in practices:
        started = datetime.fromisoformat(practice.started).isoformat(timespec="seconds")
        for entry in practice.entries:
            names = map(_as_text, [practice.routine, entry.pose, entry.side])
            seconds = f"{entry.start:.1f}", f"{entry.held:.1f}"
            writer.writerow([started, *names, *seconds, entry.form, _as_text(entry.outcome)])
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str | None) -> str | None:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell and cell.startswith(("=", "+", "-", "@")) else cell
