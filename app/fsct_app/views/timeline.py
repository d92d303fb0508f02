"""A picture of which pose was held when."""

from collections.abc import Sequence
from typing import NamedTuple

from fsct_app.views.rendering import render

_TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)


class Bar(NamedTuple):
    lane: str  # the pose, with its person where there are several
    start: float
    end: float
    form: int | None
    faint: bool = False


def svg(bars: Sequence[Bar], seconds: float) -> str:
    """The lanes are in the order of their first bars."""
    seconds = max(seconds, 1)
    tick = next((tick for tick in _TICKS if seconds / tick <= 6), _TICKS[-1])
    lanes = list(dict.fromkeys(bar.lane for bar in bars))
    return render(
        "timeline.svg",
        bars=bars,
        lanes=lanes,
        seconds=seconds,
        ticks=range(0, int(seconds) + 1, tick),
    )
