from datetime import datetime, timedelta

from fsct.coaching import history
from fsct_app.session import Session, Studio
from fsct_app.views.words import clock
from tests.support import picture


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
