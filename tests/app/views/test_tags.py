from dataclasses import replace
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fsct.skeleton import PIXELS
from fsct_app.views.tags import TagLayout, margin_for
from tests.support import seen

FRAME = np.zeros((480, 640, 3), np.uint8)


def person(number, pose, x, y, size):
    result = seen(pose)
    points = result.body[:, PIXELS]
    points[:] = size * (points - points.mean(0)) + (x, y)
    return replace(result, person=number)


def overlap(a, b):
    return min(a[2], b[2]) - max(a[0], b[0]) > 1 and min(a[3], b[3]) - max(a[1], b[1]) > 1


FIGURES = st.tuples(
    st.sampled_from(["tree", "warrior", "star"]),
    st.integers(0, 640),
    st.integers(100, 480),
    st.floats(0.3, 1.2),
)


@given(st.lists(FIGURES, max_size=3))
def test_a_tag_is_in_view_and_covers_no_body_and_no_other_tag(figures):
    people = [person(i, *figure) for i, figure in enumerate(figures, 1)]
    boxes = [tag.box for tag in TagLayout().update(FRAME, people, 1)]
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= 640.01
        assert -margin_for(FRAME) <= top < bottom <= 480
    in_picture = [np.clip(result.box, 0, None) for result in people]
    assert not any(overlap(box, body) for box in boxes for body in in_picture)
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))


def test_a_tag_stays_put_while_its_person_sways_and_follows_when_they_walk():
    layout = TagLayout()
    first, swayed, walked = (
        layout.update(FRAME, [person(1, "tree", x, 300, 0.6)], 1)[0].box for x in (200, 210, 500)
    )
    assert first == swayed
    assert walked[0] < 500 < walked[2]
