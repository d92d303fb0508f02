"""Choose a pose's example frames from a camera or a video, by waiting for a still body."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fsct.coaching import limbs
from fsct.result import Result
from fsct.skeleton import VISIBILITY, Joint

KEPT = 5  # frames that one capture gives
COUNTDOWN = 5  # seconds
_STILL_FOR = 1.5  # seconds without movement that end a capture
_FRAMING_WAIT = 3.0  # seconds to step back, after being told that a part is out of frame
_TIMEOUT = 10.0  # seconds after the countdown; past this and the framing wait, the best is taken
_SAMPLE_EVERY = 0.1  # seconds
_MOVEMENT = 7.0  # degrees that the limbs turn on average, which count as movement
_MAX_SAMPLES = 16


class CapturedFrame(NamedTuple):
    """A frame, and the body in it that is meant, since it may show others too."""

    frame: np.ndarray
    body: np.ndarray | None


class Stillness:
    """A stretch in which a body does not move, with a bounded sample of its frames."""

    def __init__(self, person: int | None, seconds: float) -> None:
        self.person = person
        self.start = self.end = seconds
        self._samples: list[CapturedFrame] = []
        self._every, self._sampled = _SAMPLE_EVERY, -math.inf

    @property
    def seconds(self) -> float:
        return self.end - self.start

    def continues(self, result: Result) -> bool:
        if result.person != self.person:
            return False
        body = result.body
        anchor = self._samples[len(self._samples) // 2].body if self._samples else None
        return body is None or anchor is None or limbs.distance(anchor, body) < _MOVEMENT

    def add(self, frame: np.ndarray, body: np.ndarray | None, seconds: float) -> None:
        self.end = seconds
        if seconds - self._sampled >= self._every:
            self._sampled = seconds
            self._samples.append(CapturedFrame(frame.copy(), body))
            if len(self._samples) > _MAX_SAMPLES:
                self._samples, self._every = self._samples[::2], 2 * self._every

    def samples(self) -> list[CapturedFrame]:
        """A few varied frames, but none from the ends, where the body may still be moving."""
        trim = len(self._samples) // 8
        samples = self._samples[trim : len(self._samples) - trim]
        bodies = [body for _, body in samples if body is not None]
        if not bodies:
            return samples[:: -(-len(samples) // KEPT)]
        return [samples[i] for i in limbs.varied(bodies, KEPT)]


class StillnessFinder:
    """Keeps the longest stillness of a stream so far as `best`."""

    def __init__(self) -> None:
        self.best: Stillness | None = None
        self._current: Stillness | None = None

    def update(self, frame: np.ndarray, result: Result, seconds: float) -> None:
        if result.status == "no_person":
            self._current = None
            return
        if self._current is None or not self._current.continues(result):
            self._current = Stillness(result.person, seconds)
        self._current.add(frame, result.body, seconds)
        if self.best is None or self._current.seconds >= self.best.seconds:
            self.best = self._current


def out_of_frame(body: np.ndarray | None) -> str | None:
    """The parts that the picture cuts off: "feet", "head", "head and feet" or None."""
    if body is None:
        return None
    seen = body[:, VISIBILITY] > 0
    parts = {"head": seen[Joint.NOSE], "feet": seen[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]].all()}
    return " and ".join(part for part, inside in parts.items() if not inside) or None


@dataclass(frozen=True)
class CapturePrompt:
    """What to show and say. `samples` is None until the end, and then empty if nobody came."""

    text: str
    say: str | None = None
    samples: list[CapturedFrame] | None = None


class Capture:
    """Counts down, waits until the body is still, and hands over a few varied frames."""

    def __init__(self, pose: str) -> None:
        self.pose = pose
        self._start: float | None = None
        self._finder = StillnessFinder()
        self._said: set[str] = set()
        self._not_before = -math.inf

    def update(self, frame: np.ndarray, result: Result, seconds: float) -> CapturePrompt:
        if self._start is None:
            self._start = seconds
        waited = seconds - self._start - COUNTDOWN
        if waited < 0:
            return self._prompt(str(math.ceil(-waited)))
        if self._finder.best and result.person not in (None, self._finder.best.person):
            self._finder = StillnessFinder()
        cut_off = out_of_frame(result.body)
        if cut_off and self._not_before == -math.inf and waited < _TIMEOUT - _STILL_FOR:
            self._not_before = seconds + _FRAMING_WAIT
            self._finder = StillnessFinder()
        if seconds >= self._not_before:
            self._finder.update(frame, result, seconds)
        best = self._finder.best
        if (best and best.seconds >= _STILL_FOR) or waited > _TIMEOUT + _FRAMING_WAIT:
            return CapturePrompt("", samples=best.samples() if best else [])
        if result.status == "no_person":
            return self._prompt("Step into view")
        if cut_off and seconds < self._not_before:
            return self._prompt(f"I can't see your {cut_off}. Step back if you can")
        return self._prompt("Hold still")

    def _prompt(self, text: str) -> CapturePrompt:
        say = None if text in self._said else text
        self._said.add(text)
        return CapturePrompt(text, say)
