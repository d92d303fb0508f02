"""Turn a stream of results into steady feedback."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fsct.coaching.cues import Cue
from fsct.coaching.form import Form, Reference
from fsct.coaching.holds import Hold, HoldTimer
from fsct.library.recogniser import Recogniser
from fsct.result import Result

# All are seconds.
CUE_GAP = 5.0  # between two spoken cues
# Seconds between runs of the full network. The fast one's limbs are off by up to 20 degrees, too
# much for a cue.
CHECK_EVERY = 0.25
_CUE_DELAY = 1.0  # a fault must last this long to be mentioned, and be gone as long to be dropped
_SMOOTHING = 0.15  # the time constant of the landmarks that form is judged on
_DROPOUT = 0.25  # the label outlasts a person's absence by this long
_LIBRARY_DELAY = 0.5  # another process's edit to the library shows within this time

_UNCHANGED = 0.01  # in each column of a body; a smaller change leaves its form as it is


@dataclass(frozen=True)
class Feedback:
    result: Result
    form: Form | None
    cue: Cue | None  # to show
    announce: bool  # whether the cue is new, and should be spoken
    hold: Hold | None
    holds: int
    repetitions: int
    ended: Hold | None  # a hold that has just ended


class Coach:
    """For one person at a time. When a result has another id, the hold and the counts end."""

    def __init__(self, library: Recogniser) -> None:
        self._library = library
        self._revision: int | None = None
        self._references: dict[str, Reference | None] = {}
        self._cue_at = -math.inf
        self._start_with(None)

    def _start_with(self, person: int | None) -> None:
        self._person = person
        self.timer = HoldTimer()
        self._last_seen = Result("no_person")
        self._seen_at = -math.inf
        self._body: np.ndarray | None = None  # smoothed
        self._body_at = -math.inf
        self._studied_at = -math.inf
        self._forms: dict[str, Form | None] = {}  # of this body, by pose
        self._fault: Cue | None = None  # becomes the cue if it lasts
        self._fault_since = 0.0
        self._cue: Cue | None = None

    def update(self, result: Result, seconds: float, only: str | None = None) -> Feedback:
        """With `only`, no other pose is judged, so a routine gives no cues between its steps."""
        ended = None
        if result.person not in (None, self._person):
            ended = self.timer.finish()
            self._start_with(result.person)
        if result.status == "no_person":
            self._body = None
            if seconds - self._seen_at < _DROPOUT:
                result = replace(self._last_seen, body=None, studied=None)
        else:
            self._smooth(result, seconds)
            self._last_seen, self._seen_at = result, seconds
        judged = result.label if only in (None, result.label) else None
        form = self._assess(judged) if judged else None
        announce = self._choose_cue(form, seconds)
        ended = self.timer.update(result.label, seconds, form.score if form else None) or ended
        return Feedback(
            result, form, self._cue, announce, self.timer.current, *self.timer.counts(), ended
        )

    def _smooth(self, result: Result, seconds: float) -> None:
        """Form is judged on the full network's landmarks, as long as they keep coming."""
        body = result.body
        if result.studied is not None:
            body, self._studied_at = result.studied, seconds
        elif self._body is not None and seconds - self._studied_at < 3 * CHECK_EVERY:
            return
        if body is not None and self._body is not None:
            if np.abs(body - self._body).max() < _UNCHANGED:  # as on a still frame
                self._body_at = seconds
                return
            kept = math.exp(min(self._body_at - seconds, 0) / _SMOOTHING)
            body = body + (self._body - body) * kept
        self._body, self._body_at = body, seconds
        self._forms.clear()

    def _assess(self, pose: str) -> Form | None:
        """The body changes only when the full network has run, so most frames reuse a form."""
        if self._body is None:
            return None
        if (revision := self._library.prototypes(_LIBRARY_DELAY).revision) != self._revision:
            self._revision, self._references, self._forms = revision, {}, {}
        if pose not in self._references:
            bodies = self._library.bodies(pose)
            self._references[pose] = Reference(bodies) if bodies else None
        if pose not in self._forms:
            reference = self._references[pose]
            self._forms[pose] = reference.assess(self._body) if reference else None
        return self._forms[pose]

    def _choose_cue(self, form: Form | None, seconds: float) -> bool:
        """Returns whether to speak it. It stays with one fault for as long as that lasts."""
        faults = form.cues if form else []
        if self._fault not in faults and (faults or self._fault):
            self._fault, self._fault_since = form.cue if form else None, seconds
        fault = self._fault
        lasting = seconds - self._fault_since >= _CUE_DELAY
        if form is None or (lasting and fault != self._cue):
            self._cue = None
        if fault is None or not lasting or seconds - self._cue_at < CUE_GAP:
            return False
        # A cue that is still showing is repeated half as often.
        if fault == self._cue and seconds - self._cue_at < 2 * CUE_GAP:
            return False
        self._cue, self._cue_at = fault, seconds
        return True
