from datetime import datetime, timedelta

import numpy as np
import pytest

from fsct import FsctError
from fsct.coaching import history
from fsct.coaching.routines.routine import Step
from fsct_app.session import Session, Studio
from fsct_app.views.words import clock
from tests.fsct.tracking.scenes import HEIGHT, WIDTH, Figure, alive, count_runs, room
from tests.support import picture


def watch(session, pose, start, seconds):
    return [session.update(picture(pose), start + i / 2) for i in range(2 * seconds)]


def test_a_capture_returns_to_free_practice_with_the_users_own_poses(library):
    session = Session(Studio(library))
    session.use_starters(True)
    session.capture("jump")
    views = watch(session, "star", 0, 9)
    assert (views[0].mode, views[0].banner, views[0].starters) == ("capture", "5", True)
    assert (views[-1].mode, views[-1].label, views[-1].starters) == ("practice", "jump", False)
    assert [view.notice[:13] for view in views if view.notice] == ["Learnt “jump”"]


def test_a_routine_that_a_capture_interrupts_is_summarised_once(library):
    studio = Studio(library)
    studio.routines.save("Flow", [Step("tree", 1), Step("warrior", 60)])
    session = Session(studio)
    session.start_routine("Flow")
    assert watch(session, "tree", 0, 3)[-1].tally == "Step 2 of 2"
    session.capture("jump")
    first, second = watch(session, "tree", 3, 1)
    assert (first.mode, first.summary.done, second.summary) == ("capture", 1, None)
    assert [practice.routine for practice in history.load(library)] == ["Flow"]


def test_a_refused_command_leaves_the_mode_as_it_was(library):
    session = Session(Studio(library))
    session.start_routine("Beginner flow")
    for command in (session.capture, session.start_routine):
        with pytest.raises(FsctError):
            command(" ")
    assert session.update(picture("tree"), 0).mode == "routine"


def test_free_practice_is_stamped_with_the_start_of_its_first_hold(library):
    session = Session(Studio(library))
    for seconds in range(0, 13, 4):
        session.update(picture("tree"), 1000 + seconds)
    ended = datetime.now().astimezone()
    session.stop()
    (practice,) = history.load(library)
    assert practice.held == 12
    assert datetime.fromisoformat(practice.started) <= ended - timedelta(seconds=12)


def test_a_timer_shows_the_seconds_that_have_passed():
    assert [clock(seconds) for seconds in (0.9, 59.9, 60)] == ["0:00", "0:59", "1:00"]


NEAR, FAR = Figure("warrior", 0.3, scale=0.42), Figure("tree", 0.75, clothes=1, scale=0.3)


def play(session, start, *stretches):
    """Each stretch is its figures and its seconds. Returns the last view."""
    casts = [figures for figures, seconds in stretches for _ in range(round(5 * seconds))]
    for i, figures in enumerate(casts):
        view = session.update(room(*(alive(f, 5 * i) for f in figures)), start + i / 5)
    return view


def test_a_chosen_person_is_coached_from_zero_and_waited_for(library):
    session = Session(Studio(library, people=4))
    view = play(session, 0, ([NEAR, FAR], 4))
    assert [(tag.text, tag.coached) for tag in view.tags] == [
        ("1 warrior", True),
        ("2 tree", False),
    ]
    session.people.choose_at(FAR.x * WIDTH, 0.6 * HEIGHT)
    view = play(session, 4, ([NEAR, FAR], 1))
    assert (view.label, view.timer) == ("tree", pytest.approx(0.8))
    view = play(session, 5, ([NEAR], 2))
    assert (view.status, view.timer, view.tags[0].coached) == ("no_person", None, False)
    assert view.banner.startswith("Waiting for person 2")
    assert play(session, 7, ([NEAR, FAR], 1.4)).label == "tree"
    session.stop()
    (practice,) = history.load(library)
    assert [(entry.pose, round(entry.held)) for entry in practice.entries] == [("warrior", 4)]


def test_the_choice_survives_a_crossing(library):
    session = Session(Studio(library, people=2))
    path = [0.25] * 3 + [*np.linspace(0.25, 0.75, 45)] + [0.75] * 9
    for i, x in enumerate(path):
        view = session.update(room(Figure("mountain", x), Figure("mountain", 1 - x, 1)), i / 15)
        if i == 0:
            session.people.choose_at(x * WIDTH, 0.6 * HEIGHT)  # the one who passes behind
    assert view.body[0][0] == pytest.approx(0.75 * WIDTH, abs=20)


def test_a_capture_keeps_the_choice_and_teaches_that_person_alone(library, model):
    session, star = Session(Studio(library, people=2)), FAR._replace(pose="star")
    play(session, 0, ([NEAR, star], 0.2))
    session.people.choice.choose_next()
    session.capture("jump")
    view = play(session, 1, ([NEAR, star], 9))
    assert [(tag.text, tag.coached) for tag in view.tags] == [
        ("1 warrior", False),
        ("2 jump", True),
    ]
    for example in library.examples("jump"):
        assert [result.label for result in library.classify_all(example.picture)] == ["jump"]


def test_a_still_pose_runs_no_network_and_is_still_timed_and_judged(library, model, monkeypatch):
    session = Session(Studio(library))
    watch(session, "tree", 0, 1)
    runs = count_runs(model, monkeypatch)
    views = [session.update(picture("tree"), seconds) for seconds in np.arange(1, 4, 0.1)]
    assert set(runs) == {"motion"}
    assert views[-1].timer == pytest.approx(3.9)
    assert min(view.form for view in views) > 90
