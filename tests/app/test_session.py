from datetime import datetime, timedelta

import pytest

from fsct import FsctError
from fsct.coaching import history
from fsct.coaching.routines.routine import Step
from fsct_app.session import Session, Studio
from fsct_app.views.words import clock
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
