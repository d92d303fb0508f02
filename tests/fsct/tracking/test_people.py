"""Several people, in a photo and in a video."""

import numpy as np
import pytest

import fsct
from tests.fsct.tracking.scenes import WIDTH, Figure, alive, count_runs, place_of, room

CLASS = [
    Figure("tree", 0.1, clothes=0, scale=0.26),
    Figure("warrior", 0.36, clothes=1, scale=0.44),
    Figure("tree", 0.62, clothes=2, scale=0.28),
    Figure("warrior", 0.86, clothes=3, scale=0.3),
]


def by_place(results):
    return sorted(results, key=place_of)


def test_everyone_in_a_photo_is_named_the_most_prominent_first(library):
    results = library.classify_all(room(*CLASS))
    assert [result.label for result in by_place(results)] == [figure.pose for figure in CLASS]
    assert place_of(results[0]) == pytest.approx(0.36, abs=0.05)
    for result, figure in zip(by_place(results), CLASS, strict=True):
        left, top, right, bottom = result.box
        assert left < figure.x * WIDTH < right < left + 0.4 * WIDTH
        assert top < bottom


def test_a_photo_of_nobody_or_of_one_and_a_limit(library, shots):
    assert library.classify_all(room()) == []
    assert [result.label for result in library.classify_all(room(CLASS[1]))] == ["warrior"]
    assert [result.label for result in library.classify_all(shots["tree"])] == ["tree"]
    assert len(library.classify_all(room(*CLASS), people=2)) == 2
    for people in (0, 9, 2.0):
        with pytest.raises(fsct.FsctError, match="1 to 8"):
            library.tracker(people=people)


def test_all_regions_of_a_frame_go_through_the_network_as_one_batch(library, model, monkeypatch):
    tracker = library.tracker(people=8)
    first = tracker.update_all(room(*CLASS), 0)
    runs = count_runs(model, monkeypatch)
    second = tracker.update_all(room(*(figure._replace(sway=9) for figure in CLASS)), 0.03)
    assert (runs["frames"], runs["frame"]) == (1, 0)
    assert [(r.person, r.label) for r in second] == [(r.person, r.label) for r in first]
    assert len({result.person for result in first}) == 4


@pytest.mark.parametrize("clothes", [1, 0], ids=["in other clothes", "dressed alike"])
def test_ids_survive_a_crossing(library, clothes):
    tracker, path = (
        library.tracker(people=2),
        [0.25] * 3 + [*np.linspace(0.25, 0.75, 45)] + [0.75] * 9,
    )
    scenes = [[Figure("mountain", x), Figure("mountain", 1 - x, clothes)] for x in path]
    results = [tracker.update_all(room(*figures), i / 15) for i, figures in enumerate(scenes)]
    before, after = ([result.person for result in by_place(results[i])] for i in (0, -1))
    assert len(before) == 2
    assert after == before[::-1]


def test_an_id_survives_two_seconds_out_of_sight_and_a_newcomer_gets_another(library):
    tracker, (first, second, newcomer, _) = library.tracker(people=4), CLASS
    casts = [[first, second]] * 10 + [[second, newcomer]] * 31 + [[first, second, newcomer]] * 10
    results = [
        tracker.update_all(room(*(alive(figure, i) for figure in cast)), i / 15)
        for i, cast in enumerate(casts)
    ]
    before, between, after = ([r.person for r in by_place(results[i])] for i in (9, 40, -1))
    assert after == [*before, 3]
    assert between == after[1:]


def test_in_a_group_those_who_keep_still_are_looked_at_less_often(library, model, monkeypatch):
    tracker, still = library.tracker(people=4), room(*CLASS)
    first, *_ = (tracker.update_all(still, i / 30) for i in range(4))
    runs = count_runs(model, monkeypatch)
    later = [tracker.update_all(still, i / 30) for i in range(4, 154)]
    assert runs.keys() == {"motion"}
    assert runs["motion"] <= 150 * 4 / 2
    for results in later:
        assert [(r.person, r.label) for r in results] == [(r.person, r.label) for r in first]
