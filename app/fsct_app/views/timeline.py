"""A picture of which pose was held when."""

from collections.abc import Sequence
from typing import NamedTuple

from fsct_app.views.rendering import render

_TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


class Bar(NamedTuple):
    pose: str
    start: float
    end: float
    form: int | None
    faint: bool = False


def svg(bars: Sequence[Bar], seconds: float) -> str:
    """One lane for each pose."""
    seconds = max(seconds, 1)
    tick = next((tick for tick in _TICKS if seconds / tick <= 6), _TICKS[-1])
    lanes = list(dict.fromkeys(bar.pose for bar in bars))
    return render(
        "timeline.svg",
        bars=bars,
        lanes=lanes,
        seconds=seconds,
        ticks=range(0, int(seconds) + 1, tick),
    )
