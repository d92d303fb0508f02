"""Holds, cues, captures and routines: results and times in, with no camera."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsct.coaching.capture import COUNTDOWN, Capture
from fsct.coaching.coach import CUE_GAP, Coach
from fsct.coaching.routines.routine import Routine, Step, library_of
from fsct.coaching.routines.run import PATIENCE, Run
from fsct.coaching.segments import Segmenter
from fsct.mannequin import STANCES, body
from tests.support import seen

POSES = {pose: [body(STANCES[pose])] for pose in ("tree", "warrior")}
AWAY, OTHER, TREE, WARRIOR = seen(""), seen(None), seen("tree"), seen("warrior")


@pytest.fixture(scope="module")
def poses(model):
    return library_of(model, POSES)


def stream(*stretches):
    results = [result for result, seconds in stretches for _ in range(round(10 * seconds))]
    return [(result, i / 10) for i, result in enumerate(results)]


def coached(poses, *stretches):
    coach = Coach(poses)
    return [coach.update(*frame) for frame in stream(*stretches)]


def test_a_wobble_is_forgiven_and_a_break_is_not(poses):
    last = coached(poses, (TREE, 2), (OTHER, 0.4), (AWAY, 0.3), (TREE, 2))[-1]
    assert (round(last.hold.seconds), last.holds, last.repetitions) == (5, 1, 1)
    last = coached(poses, (TREE, 4), (OTHER, 2), (TREE, 1))[-1]
    assert (round(last.hold.seconds), last.holds, last.repetitions) == (1, 1, 2)


def test_a_foot_down_does_not_end_a_hold_but_a_stalled_camera_does(poses):
    coach = Coach(poses)
    for frame in stream((TREE, 4), (WARRIOR, 0.8), (TREE, 1)):
        last = coach.update(*frame)
    assert round(last.hold.seconds) == 6
    assert coach.update(TREE, 1800).ended is last.hold
    assert round(last.hold.seconds) == 6


def test_quick_changes_between_two_poses_count_as_repetitions(poses):
    assert coached(poses, *[(WARRIOR, 0.7), (TREE, 0.7)] * 4)[-1].repetitions == 4


def test_one_lost_frame_does_not_change_the_label(poses):
    assert {f.result.label for f in coached(poses, (TREE, 1), (AWAY, 0.1), (TREE, 1))} == {"tree"}


FAULTS = [
    seen("warrior", replace(STANCES["warrior"], **{arm: (a, a)}))
    for arm, a in (("left_arm", 50), ("right_arm", -50))
]


@given(
    st.lists(
        st.tuples(st.sampled_from([*FAULTS, WARRIOR, OTHER, AWAY]), st.floats(0.1, 4)), max_size=6
    )
)
def test_cues_are_five_seconds_apart(poses, stretches):
    spoken = [
        i / 10 for i, f in enumerate(coached(poses, (FAULTS[0], 1.5), *stretches)) if f.announce
    ]
    assert spoken
    assert all(b - a >= CUE_GAP - 1e-6 for a, b in pairwise(spoken))


def test_two_equal_faults_still_give_a_cue(poses):
    low = [
        seen("warrior", replace(STANCES["warrior"], left_arm=(a, a), right_arm=(-b, -b)))
        for a, b in ((45, 55), (55, 45))
    ]
    assert sum(f.announce for f in coached(poses, *[(low[0], 0.5), (low[1], 0.5)] * 3)) == 1


@given(
    st.lists(
        st.tuples(
            st.sampled_from([TREE, WARRIOR, OTHER, AWAY]), st.sampled_from([0.1, 0.3, 0.6, 3.5])
        ),
        max_size=8,
    )
)
def test_segments_never_overlap(poses, stretches):
    segmenter = Segmenter(poses)
    for frame in stream(*stretches, (TREE, 2), (WARRIOR, 0.3), (AWAY, 2)):
        segmenter.update(*frame)
    segments = segmenter.finish()
    assert segments
    assert all(a.start < a.end <= b.start for a, b in pairwise(segments))


def test_a_cue_goes_once_it_is_followed(poses):
    feedback = coached(poses, (FAULTS[0], 2), (WARRIOR, 2))
    assert (feedback[19].cue.text, feedback[-1].cue) == ("Raise your left arm", None)


def test_a_recording_becomes_segments(poses):
    segmenter = Segmenter(poses)
    for frame in stream(
        (AWAY, 1), (TREE, 3), (WARRIOR, 0.2), (TREE, 1), (WARRIOR, 2), (AWAY, 3), (TREE, 1)
    ):
        segmenter.update(*frame)
    found = [(s.pose, round(s.start), round(s.end)) for s in segmenter.finish()]
    assert found == [("tree", 1, 5), ("warrior", 5, 7), ("tree", 10, 11)]


def captured(*stretches):
    """When the capture ended, the numbers of the frames that it kept, and what it said."""
    capture, said = Capture("pose"), []
    for i, (result, seconds) in enumerate(stream(*stretches)):
        prompt = capture.update(np.array(i), result, seconds)
        said += filter(None, [prompt.say])
        if prompt.samples is not None:
            return seconds, [int(frame) for frame, _ in prompt.samples], said
    pytest.fail("it waited for ever")


def test_capture_counts_down_and_waits_for_stillness():
    _, kept, said = captured((OTHER, COUNTDOWN), *[(WARRIOR, 0.5), (OTHER, 0.5)] * 2, (TREE, 5))
    assert said == ["5", "4", "3", "2", "1", "Hold still"]
    assert len(set(kept)) == 5
    assert min(kept) >= 70


def test_capture_mentions_missing_feet_and_goes_on():
    cut_off = seen("tree")
    cut_off.body[27:, 2] = 0
    _, kept, said = captured((cut_off, 12))
    assert kept
    assert "I can't see your feet. Step back if you can" in said


def test_capture_never_waits_for_ever():
    assert captured(*[(WARRIOR, 0.3), (TREE, 0.3)] * 40)[1]
    (late := seen("tree")).body[27:, 2] = 0
    assert captured((AWAY, 16), (late, 5))[1]
    assert captured((AWAY, 20))[1] == []


def practised(poses, steps, *stretches):
    run, coach, calls = Run(Routine("Test", steps, POSES)), Coach(poses), []
    for result, seconds in stream(*stretches):
        if not run.finished:
            call = run.update(coach.update(result, seconds, run.step.pose), seconds)
            calls += filter(None, [call.sound, call.say])
    return run, calls


def test_a_routine_works_by_ear(poses):
    steps = [Step("tree", 3, "left"), Step("Rest", 2, timed=True)]
    run, calls = practised(poses, steps, (OTHER, 2), (TREE, 3.2), (AWAY, 3))
    assert calls[:-1] == [
        "tree, left side. 3 seconds.",
        "start",
        "end",
        "Rest. 2 seconds.",
        "start",
        "done",
    ]
    assert [(e.outcome, e.held) for e in run.practice.entries] == [("held", 3), ("timed", 2)]


def test_a_routine_pauses_while_the_user_is_away(poses):
    run, calls = practised(poses, [Step("tree", 5)], (TREE, 2), (AWAY, 60), (TREE, 1))
    assert not run.finished
    assert run.remaining == pytest.approx(2, abs=0.4)
    assert [call.split(".")[0] for call in calls[2:]] == ["Paused", "Welcome back"]


def test_a_routine_moves_on_from_a_pose_that_it_does_not_see(poses):
    run, _ = practised(poses, [Step("tree", 5), Step("warrior", 1)], (WARRIOR, PATIENCE + 2))
    assert [entry.outcome for entry in run.practice.entries] == ["skipped", "held"]


def test_a_slow_start_and_a_fall_do_not_add_up_to_a_skip(poses):
    run, _ = practised(poses, [Step("tree", 10)], (OTHER, 17), (TREE, 5), (OTHER, 6), (TREE, 6))
    assert run.practice.done == 1


def test_staying_on_one_side_does_not_count_for_the_other(poses):
    steps = [Step("tree", 2, "left"), Step("tree", 2, "right")]
    assert not practised(poses, steps, (TREE, 8))[0].finished
    assert practised(poses, steps, (TREE, 3), (seen("tree", STANCES["tree"].mirrored()), 3))[
        0
    ].finished
