"""From a recording to its segments."""

import numpy as np
import pytest

from fsct.media import video
from fsct.system import parallel
from fsct_app.recordings.analysis import analyse
from tests.support import STRANGER, film, picture
from tests.videos import join, write, write_animation, write_slides

TREE, WARRIOR = (picture(pose)[::2, ::2] for pose in ("tree", "warrior"))


def spans(analysis):
    return [(s.pose, pytest.approx((s.start, s.end), abs=0.3)) for s in analysis.segments]


def joined(path, slides):
    parts = [
        write(path.with_name(f"{i}.ts"), [(pixels, t) for t in np.arange(0, seconds, 0.1)])
        for i, (pixels, seconds) in enumerate(slides)
    ]
    return join(path, *parts)


@pytest.mark.parametrize(
    ("name", "writer"),
    [
        ("slides.mp4", write_slides),
        ("joined.ts", joined),
        ("animated.gif", lambda path, slides: write_animation(path, slides, "GIF")),
    ],
)
def test_no_footage_is_lost(library, tmp_path, name, writer):
    path, shares = writer(tmp_path / name, [(TREE, 2), (WARRIOR, 6)]), []
    analysis = analyse(library, path, shares.append, tmp_path / "copy.mp4")
    assert spans(analysis) == [("tree", (0, 2)), ("warrior", (2, 8))]
    assert (analysis.seconds, analysis.segments[-1].end) == pytest.approx((8, 8))
    assert shares == sorted(shares)
    assert 0 <= shares[0] <= shares[-1] <= 1
    copied = [seconds for _, seconds in video.read(tmp_path / "copy.mp4")]
    assert copied == pytest.approx(np.arange(0, 8, 0.1))


def test_a_clip_too_short_for_a_hold_still_names_its_pose(library, tmp_path):
    path = write_animation(tmp_path / "a.gif", [(TREE, 0.1), (TREE // 2 * 2, 0.1)], "GIF")
    (segment,) = analyse(library, path, bool).segments
    assert (segment.pose, segment.start, segment.end) == ("tree", 0, 0.2)


@pytest.mark.parametrize(
    ("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {"live": "0"})]
)
def test_a_cut_off_recording_gives_what_it_has_and_says_so(library, tmp_path, name, muxer):
    path = write(tmp_path / name, [(TREE, i / 5) for i in range(25)], muxer=muxer, gop_size=1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    analysis = analyse(library, path, bool)
    assert [segment.pose for segment in analysis.segments] == ["tree"]
    assert analysis.seconds == pytest.approx(2.2, abs=0.5)
    assert "cut off" in str(analysis.damage)


def test_the_result_is_the_same_on_any_number_of_cores(library, tmp_path, monkeypatch):
    frames = list(film(("tree", 2), ("warrior", 1.6), ("tree", 1.6), person=STRANGER))[::3]
    path, found = write(tmp_path / "me.mp4", frames), []
    for cores in (1, 4):
        monkeypatch.setattr(parallel, "cores", lambda cores=cores: cores)
        found.append(analyse(library, path, bool).segments)
    assert found[0] == found[1]
    assert [segment.pose for segment in found[0]] == ["tree", "warrior", "tree"]


def test_cancelling_leaves_no_annotated_copy(library, tmp_path):
    def cancel(_):
        raise KeyboardInterrupt

    path = write_slides(tmp_path / "a.mp4", [(TREE, 5)])
    with pytest.raises(KeyboardInterrupt):
        analyse(library, path, cancel, tmp_path / "copies/a.mp4")
    assert list((tmp_path / "copies").iterdir()) == []
