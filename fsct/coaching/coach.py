"""Turn a stream of results into steady feedback."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fsct.coaching.cues import Cue
from fsct.coaching.form import Form, Reference
from fsct.coaching.holds import Hold, HoldTimer
from fsct.library.recogniser import Recogniser
from fsct.result import Result

# Seconds.
CUE_GAP = 5.0
# For `Library.tracker`. The fast network's limbs are off by up to 20 degrees: too much for a cue.
STUDY_EVERY = 0.25
_CUE_AFTER = 1.0  # that a fault lasts before it is mentioned, and is gone before it is dropped
_SMOOTHING = 0.15  # of the landmarks that form is judged on
_LIBRARY_AGE = 0.5  # that another process's edit may go unnoticed
_DROPOUT = 0.25  # without a person before the label goes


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
    """One per stream."""

    def __init__(self, library: Recogniser) -> None:
        self._library = library
        self._revision: int | None = None
        self._references: dict[str, Reference | None] = {}
        self.timer = HoldTimer()
        self._last, self._seen_at = Result("no_person"), -math.inf
        self._body: np.ndarray | None = None
        self._body_at = self._studied_at = -math.inf
        self._assessed: tuple[object, object, Form | None] = None, None, None
        self._fault: Cue | None = None
        self._fault_since = 0.0
        self._cue: Cue | None = None
        self._cue_at = -math.inf

    def update(self, result: Result, seconds: float, only: str | None = None) -> Feedback:
        """With `only`, no other pose is judged: a routine has no use for cues on the way."""
        if result.status == "no_person":
            self._body = None
            if seconds - self._seen_at < _DROPOUT:
                result = replace(self._last, body=None, studied=None)
        else:
            self._smooth(result, seconds)
            self._last, self._seen_at = result, seconds
        judged = result.label if only in (None, result.label) else None
        form = self._assess(self._reference(judged) if judged else None)
        announce = self._choose_cue(form, seconds)
        ended = self.timer.update(result.label, seconds, form.score if form else None)
        return Feedback(
            result, form, self._cue, announce, self.timer.current, *self.timer.counts(), ended
        )

    def _smooth(self, result: Result, seconds: float) -> None:
        """Form is judged on the better network's landmarks, as long as they keep coming."""
        body = result.body
        if result.studied is not None:
            body, self._studied_at = result.studied, seconds
        elif self._body is not None and seconds - self._studied_at < 3 * STUDY_EVERY:
            return
        if body is not None and self._body is not None:
            body = body + (self._body - body) * math.exp(
                min(self._body_at - seconds, 0) / _SMOOTHING
            )
        self._body, self._body_at = body, seconds

    def _assess(self, reference: Reference | None) -> Form | None:
        """The body changes only when the better network has looked, so most frames reuse this."""
        if reference is None or self._body is None:
            return None
        if reference is not self._assessed[0] or self._body is not self._assessed[1]:
            self._assessed = reference, self._body, reference.assess(self._body)
        return self._assessed[2]

    def _reference(self, pose: str) -> Reference | None:
        if (revision := self._library.prototypes(_LIBRARY_AGE).revision) != self._revision:
            self._revision, self._references = revision, {}
        if pose not in self._references:
            bodies = self._library.bodies(pose)
            self._references[pose] = Reference(bodies) if bodies else None
        return self._references[pose]

    def _choose_cue(self, form: Form | None, seconds: float) -> bool:
        # Of two faults that are about as large, stay with one.
        faults = form.cues if form else []
        if self._fault not in faults and (faults or self._fault):
            self._fault, self._fault_since = form.cue if form else None, seconds
        fault = self._fault
        lasting = seconds - self._fault_since >= _CUE_AFTER
        if form is None or (lasting and fault != self._cue):
            self._cue = None
        if fault is None or not lasting or seconds - self._cue_at < CUE_GAP:
            return False
        # A cue that is still showing is repeated half as often.
        if fault == self._cue and seconds - self._cue_at < 2 * CUE_GAP:
            return False
        self._cue, self._cue_at = fault, seconds
        return True
