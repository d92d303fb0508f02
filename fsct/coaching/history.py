"""What was practised, and when."""

import csv
import io
from collections import Counter
from dataclasses import asdict, dataclass, field
from datetime import date, datetime

from fsct.library.library import Library

_KIND = "practice"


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

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.started)  # so that a damaged one fails as it is loaded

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


def save(library: Library, practice: Practice) -> None:
    """Saving the same practice again updates it."""
    library.store.put(_KIND, practice.started, asdict(practice))


def load(library: Library) -> list[Practice]:
    with library.store.reading("a practice"):
        return [
            Practice(**found | {"entries": [Entry(**entry) for entry in found["entries"]]})
            for found in library.store.documents(_KIND).values()
        ]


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
        for e in practice.entries:
            names = _as_text(practice.routine or ""), _as_text(e.pose)
            writer.writerow(
                [started, *names, e.side, f"{e.start:.1f}", f"{e.held:.1f}", e.form, e.outcome]
            )
    return text.getvalue().encode("utf-8-sig")


def _as_text(name: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
