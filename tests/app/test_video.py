"""Recordings as phones, browsers and cameras save them."""

from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

import fsct
from fsct import parallel
from fsct.media import video
from fsct_app import teaching
from fsct_app.recordings import chunks
from fsct_app.recordings.analysis import analyse
from tests.support import STRANGER, film, picture

TICK = Fraction(1, 1000)
SMALL = np.asarray(Image.fromarray(picture("triangle")).reduce(4))
EVEN = [i / 10 for i in range(30)]
FAST = {
    "libx264": {"preset": "ultrafast", "bf": "2"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "crf": "20"},
}


def write(path, frames, codec="libx264", *, muxer=None, turn=None, tags=None, **settings):
    """`frames` are pixels with their times. `settings` are the encoder's."""
    with av.open(str(path), "w", options=muxer or {}) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(codec, 10, options=FAST.get(codec))
        stream.codec_context.height, stream.codec_context.width = frames[0][0].shape[:2]
        for name, value in ({"gop_size": 10, "time_base": TICK} | settings).items():
            setattr(stream.codec_context, name, value)
        if turn:
            stream.set_display_rotation(*turn)
        for pixels, seconds in frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame.pts, frame.time_base = round(seconds / TICK), TICK
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    return path


def still(times=EVEN, pixels=SMALL):
    return [(pixels, seconds) for seconds in times]


def assert_shows(path, times, pixels=SMALL):
    frames, found = zip(*video.read(path), strict=True)
    assert found == pytest.approx(times, abs=0.002)
    assert frames[-1].shape == pixels.shape
    assert np.abs(frames[-1].astype(int) - pixels).mean() < 5


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phones_video_is_read_upright(tmp_path, turns, mirrored):
    stored = np.rot90(SMALL[:, ::-1] if mirrored else SMALL, -turns)
    write(tmp_path / "a.mov", still([0, 0.1], stored), turn=(90 * turns, mirrored))
    assert_shows(tmp_path / "a.mov", [0, 0.1])


HDR = {"pix_fmt": "yuv420p10le", "color_primaries": 9, "color_trc": 18, "colorspace": 9}


@pytest.mark.parametrize(
    ("name", "codec", "settings"),
    [
        ("Ảnh 100% [1].MP4", "libx264", {}),
        ("iphone.MOV", "libx265", HDR),
        ("browser.webm", "libvpx-vp9", {"muxer": {"live": "1"}}),
        ("fragments.mp4", "libx264", {"muxer": {"movflags": "frag_keyframe+empty_moov"}}),
        ("camcorder.mts", "libx264", {}),
    ],
)
def test_times_come_from_timestamps_in_every_container(tmp_path, name, codec, settings):
    times = [0, 0.033, 0.05, 0.4, 0.42, 1.9, 2]
    write(tmp_path / name, still([7 + seconds for seconds in times]), codec, **settings)
    assert_shows(tmp_path / name, times)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_an_avi_file_has_its_frames_in_order(tmp_path, codec):
    assert_shows(write(tmp_path / "a.avi", still(), codec, time_base=Fraction(1, 10)), EVEN)


def test_an_odd_size_is_read_and_annotated(library, tmp_path):
    odd = SMALL[:-1, :-3]
    assert_shows(write(tmp_path / "a.webm", still([0, 0.1], odd), "libvpx-vp9"), [0, 0.1], odd)
    analyse(library, tmp_path / "a.webm", bool, tmp_path / "copy.mp4")
    assert [seconds for _, seconds in video.read(tmp_path / "copy.mp4")] == [0, 0.1]


def test_narrow_pixels_are_widened(tmp_path):
    write(tmp_path / "a.mp4", still([0], SMALL[:, ::2]), sample_aspect_ratio=Fraction(2))
    assert_shows(tmp_path / "a.mp4", [0])


def test_tags_in_another_encoding_do_no_harm(tmp_path):
    path = write(tmp_path / "a.mkv", still([0]), tags={"title": "CAFE!"})
    path.write_bytes(path.read_bytes().replace(b"CAFE!", "CAFÉ!".encode("cp1252")))
    assert_shows(path, [0])


def test_what_is_no_video_is_named(tmp_path):
    with av.open(str(tmp_path / "sound.mp4"), "w") as file:
        stream, silence = file.add_stream("aac", 8000, layout="mono"), np.zeros((1, 1024), "f4")
        frame = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
        frame.rate = 8000
        file.mux([*stream.encode(frame), *stream.encode()])
    (tmp_path / "empty.mp4").touch()
    # A phone writes the index last, so its file is of no use without the end.
    (tmp_path / "cut.mp4").write_bytes(write(tmp_path / "a.mp4", still()).read_bytes()[:3000])
    causes = {"sound": "no video", "empty": "not a video", "cut": "cut off", "lost": "No such file"}
    for name, cause in causes.items():
        with pytest.raises(fsct.ImageError, match=rf"{name}\.mp4: .*{cause}"):
            next(video.read(tmp_path / f"{name}.mp4"))


@pytest.mark.parametrize(
    ("name", "muxer"), [("a.mp4", {"movflags": "faststart"}), ("a.mkv", {"live": "0"})]
)
def test_a_cut_off_recording_gives_what_it_has_and_says_so(library, tmp_path, name, muxer):
    frames = still([i / 5 for i in range(25)], picture("tree")[::2, ::2])
    path = write(tmp_path / name, frames, muxer=muxer, gop_size=1)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    analysis = analyse(library, path, bool)
    assert [segment.pose for segment in analysis.segments] == ["tree"]
    assert analysis.seconds == pytest.approx(2.2, abs=0.5)
    assert "cut off" in str(analysis.damage)
    lesson = teaching.study(library.model, [path])
    assert (bool(lesson.shots), lesson.unreadable) == (True, True)


@pytest.mark.parametrize(
    ("name", "codec", "gop"),
    [("a.mp4", "libx264", 250), ("a.mov", "libx265", 7), ("a.webm", "libvpx-vp9", 7)],
)
def test_any_part_holds_the_frames_of_its_span(tmp_path, name, codec, gop):
    random = np.random.default_rng(0)
    times = np.cumsum([0, *random.integers(3, 20, 39)]) / 100
    path = write(tmp_path / name, still(3 + times), codec, gop_size=gop)
    for start in random.choice(times[:-8], 8) + 0.005:
        with video.Video(path) as file:
            found = [seconds for _, seconds in file.frames(0, start, start + 1)]
        wanted = [seconds for seconds in times if start <= seconds <= start + 1]
        missed = len(wanted) - len(found)
        assert 0 <= missed <= (3 if codec == "libx265" else 0)
        assert found == pytest.approx(wanted[missed:])


@pytest.fixture(scope="module")
def practice(tmp_path_factory):
    frames = list(film(("tree", 2), ("warrior", 1.6), ("tree", 1.6), person=STRANGER))[::3]
    return write(tmp_path_factory.mktemp("video") / "me.mp4", frames, gop_size=250)


def test_more_cores_give_the_same_segments(library, practice, monkeypatch):
    found = {}
    for cores in (1, 3):
        monkeypatch.setattr(parallel, "cores", lambda cores=cores: cores)
        assert len(chunks._spans(practice)) == (cores if cores > 1 else 0)
        found[cores] = analyse(library, practice, bool).segments
    for one, three in zip(found[1], found[3], strict=True):
        assert (one.start, one.end) == pytest.approx((three.start, three.end), abs=0.21)
    assert {tuple(s.pose for s in own) for own in found.values()} == {("tree", "warrior", "tree")}


def test_parts_keep_to_the_person_who_was_there_first(library, tmp_path, monkeypatch):
    """A tracker that starts later takes to the newcomer, and is overruled."""
    monkeypatch.setattr(parallel, "cores", lambda: 2)

    def room(left, right):
        return np.hstack([picture(left)[:, 180:460], picture(right)[:, 80:560]])

    both = room("tree", "warrior")
    first = {"tree": "warrior", "warrior": "tree"}[library.classify(both).label]
    alone = room(*(pose if pose == first else None for pose in ("tree", "warrior")))
    times = [i / 5 for i in range(22)]
    write(tmp_path / "a.mp4", [(both if seconds > 1 else alone, seconds) for seconds in times])
    results, found = zip(*chunks.follow(library, tmp_path / "a.mp4"), strict=True)
    assert ({result.label for result in results}, found) == ({first}, pytest.approx(times))
