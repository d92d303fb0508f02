"""Among several figures, the tracker follows the one who is practising."""

import numpy as np
import pytest

from tests.fsct.tracking.scenes import Figure, alive, place_of, room

PERSON = Figure("warrior", 0.3)
POSTER = Figure("tree", 0.75, clothes=1, scale=0.3)


def follow(library, scenes):
    """15 frames a second."""
    tracker = library.tracker()
    return [tracker.update(room(*figures), i / 15) for i, figures in enumerate(scenes)]


@pytest.mark.parametrize("screen", [False, True])
def test_a_poster_or_a_screen_does_not_take_over_while_the_person_is_hidden(library, screen):
    rivals = [alive(POSTER, i) if screen else POSTER for i in range(50)]
    scenes = [[r] if 15 <= i < 35 else [r, alive(PERSON, i)] for i, r in enumerate(rivals)]
    results = follow(library, scenes)
    assert {result.label for result in results} == {"warrior", None}
    assert {result.status for result in results[16:35]} == {"no_person"}
    assert {result.label for result in results[40:]} == {"warrior"}
    assert results[0].person == results[-1].person


def test_a_poster_is_not_taken_after_the_person_has_left(library):
    results = follow(library, [[POSTER, alive(PERSON, i)] for i in range(15)] + [[POSTER]] * 75)
    assert {result.status for result in results[16:]} == {"no_person"}


@pytest.mark.parametrize("scale", [0.3, 0.4])
def test_a_lone_poster_is_followed_and_gives_way_to_a_person(library, scale):
    poster = POSTER._replace(scale=scale)
    results = follow(library, [[poster]] * 45 + [[poster, alive(PERSON, i)] for i in range(60)])
    assert {result.label for result in results[:45]} == {"tree"}
    assert {result.label for result in results[-15:]} == {"warrior"}
    assert results[0].person != results[-1].person


def test_a_small_screen_that_was_seen_first_gives_way(library):
    screen = POSTER._replace(scale=0.22)
    scenes = [[alive(screen, i), *[alive(PERSON, i)] * (i >= 45)] for i in range(135)]
    results = follow(library, scenes)
    assert (results[40].label, results[-1].label) == ("tree", "warrior")


def test_a_passer_by_does_not_keep_the_tracker(library):
    walk = [Figure("mountain", x, clothes=1, scale=0.48) for x in np.linspace(0.95, -0.1, 45)]
    scenes = [[alive(PERSON, i), *walk[i - 20 : i - 19] * (i >= 20)] for i in range(75)]
    results = follow(library, scenes)
    apart = [r for r, figures in zip(results, scenes, strict=True) if figures[-1].x > 0.55]
    assert {result.label for result in apart + results[-10:]} == {"warrior"}


def test_someone_larger_who_stays_does_not_take_over(library):
    other = Figure("tree", 0.75, clothes=1, scale=0.44)
    scenes = [[alive(PERSON, i), *[alive(other, i)] * (i >= 20)] for i in range(90)]
    assert {result.label for result in follow(library, scenes)} == {"warrior"}


def test_after_a_cut_the_new_person_is_taken_within_a_third_of_a_second(library):
    results = follow(library, [[PERSON]] * 15 + [[POSTER]] * 5)
    assert results[-1].label == "tree"
    assert place_of(results[-1]) == pytest.approx(POSTER.x, abs=0.05)


def test_a_poster_does_not_take_over_when_something_near_the_lens_hides_the_person(library):
    frames = [room(POSTER, alive(PERSON, i)) for i in range(45)]
    for frame in frames[15:30]:
        frame[:, :460] = 40
    tracker = library.tracker()
    results = [tracker.update(frame, i / 15) for i, frame in enumerate(frames)]
    assert {result.label for result in results} == {"warrior", None}
    assert (results[-1].label, results[-1].person) == ("warrior", results[0].person)


def test_a_poster_gives_way_to_a_person_who_moves_right_beside_it(library):
    poster, person = POSTER._replace(scale=0.38), PERSON._replace(x=0.47)
    results = follow(library, [[poster]] * 15 + [[poster, alive(person, i)] for i in range(60)])
    assert (results[0].label, results[-1].label) == ("tree", "warrior")
