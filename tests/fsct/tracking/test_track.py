"""One person in a video: the work that is done, and the skeleton that is shown."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fsct import mannequin
from fsct.mannequin import STANCES
from fsct.skeleton import MAIN_JOINTS
from fsct.tracking.search import find_person
from tests.fsct.tracking.scenes import count_runs
from tests.support import film, picture


def error_of(result, stance):
    """The mean distance of the joints from the truth, in pixels."""
    gaps = result.landmarks - mannequin.body(stance)[:, :2]
    return np.linalg.norm(gaps[MAIN_JOINTS], axis=1).mean()


def test_a_still_body_needs_no_network_and_gives_a_still_skeleton(library, model, monkeypatch):
    tracker, random = library.tracker(), np.random.default_rng(0)
    noisy = [
        (picture("tree") + random.normal(0, 3, (480, 640, 3))).clip(0, 255).astype(np.uint8)
        for _ in range(4)
    ]
    first = tracker.update(noisy[0], 0)
    runs = count_runs(model, monkeypatch)
    results = [tracker.update(noisy[i % 4], i / 30) for i in range(1, 150)]
    assert runs.keys() == {"motion"}
    assert {result.label for result in results} == {"tree"}
    assert max(np.abs(result.landmarks - first.landmarks).max() for result in results) < 0.5


def test_a_moving_body_is_followed_on_every_frame_without_lag(library):
    tracker, start, end = library.tracker(), STANCES["warrior"], STANCES["star"]
    stances = [start.towards(end, step / 10) for step in range(11)]
    results = [tracker.update(mannequin.draw(s), i / 30) for i, s in enumerate(stances)]
    for before, now, after, result in zip(
        stances, stances[1:], stances[2:], results[1:], strict=False
    ):
        assert error_of(result, now) < 12
        assert error_of(result, before) - error_of(result, after) > -3


@settings(max_examples=8)
@given(st.integers(-4, 4), st.integers(-4, 4), st.floats(-0.6, 0.6))
def test_a_cameras_shake_is_measured_and_is_no_movement(model, across, down, degrees):
    still, networks = picture("warrior"), model.networks
    roi = find_person(networks, still).next_roi
    wider = Image.fromarray(np.pad(still, ((20, 20), (20, 20), (0, 0)), "edge"))
    shaken = wider.rotate(
        degrees, Image.BILINEAR, center=(*roi[:2] + 20,), translate=(across, down)
    )
    shaken = shaken.crop((20, 20, 660, 500))
    reference = networks.motion(still, roi, np.zeros((32, 32), "f")).thumbnail
    motion = networks.motion(np.asarray(shaken), roi, reference)
    # To within half the distance between its samples.
    assert motion.next_roi[:2] - roi[:2] == pytest.approx([across, down], abs=2.5)
    assert motion.movement < networks.motion(picture("goddess"), roi, reference).movement / 5


@pytest.mark.parametrize("fault", ["shifted", "blind"])
def test_the_full_network_takes_over_where_the_fast_one_fails(library, model, monkeypatch, fault):
    tracker, run = library.tracker(), model.bundle.run
    frames = list(film(("tree", 0.3), ("warrior", 0.5)))

    def failing(graph, **inputs):
        seen = run(graph, **inputs)
        if graph == "frame" and fault == "blind":
            seen["presence"] = 0.0
        elif graph == "frame":  # it has lost the legs, and does not know
            seen["landmarks"][25:, :2] -= 90
            seen["embedding"] = run("describe", landmarks=seen["landmarks"])["embedding"]
        return seen

    for frame, seconds in frames[:12]:
        tracker.update(frame, seconds)
    monkeypatch.setattr(model.bundle, "run", failing)
    results = [tracker.update(frame, seconds) for frame, seconds in frames[12:]]
    assert max(error_of(result, STANCES["warrior"]) for result in results[-9:]) < 12
    assert results[-1].label == "warrior"


def test_after_a_cut_the_person_is_found_even_upside_down(library):
    upside_down = picture("star")[::-1, ::-1]
    library.add("headstand", upside_down)
    tracker = library.tracker()
    frames = [picture("warrior")] * 5 + [upside_down] * 10
    results = [tracker.update(frame, i / 30) for i, frame in enumerate(frames)]
    assert results[-1].label == "headstand"


def test_an_empty_room_is_seldom_searched(library, model, monkeypatch):
    tracker = library.tracker()
    tracker.update(picture(None), 0)
    runs = count_runs(model, monkeypatch)
    assert {tracker.update(picture(None), i / 30).status for i in range(1, 90)} == {"no_person"}
    assert runs["detect"] + runs["frame"] + runs["embed"] < 15
    assert tracker.update(picture("tree"), 3).label == "tree"


def test_a_result_can_be_changed_without_harm(library):
    tracker = library.tracker()
    first = tracker.update(picture("tree"), 0)
    landmarks, first.body[:] = first.landmarks.copy(), 0
    assert np.array_equal(tracker.update(picture("tree"), 0.03).landmarks, landmarks)
