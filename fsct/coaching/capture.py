"""Teach from a stream, for someone who cannot touch the screen."""

import math
from dataclasses import dataclass

import numpy as np

from fsct.coaching import limbs
from fsct.result import Result
from fsct.skeleton import VISIBILITY, Joint

KEPT = 5
# Seconds.
COUNTDOWN = 5
_STILL_FOR = 1.5
_FRAMING_WAIT = 3.0  # to step back in, after being told that a part is out of frame
_PATIENCE = 10.0  # after the countdown; then whatever is there is taken
_SAMPLE_EVERY = 0.1
_MOVEMENT = 7.0  # degrees, over all limbs, that end a stillness
_MOST_SAMPLES = 16


class Stillness:
    """A stretch in which a body does not move, with a bounded sample of its frames."""

    def __init__(self, seconds: float) -> None:
        self.start = self.end = seconds
        self._samples: list[tuple[np.ndarray, np.ndarray | None]] = []
        self._every, self._sampled = _SAMPLE_EVERY, -math.inf

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def continues(self, body: np.ndarray | None) -> bool:
        anchor = self._samples[len(self._samples) // 2][1] if self._samples else None
        return body is None or anchor is None or limbs.distance(anchor, body) < _MOVEMENT

    def add(self, frame: np.ndarray, body: np.ndarray | None, seconds: float) -> None:
        self.end = seconds
        if seconds - self._sampled >= self._every:
            self._sampled = seconds
            self._samples.append((frame.copy(), body))
            if len(self._samples) > _MOST_SAMPLES:
                self._samples, self._every = self._samples[::2], 2 * self._every

    def frames(self) -> list[np.ndarray]:
        """A few that differ. The ends are left out: there the body may be arriving or leaving."""
        trim = len(self._samples) // 8
        samples = self._samples[trim : len(self._samples) - trim]
        bodies = [body for _, body in samples if body is not None]
        if not bodies:
            return [frame for frame, _ in samples[:: -(-len(samples) // KEPT)]]
        return [samples[i][0] for i in limbs.varied(bodies, KEPT)]


class Stillest:
    """The longest stillness of a stream so far."""

    def __init__(self) -> None:
        self.best: Stillness | None = None
        self._current: Stillness | None = None

    def update(self, frame: np.ndarray, result: Result, seconds: float) -> None:
        if result.status == "no_person":
            self._current = None
            return
        if self._current is None or not self._current.continues(result.body):
            self._current = Stillness(seconds)
        self._current.add(frame, result.body, seconds)
        if self.best is None or self._current.seconds >= self.best.seconds:
            self.best = self._current


def out_of_frame(body: np.ndarray | None) -> str | None:
    """ "feet", "head", "head and feet" or None."""
    if body is None:
        return None
    seen = body[:, VISIBILITY] > 0
    parts = {"head": seen[Joint.NOSE], "feet": seen[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].all()}
    return " and ".join(part for part, inside in parts.items() if not inside) or None


@dataclass(frozen=True)
class Prompt:
    """`frames` is None until the capture is over, and empty if nobody came."""

    text: str
    say: str | None = None
    frames: list[np.ndarray] | None = None


class Capture:
    """Counts down, waits until the body is still, and hands over a few varied frames."""

    def __init__(self, pose: str) -> None:
        self.pose = pose
        self._start: float | None = None
        self._stillest = Stillest()
        self._said: set[str] = set()
        self._not_before = -math.inf

    def update(self, frame: np.ndarray, result: Result, seconds: float) -> Prompt:
        if self._start is None:
            self._start = seconds
        waited = seconds - self._start - COUNTDOWN
        if waited < 0:
            return self._prompt(str(math.ceil(-waited)))
        cut_off = out_of_frame(result.body)
        if cut_off and self._not_before == -math.inf and waited < _PATIENCE - _STILL_FOR:
            self._not_before = seconds + _FRAMING_WAIT
            self._stillest = Stillest()
        if seconds >= self._not_before:
            self._stillest.update(frame, result, seconds)
        best = self._stillest.best
        if (best and best.seconds >= _STILL_FOR) or waited > _PATIENCE + _FRAMING_WAIT:
            return Prompt("", frames=best.frames() if best else [])
        if result.status == "no_person":
            return self._prompt("Step into view")
        if cut_off and seconds < self._not_before:
            return self._prompt(f"I can't see your {cut_off}. Step back if you can")
        return self._prompt("Hold still")

    def _prompt(self, text: str) -> Prompt:
        say = None if text in self._said else text
        self._said.add(text)
        return Prompt(text, say)
