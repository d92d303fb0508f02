"""One person in front of one camera: frames and commands in, views out."""

import math
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np

import fsct
from fsct.coaching import history, starters
from fsct.coaching.capture import Capture, out_of_frame
from fsct.coaching.coach import STUDY_EVERY, Coach, Feedback
from fsct.coaching.holds import HOLD, Hold
from fsct.coaching.routines.routine import library_of
from fsct.coaching.routines.run import Run
from fsct.coaching.routines.saved import Shelf
from fsct.library.names import clean_name
from fsct_app import teaching
from fsct_app.views.view import View, view_of

_BREAK = 1800  # seconds without a hold, after which free practice counts as a new one


class Studio:
    """What all sessions share: the user's library, and the starters beside it."""

    def __init__(self, library: fsct.Library) -> None:
        self.library, self.model, self.shelf = library, library.model, Shelf(library)
        self.knows_bodies = self.model.manifest.finds_people

    @cached_property
    def starters(self) -> fsct.Library:
        return library_of(self.model, starters.poses())

    def offers_starters(self) -> bool:
        return self.knows_bodies and not self.library.poses


class Session:
    """A `demo` shows the starters and stores nothing. A `replay` of a file adds no history."""

    def __init__(self, studio: Studio, *, demo: bool = False, replay: bool = False) -> None:
        self._studio, self._demo, self._replay = studio, demo, demo or replay
        self._starters = studio.offers_starters() or (demo and studio.knows_bodies)
        self._capture: Capture | None = None
        self._run: Run | None = None
        self._skip = False
        self._summary: history.Practice | None = None
        self._practice, self._began, self._last_held = history.Practice(), 0.0, -math.inf
        self._latest = 0.0, datetime.now().astimezone()  # a frame's time, and the time of day then
        self._watch(self._chosen())

    def use_starters(self, wanted: bool) -> None:
        self.stop()
        self._starters = wanted and self._studio.knows_bodies
        self._watch(self._chosen())

    def capture(self, pose: str) -> None:
        if self._demo:
            raise fsct.FsctError("Start your own camera to teach a pose.")
        capture = Capture(clean_name(pose))
        self.stop()
        self._capture = capture

    def start_routine(self, name: str) -> None:
        routine = self._studio.shelf.find(name)
        poses = library_of(self._studio.model, routine.poses)
        self.stop()
        self._run = Run(routine)
        self._watch(poses)

    def skip(self) -> None:
        self._skip = self._run is not None

    def stop(self) -> None:
        """End a capture, a routine or a hold. What was practised is kept."""
        self._capture = None
        ended = self._coach.timer.finish()
        if (run := self._run) is None:
            self._log(ended)
            return
        run.stop()
        self._run, self._summary = None, run.practice
        self._watch(self._chosen())
        self._save(run.practice)

    def update(self, frame: np.ndarray, seconds: float) -> View:
        self._latest = seconds, datetime.now().astimezone()
        result = self._tracker.update(frame, seconds)
        if self._capture:
            view = self._teach(self._capture, frame, result, seconds)
        elif self._run:
            view = self._lead(
                self._run, self._coach.update(result, seconds, self._run.step.pose), seconds
            )
        else:
            view = view_of(feedback := self._coach.update(result, seconds))
            self._log(feedback.ended)
            if cut_off := out_of_frame(result.body):
                view.banner = f"I can't see your {cut_off}"
        view.starters, view.summary, self._summary = self._starters, self._summary, None
        return view

    def _chosen(self) -> fsct.Library:
        return self._studio.starters if self._starters else self._studio.library

    def _watch(self, library: fsct.Library) -> None:
        self._tracker, self._coach = library.tracker(STUDY_EVERY), Coach(library)

    def _teach(
        self, capture: Capture, frame: np.ndarray, result: fsct.Result, seconds: float
    ) -> View:
        prompt = capture.update(frame, result, seconds)
        view = view_of(Feedback(result, None, None, False, None, 0, 0, None))
        if prompt.frames is None:
            return replace(
                view, mode="capture", banner=prompt.text, say=[prompt.say] if prompt.say else []
            )
        self._capture = None
        if shots := teaching.usable(self._studio.model, prompt.frames):
            notice = teaching.teach(self._studio.library, capture.pose, shots)
            self.use_starters(False)
        else:
            notice = "I saw nobody, so nothing was taught."
        return replace(view, notice=notice, say=[notice], sound="done" if shots else None)

    def _lead(self, run: Run, feedback: Feedback, seconds: float) -> View:
        recorded = len(run.practice.entries)
        call = run.skip() if self._skip else run.update(feedback, seconds)
        self._skip = False
        view = view_of(feedback)
        view.say, view.sound = [call.say] if call.say else view.say, call.sound
        if run.finished:
            self.stop()
            return view
        if len(run.practice.entries) > recorded:
            self._save(run.practice)
        view.mode, view.timer = "routine", math.ceil(run.remaining)
        view.banner = "Paused" if run.paused else run.step.title
        view.tally = f"Step {run.index + 1} of {len(run.routine.steps)}"
        if run.step.timed:
            view.label, view.status = run.step.pose, "ok"
        return view

    def _log(self, hold: Hold | None) -> None:
        if hold and hold.seconds >= HOLD:
            if hold.start - self._last_held > _BREAK:
                seconds, moment = self._latest
                started = (moment - timedelta(seconds=seconds - hold.start)).isoformat()
                self._practice, self._began = history.Practice(started=started), hold.start
            self._last_held = hold.end
            start, end = hold.start - self._began, hold.end - self._began
            self._practice.entries.append(
                history.Entry(hold.pose, None, start, end, hold.seconds, hold.form, "held")
            )
            self._save(self._practice)

    def _save(self, practice: history.Practice) -> None:
        if practice.entries and not self._replay:
            history.save(self._studio.library, practice)
