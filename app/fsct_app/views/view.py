"""All that is shown and said for one frame. The page and the window draw the same view."""

from dataclasses import dataclass, field
from itertools import islice

from fsct.coaching.coach import Feedback
from fsct.coaching.history import Practice
from fsct.result import Result
from fsct.wording import count
from fsct_app.views.tags import Tag

_SCORES_SHOWN = 3
_WITHOUT_LABEL = {"unknown": "No pose I know", "no_person": "Step into view"}


@dataclass
class View:
    """Points are pixels of the frame as the camera gave it, never mirrored."""

    status: str
    label: str
    scores: list[tuple[str, float]]
    body: list[list[float]] | None  # x, y and visibility
    ghost: list[list[float]] | None = None  # the taught pose, at the body's place and size
    form: int | None = None
    cue: str | None = None
    timer: float | None = None  # seconds held, or left of a routine's step
    tally: str | None = None  # holds and repetitions, or the routine's step number
    say: list[str] = field(default_factory=list)
    mode: str = "practice"  # or "capture" or "routine"
    starters: bool = False
    banner: str | None = None  # a countdown, a request, or the routine's step
    sound: str | None = None
    notice: str | None = None  # a capture's outcome, given once
    summary: Practice | None = None  # given once, as a routine ends
    # Only where everyone is shown. All of the above is then about the one who is coached.
    tags: list[Tag] | None = None
    margin: int = 0  # pixels above the picture, in which tags may lie


def view_of_result(result: Result) -> View:
    """Who is there and in which pose, without coaching."""
    return View(
        status=result.status,
        label=result.label or _WITHOUT_LABEL[result.status],
        scores=list(islice(result.scores.items(), _SCORES_SHOWN)),
        body=None if result.body is None else result.body[:, :3].astype(float).round(2).tolist(),
    )


def view_of(feedback: Feedback) -> View:
    view = view_of_result(feedback.result)
    if form := feedback.form:
        view.ghost = form.ghost.astype(float).round(1).tolist()
        view.form = form.score
    if cue := feedback.cue:
        view.cue = cue.text
        view.say = [cue.text] if feedback.announce else []
    if feedback.hold:
        view.timer = feedback.hold.seconds
        view.tally = f"{count(feedback.holds, 'hold')} · {count(feedback.repetitions, 'rep')}"
    return view
