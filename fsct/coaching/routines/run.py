"""Lead someone through a routine, with spoken prompts and sounds."""

from dataclasses import dataclass

from fsct.coaching.coach import Feedback
from fsct.coaching.history import Entry, Practice
from fsct.coaching.holds import REPETITION, WOBBLE
from fsct.coaching.routines.routine import Routine, Step

# All are seconds.
PATIENCE = 20.0  # a step is skipped after this long in view but not in the pose
_PAUSE_AFTER = 1.5  # out of view
_END_AFTER = 180.0  # out of view
_LONGEST_FRAME = 1.0  # a longer gap is a stalled camera, and does not count as practice


@dataclass(frozen=True)
class Announcement:
    """What to say, and which `sound` to make: "start", "end" or "done"."""

    say: str | None = None
    sound: str | None = None


class Run:
    """One pass through a routine. Feed it the coach's feedback on each frame."""

    def __init__(self, routine: Routine) -> None:
        self.routine = routine
        self.practice = Practice(routine.name, len(routine.steps))
        self.index = 0
        self.finished = False
        self._last_frame: float | None = None
        self._clock = 0.0
        self._person: int | None = None
        self._side: bool | None = None  # the side that was last seen in the pose
        self._side_held: bool | None = None  # the side that the step before used up
        self._begin_step()

    def _begin_step(self) -> None:
        self.holding = self.paused = False
        self._start = self._clock
        self._held = 0.0
        self._out_of_pose = WOBBLE  # seconds since the pose was last seen
        self._waited = 0.0  # seconds that count against PATIENCE
        self._away = 0.0  # seconds out of view
        self._scores: list[int] = []

    @property
    def step(self) -> Step:
        return self.routine.steps[self.index]

    @property
    def remaining(self) -> float:
        return max(self.step.seconds - self._held, 0)

    def update(self, feedback: Feedback, seconds: float) -> Announcement:
        if self._last_frame is None:
            self._last_frame = seconds
            return Announcement(self._step_in_words())
        passed, self._last_frame = min(max(seconds - self._last_frame, 0), _LONGEST_FRAME), seconds
        self._clock += passed
        self._restart_for_another_person(feedback.result.person)
        if not self.step.timed and (prompt := self._pause(feedback, passed)):
            return prompt
        self._count_time(feedback, passed)
        if self._held >= self.step.seconds:
            return self._advance("timed" if self.step.timed else "held")
        if self._waited >= PATIENCE:
            return self._advance("skipped")
        if self._held >= REPETITION and not self.holding:
            self.holding = True
            return Announcement(sound="start")
        return Announcement()

    def skip(self) -> Announcement:
        return self._advance("skipped")

    def stop(self) -> None:
        """End early; the part of the step that was held still counts."""
        if not self.finished and self.holding:
            self._record("skipped")
        self.finished = True

    def _restart_for_another_person(self, person: int | None) -> None:
        """Nobody continues another's hold."""
        if person is None or person == self._person:
            return
        if self._person is not None and not self.step.timed:
            paused = self.paused
            self._begin_step()
            self.paused, self._side_held = paused, None
        self._person = person

    def _pause(self, feedback: Feedback, passed: float) -> Announcement | None:
        if feedback.result.status != "no_person":
            resumed, self.paused, self._away = self.paused, False, 0.0
            return Announcement(f"Welcome back. {self.step.title}.") if resumed else None
        self._away += passed
        if self._away >= _END_AFTER:
            self.stop()
            return Announcement("I have ended the routine.", "done")
        if self._away >= _PAUSE_AFTER and not self.paused:
            self.paused = True
            return Announcement("Paused. Step into view to go on.")
        return Announcement()

    def _count_time(self, feedback: Feedback, passed: float) -> None:
        form, in_pose = feedback.form, feedback.result.label == self.step.pose
        # After one side of a pose, staying put is not the other side.
        if not in_pose or (form and form.other_side != self._side_held):
            self._side_held = None
        if self.step.timed or (in_pose and self._side_held is None):
            self._out_of_pose = 0.0
            self._waited = 0.0 if self.holding else self._waited
            self._side = form.other_side if form else None
            self._scores += [form.score] if form and not self.step.timed else []
        else:
            self._out_of_pose += passed
        if self._out_of_pose < (WOBBLE if self.holding else 1e-9):
            self._held += passed
        else:
            self._waited += passed
            if not self.holding:
                self._held = 0.0

    def _record(self, outcome: str) -> None:
        form = round(sum(self._scores) / len(self._scores)) if self._scores else None
        held = min(self._held, self.step.seconds)
        entry = Entry(self.step.pose, self.step.side, self._start, self._clock, held, form, outcome)
        self.practice.entries.append(entry)

    def _advance(self, outcome: str) -> Announcement:
        self._record(outcome)
        lead, done = "Let's move on. " if outcome == "skipped" else "", self.step
        if self.index + 1 == len(self.routine.steps):
            self.finished = True
            return Announcement("That is the end of the routine. Well done.", "done")
        self.index += 1
        self._begin_step()
        changes_side = done.pose == self.step.pose and done.side != self.step.side
        self._side_held = self._side if changes_side and outcome == "held" else None
        return Announcement(lead + self._step_in_words(), None if outcome == "skipped" else "end")

    def _step_in_words(self) -> str:
        return f"{self.step.title}. {self.step.seconds:g} seconds."
