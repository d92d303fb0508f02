"""Whom to coach, and that nothing passes from one person to another."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsct.coaching.capture import COUNTDOWN, Capture
from fsct.coaching.choice import Choice
from fsct.coaching.coach import Coach
from fsct.coaching.routines.routine import Routine, Step, library_of
from fsct.coaching.routines.run import Run
from fsct.coaching.segments import GroupSegmenter
from fsct.skeleton import PIXELS
from fsct.tracking.settings import ID_MEMORY
from tests.fsct.coaching.test_timing import AWAY, POSES, stream
from tests.support import seen


def person(number, pose="tree", size=1.0):
    result = seen(pose)
    result.body[:, PIXELS] = size * result.body[:, PIXELS] + (700 * number, 0)
    return replace(result, person=number)


ANN, BOB, NEWCOMER, GIANT = person(1), person(2, size=1.2), person(3), person(4, size=2)


@pytest.fixture(scope="module")
def poses(model):
    return library_of(model, POSES)


def coached(*stretches, chosen=None):
    """Who is coached at the end of each stretch. The user chooses after the first."""
    choice, found, now = Choice(), [], 0.0
    for people, seconds in stretches:
        for _ in range(round(10 * seconds)):
            result, now = choice.update(people, now), now + 0.1
        found.append(result.person)
        if len(found) == 1:
            choice.choose(chosen)
    return found


def test_the_largest_is_coached_until_someone_much_larger_stays():
    passing, staying = ([ANN, BOB, GIANT], 2), ([ANN, BOB, GIANT], 4)
    assert coached(([ANN, BOB], 1), passing, ([ANN, BOB], 1), staying) == [2, 2, 2, 4]
    assert coached(([ANN], 1), ([ANN, BOB], 9)) == [1, 1]
    assert coached(([ANN, BOB], 1), staying, chosen=1) == [2, 1]


def test_whoever_is_out_of_sight_is_waited_for():
    stretches = ([ANN, BOB], 1), ([ANN, NEWCOMER], 2.5), ([ANN, BOB], 1), ([ANN], ID_MEMORY + 1)
    assert coached(*stretches) == [2, None, 2, 1]


def test_only_a_newcomer_takes_the_place_of_a_chosen_person():
    assert coached(([ANN, BOB], 1), ([BOB], 60), ([BOB, NEWCOMER], 1), chosen=1) == [2, None, 3]


def test_a_click_chooses_the_person_under_it_and_tab_goes_round():
    choice, chosen = Choice(), []
    choice.update([ANN, BOB, NEWCOMER], 0)
    for point in (ANN.landmarks[0], (5000, 5000), NEWCOMER.landmarks[27]):
        choice.choose_at(*point)
        chosen.append(choice.person)
    for _ in range(2):
        choice.choose_next()
        chosen.append(choice.person)
    assert chosen == [1, 1, 3, 1, 2]


@given(st.lists(st.tuples(st.sampled_from([ANN, BOB, AWAY]), st.floats(0.1, 2)), max_size=8))
def test_no_hold_spans_two_people(poses, stretches):
    coach, owners = Coach(poses), {}
    for result, seconds in stream(*stretches):
        if (hold := coach.update(result, seconds).hold) and result.person:
            assert owners.setdefault(hold.start, result.person) == result.person


def test_another_person_starts_a_routines_step_again(poses):
    run, coach = Run(Routine("Test", [Step("tree", 5)], POSES)), Coach(poses)
    for result, seconds in stream((ANN, 4), (BOB, 2)):
        run.update(coach.update(result, seconds), seconds)
    assert run.remaining == pytest.approx(3, abs=0.2)


def test_a_capture_keeps_one_persons_frames():
    capture = Capture("pose")
    frames = stream((ANN, COUNTDOWN + 1), (BOB, 2))
    prompts = (capture.update(np.array(r.person), r, seconds) for r, seconds in frames)
    samples = next(prompt.samples for prompt in prompts if prompt.samples)
    assert {int(sample.frame) for sample in samples} == {2}


def test_each_person_has_segments_of_their_own(poses):
    segmenter, idle, glimpse = GroupSegmenter(poses), person(3, None), person(4, None)
    casts = ([ANN, BOB, idle], 2), ([person(2, "warrior")], 3), ([ANN], 1), ([ANN, glimpse], 0.3)
    for people, seconds in stream(*casts):
        segmenter.update(people, seconds)
    segments = segmenter.finish()
    assert [(s.person, s.pose, round(s.start), round(s.end)) for s in segments] == [
        (1, "tree", 0, 2),
        (1, "tree", 5, 6),
        (2, "tree", 0, 2),
        (2, "warrior", 2, 5),
    ]
    assert segments[2].box == pytest.approx(BOB.box)
    assert segmenter.without_pose() == {3: idle.box}
