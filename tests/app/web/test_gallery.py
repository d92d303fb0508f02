import re

import fsct
from fsct_app.web.tabs.gallery import cards


def test_the_gallery_shows_a_page_at_a_time(model, shots):
    def shown(**place):
        return [*map(int, re.findall(r'data-pose="Pose (\d+)"', cards(library, **place)))]

    library = fsct.Library(model)
    for number in range(50):
        library.add(f"Pose {number}", shots["tree"])
    assert shown() == [*range(20)]
    assert shown(page=99) == [*range(40, 50)]
    assert shown(search="pose 4") == [4, *range(40, 50)]
    assert shown(search="pose 4", turn_to="pose 25") == [*range(20, 40)]
