from contextlib import closing
from itertools import count
from threading import Barrier, Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsct.system import parallel


@given(st.lists(st.integers()), st.integers(1, 4), st.integers(1, 3))
def test_answers_keep_their_order(items, workers, ahead):
    assert list(parallel.ordered(str, items, workers=workers, ahead=ahead)) == [*map(str, items)]
    assert list(parallel.prefetched(iter(items))) == items


def test_workers_run_side_by_side():
    meeting = Barrier(2, timeout=60)
    assert sorted(parallel.ordered(lambda _: meeting.wait(), "ab", workers=2)) == [0, 1]


def test_only_a_few_items_are_taken_in_advance():
    endless = count()
    with closing(parallel.ordered(str, endless, workers=2, ahead=3)) as answers:
        assert next(answers) == "0"
    assert next(endless) == 6


def test_an_error_comes_in_its_turn():
    answers = parallel.prefetched(1 / n for n in (2, 1, 0, 4))
    assert [next(answers), next(answers)] == [0.5, 1]
    with pytest.raises(ZeroDivisionError):
        next(answers)


def test_long_work_is_told_when_nobody_waits_for_it():
    leaving, started, told = Event(), Barrier(2, timeout=60), []

    def work(long):
        started.wait()
        told.append(long and leaving.wait(60))

    with closing(parallel.ordered(work, [False, True], workers=2, leaving=leaving)) as answers:
        next(answers)
    assert told == [False, True]
