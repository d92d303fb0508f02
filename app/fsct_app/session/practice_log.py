"""Write a session's holds and routines to the library's history."""

import math
from datetime import datetime, timedelta

import fsct
from fsct.coaching import history
from fsct.coaching.holds import HOLD, Hold

_BREAK = 1800  # seconds without a hold, after which free practice counts as a new practice


class PracticeLog:
    def __init__(self, library: fsct.Library, *, enabled: bool) -> None:
        self._library = library
        self._enabled = enabled
        self._free_practice = history.Practice()
        # Both on the stream's clock.
        self._first_hold_start = 0.0
        self._last_hold_end = -math.inf

    def add_hold(self, hold: Hold, stream_start: datetime) -> None:
        """Add to the free practice. `stream_start` is the time of day at the stream's second 0."""
        if hold.seconds < HOLD:
            return
        if hold.start - self._last_hold_end > _BREAK:
            started = stream_start + timedelta(seconds=hold.start)
            self._free_practice = history.Practice(started=started.isoformat())
            self._first_hold_start = hold.start
        self._last_hold_end = hold.end
        start, end = hold.start - self._first_hold_start, hold.end - self._first_hold_start
        self._free_practice.entries.append(
            history.Entry(hold.pose, None, start, end, hold.seconds, hold.form, "held")
        )
        self.save(self._free_practice)

    def save(self, practice: history.Practice) -> None:
        if self._enabled and practice.entries:
            history.save(self._library, practice)
