"""What a session can be doing: free practice, capturing a pose, or following a routine."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

import fsct
from fsct.coaching import history
from fsct.coaching.capture import Capture, out_of_frame
from fsct.coaching.coach import Coach
from fsct.coaching.routines.routine import Routine
from fsct.coaching.routines.run import Run
from fsct_app.session.practice_log import PracticeLog
from fsct_app.teaching import report, shots
from fsct_app.views.view import View, view_of, view_of_result


class Mode(ABC):
    finished = False  # once True, the session returns to free practice
    poses: fsct.Library  # those that it recognises

    @abstractmethod
    def update(self, frame: np.ndarray, result: fsct.Result, seconds: float) -> View:
        """`result` is of the person who is coached."""

    def skip(self) -> None:
        """Move on, in a mode that has steps."""
        return

    def leave(self) -> history.Practice | None:
        """Store what was practised. Returns it if the person should see a summary of it."""
        return None


class PracticeMode(Mode):
    """Name and coach whichever pose is shown."""

    def __init__(self, poses: fsct.Library, log: PracticeLog) -> None:
        self.poses = poses
        self._coach = Coach(poses)
        self._log = log
        self._stream_start = datetime.now().astimezone()

    def update(self, frame: np.ndarray, result: fsct.Result, seconds: float) -> View:
        # Worked out anew each frame, since a stream's clock stops while the computer sleeps.
        self._stream_start = datetime.now().astimezone() - timedelta(seconds=seconds)
        feedback = self._coach.update(result, seconds)
        if feedback.ended:
            self._log.add_hold(feedback.ended, self._stream_start)
        view = view_of(feedback)
        if cut_off := out_of_frame(result.body):
            view.banner = f"I can't see your {cut_off}"
        return view

    def leave(self) -> None:
        if hold := self._coach.timer.finish():
            self._log.add_hold(hold, self._stream_start)


class CaptureMode(Mode):
    """Teach one pose from the camera. With `crop`, its pictures show only the coached person."""

    def __init__(
        self, library: fsct.Library, pose: str, on_taught: Callable[[], None], *, crop: bool
    ) -> None:
        self.poses = library
        self._crop = crop
        self._capture = Capture(pose)
        self._on_taught = on_taught

    def update(self, frame: np.ndarray, result: fsct.Result, seconds: float) -> View:
        prompt = self._capture.update(frame, result, seconds)
        view = view_of_result(result)
        if prompt.samples is None:
            say = [prompt.say] if prompt.say else []
            return replace(view, mode="capture", banner=prompt.text, say=say)
        self.finished = True
        if found := shots.from_samples(self.poses.model, prompt.samples, crop=self._crop):
            view.notice = report.teach(self.poses, self._capture.pose, found)
            view.sound = "done"
            self._on_taught()
        else:
            view.notice = "I saw nobody, so nothing was taught."
        view.say = [view.notice]
        return view


class RoutineMode(Mode):
    """Lead the person through a routine, recognising only its own `poses`."""

    def __init__(self, routine: Routine, poses: fsct.Library, log: PracticeLog) -> None:
        self.poses = poses
        self._coach = Coach(poses)
        self._run = Run(routine)
        self._log = log
        self._skip_requested = False

    def update(self, frame: np.ndarray, result: fsct.Result, seconds: float) -> View:
        run = self._run
        feedback = self._coach.update(result, seconds, run.step.pose)
        steps_recorded = len(run.practice.entries)
        call = run.skip() if self._skip_requested else run.update(feedback, seconds)
        self._skip_requested = False
        view = view_of(feedback)
        view.say = [call.say] if call.say else view.say
        view.sound = call.sound
        if run.finished:
            self.finished = True
            return view
        if len(run.practice.entries) > steps_recorded:
            self._log.save(run.practice)
        view.mode = "routine"
        view.timer = math.ceil(run.remaining)
        view.banner = "Paused" if run.paused else run.step.title
        view.tally = f"Step {run.index + 1} of {len(run.routine.steps)}"
        if run.step.timed:
            view.label, view.status = run.step.pose, "ok"
        return view

    def skip(self) -> None:
        self._skip_requested = True

    def leave(self) -> history.Practice:
        self._run.stop()
        self._log.save(self._run.practice)
        return self._run.practice
