"""All that is shown and said for one frame. The page and the window draw the same view."""

from dataclasses import dataclass, field
from itertools import islice

from fsct.coaching.coach import Feedback
from fsct.coaching.history import Practice
from fsct_app.views.words import count

_WITHOUT_LABEL = {"unknown": "No pose I know", "no_person": "Step into view"}


@dataclass
class View:
    """Points are pixels of the frame as the camera gave it, never mirrored."""

    status: str
    label: str
    scores: list[tuple[str, float]]
    body: list[list[float]] | None  # x, y and visibility
    ghost: list[list[float]] | None
    form: int | None
    cue: str | None
    timer: float | None  # seconds held, or left of a routine's step
    tally: str | None
    say: list[str] = field(default_factory=list)
    mode: str = "practice"  # or "capture" or "routine"
    starters: bool = False
    banner: str | None = None  # a countdown, a request, or the routine's step
    sound: str | None = None
    notice: str | None = None  # news, given once
    summary: Practice | None = None  # given once, as a routine ends


def view_of(feedback: Feedback) -> View:
    result, form, cue = feedback.result, feedback.form, feedback.cue
    tally = f"{count(feedback.holds, 'hold')} · {count(feedback.repetitions, 'rep')}"
    return View(
        status=result.status,
        label=result.label or _WITHOUT_LABEL[result.status],
        scores=list(islice(result.scores.items(), 3)),
        body=None if result.body is None else result.body[:, :3].astype(float).round(2).tolist(),
        ghost=form.ghost.astype(float).round(1).tolist() if form else None,
        form=form.score if form else None,
        cue=cue.text if cue else None,
        timer=feedback.hold.seconds if feedback.hold else None,
        tally=tally if feedback.hold else None,
        say=[cue.text] if cue and feedback.announce else [],
    )
