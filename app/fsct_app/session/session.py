"""Frames and commands in, views out."""

import numpy as np

import fsct
from fsct.coaching import history
from fsct.coaching.routines.routine import library_of
from fsct.library.names import clean_name
from fsct_app.session.modes import CaptureMode, Mode, PracticeMode, RoutineMode
from fsct_app.session.people import People
from fsct_app.session.practice_log import PracticeLog
from fsct_app.session.studio import Studio
from fsct_app.views.view import View


class Session:
    """Always in one mode. It starts in free practice, and returns there when another mode ends.

    A `demo` shows the starters and stores nothing. A `replay` of a file adds no history.
    """

    def __init__(self, studio: Studio, *, demo: bool = False, replay: bool = False) -> None:
        self._studio = studio
        self._demo = demo
        self._log = PracticeLog(studio.library, enabled=not (demo or replay))
        self._unshown_summary: history.Practice | None = None
        self._starters = studio.offers_starters() or (demo and studio.finds_people)
        self._mode: Mode = self._free_practice()
        self.people = self._follow(everyone=studio.starts_with_everyone)

    def update(self, frame: np.ndarray, seconds: float) -> View:
        mode = self._mode
        result = self.people.update(frame, seconds, mode.poses)
        if not isinstance(mode, PracticeMode):  # nobody else takes over a capture or a routine
            self.people.choice.keep()
        try:
            view = mode.update(frame, result, seconds)
        finally:
            if mode.finished:
                self.stop()
        self.people.add_tags(frame, view)
        view.starters = self._starters
        view.summary, self._unshown_summary = self._unshown_summary, None
        return view

    def use_starters(self, wanted: bool) -> None:
        self._starters = wanted and self._studio.finds_people
        self.stop()

    def show_everyone(self, wanted: bool) -> None:
        """Or else only the one who is practising. A change ends what is in progress."""
        if wanted and not self._studio.finds_people:
            raise fsct.FsctError("This bundle looks at whole pictures, and cannot find people.")
        if wanted != self.people.everyone:
            self.stop()
            self.people = self._follow(everyone=wanted)

    def capture(self, pose: str) -> None:
        if self._demo:
            raise fsct.FsctError("Start your own camera to teach a pose.")
        library, crop = self._studio.library, self.people.everyone
        self._enter(CaptureMode(library, clean_name(pose), self._use_own_poses, crop=crop))

    def start_routine(self, name: str) -> None:
        routine = self._studio.routines.find(name)
        poses = library_of(self._studio.model, routine.poses)
        self._enter(RoutineMode(routine, poses, self._log))

    def skip(self) -> None:
        """Move on to a routine's next step."""
        self._mode.skip()

    def stop(self) -> None:
        """End a capture, a routine or a hold. What was practised is kept."""
        self._enter(self._free_practice())

    def _enter(self, mode: Mode) -> None:
        previous, self._mode = self._mode, mode
        self._unshown_summary = previous.leave() or self._unshown_summary

    def _free_practice(self) -> PracticeMode:
        poses = self._studio.starters if self._starters else self._studio.library
        return PracticeMode(poses, self._log)

    def _follow(self, *, everyone: bool) -> People:
        return People(self._mode.poses, self._studio.most_people if everyone else 1)

    def _use_own_poses(self) -> None:
        self._starters = False
