from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.accuracy.cues import POSES, faults
from fsct.coaching import starters
from fsct.coaching.cues import is_safe
from fsct.coaching.form import Reference
from fsct.coaching.limbs import UPPER_ARM
from fsct.mannequin import STANCES, Person, Scene, Stance, body
from tests.support import FAR, STRANGER

WARRIOR = STANCES["warrior"]
SHALLOW = replace(WARRIOR, left_leg=(72, 35))


def assess(taught, shown):
    return Reference([body(stance) for stance in taught]).assess(body(shown, STRANGER, FAR))


@given(st.sampled_from(list(STANCES)), st.booleans(), st.floats(0.9, 1.1), st.floats(0.15, 0.4))
def test_the_taught_pose_on_any_body_needs_no_cue(pose, mirrored, legs, scale):
    stance = STANCES[pose].mirrored() if mirrored else STANCES[pose]
    shown = body(stance, Person(legs=legs), Scene(scale=scale, centre=0.3))
    form = Reference([body(STANCES[pose])]).assess(shown)
    assert (form.cue, form.score) == (None, 100)
    assert np.abs(form.ghost - shown[:, :2]).max() < 0.15 * scale * 480


@given(st.sampled_from(POSES), st.booleans(), st.integers(0, 99))
def test_a_cue_names_the_joint_that_is_off(pose, mirrored, seed):
    stance = STANCES[pose].mirrored() if mirrored else STANCES[pose]
    for bent, side, joint, actions in faults(stance, np.random.default_rng(seed)):
        form = assess([STANCES[pose]], bent)
        assert form.score < 95
        if form.cue or joint != "hip":  # a hip's cue may be held back as a deeper split
            assert (form.cue.side, form.cue.joint, form.cue.action in actions) == (
                side,
                joint,
                True,
            )


def test_left_is_the_users_left_on_either_side():
    assert assess([WARRIOR], SHALLOW).cue.text == "Bend your left knee more"
    assert assess([WARRIOR], SHALLOW.mirrored()).cue.text == "Bend your right knee more"


def test_a_joint_that_varies_in_the_examples_is_forgiven():
    taught = [replace(WARRIOR, left_leg=(72, shin)) for shin in (-25, 0, 25)]
    assert assess(taught, SHALLOW).cue is None


def test_a_hidden_joint_gets_no_cue():
    shown = body(SHALLOW)
    shown[27, 2] = 0.1
    assert Reference([body(WARRIOR)]).assess(shown).cue is None


def test_guessed_legs_do_not_silence_a_cue_on_an_arm():
    shown = body(replace(WARRIOR, left_arm=(60, 60), left_leg=(20, -30), right_leg=(-15, 20)))
    shown[25:, 2] = 0
    assert Reference([body(WARRIOR)]).assess(shown).cue.text == "Raise your left arm"


def test_another_camera_angle_gets_no_cue():
    turned = body(SHALLOW)
    turned[:, 0] *= 0.5
    assert Reference([body(WARRIOR)]).assess(turned).cue is None


SPLITS = Stance(left_leg=(88, 88), right_leg=(-88, -88), facing=1)
UPWARD_DOG = replace(STANCES["cobra"], torso=155, left_arm=(0, 0), right_arm=(2, 2))
CAMEL = Stance(235, (-5, -5), (-3, -3), (0, -90), (2, -88), facing=1)


@pytest.mark.parametrize(
    ("taught", "shallower"),
    [
        (SPLITS, replace(SPLITS, left_leg=(55, 55))),
        (UPWARD_DOG, replace(UPWARD_DOG, torso=125)),
        (UPWARD_DOG, replace(UPWARD_DOG, left_arm=(0, 50))),
        (CAMEL, replace(CAMEL, torso=200)),
        (CAMEL, replace(CAMEL, left_arm=(-5, 30), left_leg=(0, -125))),
        (CAMEL.mirrored(), replace(CAMEL, torso=200)),
        (WARRIOR, replace(WARRIOR, head=130)),
    ],
)
def test_no_cue_urges_a_deeper_split_backbend_or_neck_bend(taught, shallower):
    assert assess([taught], shallower).cue is None


def test_starter_backbends_are_guarded_and_other_starters_are_not():
    shown = body(replace(WARRIOR, left_arm=(55, 55)))
    assert Reference(starters.poses()["Warrior II"]).assess(shown).cue.text == "Raise your left arm"
    for pose in ("Cobra", "Sphinx", "Upward dog", "Bridge", "Camel", "Bow", "Wild thing"):
        examples = starters.poses()[pose]
        assert not all(is_safe(UPPER_ARM, examples[0], taught, 30) for taught in examples)


def test_easing_out_of_a_backbend_is_cued():
    assert (
        assess([STANCES["cobra"]], replace(STANCES["cobra"], torso=160)).cue.text
        == "Bring your upper body down"
    )
