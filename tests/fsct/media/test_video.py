"""Recordings as phones, browsers and cameras save them."""

import subprocess
import sys
from fractions import Fraction
from itertools import groupby, pairwise

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import fsct
from fsct.media import formats, video
from tests.support import picture
from tests.videos import join, write, write_animation, write_slides

SMALL = np.asarray(Image.fromarray(picture("triangle")).reduce(4))
EVEN = [i / 10 for i in range(30)]
ANIMATIONS = ["GIF", "WEBP", "PNG", "AVIF"]


def still(times=EVEN, pixels=SMALL):
    return [(pixels, seconds) for seconds in times]


def grey(level, size=(48, 64)):
    """A frame that is told from others by its `level`, from 0 to 5."""
    return np.full((*size, 3), 50 * level, np.uint8)


def lengths(path):
    """Each grey level that the file shows, with the seconds for which it does."""
    frames = list((recording := video.Video(path)).frames())
    times = [seconds for _, seconds in frames] + [recording.seconds]
    assert all(0 < later - earlier < 0.16 for earlier, later in pairwise(times))
    runs = [next(run) for _, run in groupby(frames, lambda f: round(f[0].mean() / 50))]
    ends = [seconds for _, seconds in runs[1:]] + [recording.seconds]
    return [
        (round(pixels.mean() / 50), round(end - start, 2))
        for (pixels, start), end in zip(runs, ends, strict=True)
    ]


def assert_shows(path, times, pixels=SMALL):
    firsts = [next(same) for _, same in groupby(video.read(path), lambda timed: id(timed[0]))]
    frames, found = zip(*firsts, strict=True)
    assert found == pytest.approx(times, abs=0.002)
    assert frames[-1].shape == pixels.shape
    assert np.abs(frames[-1].astype(int) - pixels).mean() < 5


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_phones_video_is_read_upright(tmp_path, turns, mirrored):
    stored = np.rot90(SMALL[:, ::-1] if mirrored else SMALL, -turns)
    write(tmp_path / "a.mov", still([0, 0.1], stored), turn=(90 * turns, mirrored))
    assert_shows(tmp_path / "a.mov", [0, 0.1])


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p", "yuv420p10le"])
@pytest.mark.parametrize("colours", [{}, {"colorspace": 1}, {"colorspace": 9, "color_range": 2}])
def test_reducing_and_turning_keep_the_colours(tmp_path, layout, colours):
    red = np.full((32, 2560, 3), (200, 40, 90), np.uint8)
    path = write(tmp_path / "a.mov", still([0], red), turn=(90, False), pix_fmt=layout, **colours)
    with av.open(path) as file:
        plain = next(file.decode()).to_ndarray(format="rgb24")
    ((pixels, _),) = video.read(path)
    assert pixels.shape == (1280, 16, 3)
    assert np.abs(pixels.astype(int) - plain[0, 0]).max() <= 2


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


def test_an_odd_size_is_read_and_written(tmp_path):
    odd = SMALL[:-1, :-3]
    assert_shows(write(tmp_path / "a.webm", still([0, 0.1], odd), "libvpx-vp9"), [0, 0.1], odd)
    with video.recording(tmp_path / "copy.mp4") as recorder:
        for pixels, seconds in video.read(tmp_path / "a.webm"):
            recorder.write(pixels, seconds)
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


@pytest.mark.parametrize("start", [0, 0.5, 60, 5000])
@pytest.mark.parametrize(
    ("suffix", "codec", "settings"),
    [(".mpg", "mpeg2video", {"time_base": Fraction(1, 10)}), (".ts", "libx264", {})],
)
def test_joined_recordings_follow_each_other(tmp_path, suffix, codec, settings, start):
    """The second one's clock starts again, or far ahead."""
    first, second = (
        write(tmp_path / f"{level}{suffix}", still(times, grey(level)), codec, **settings)
        for level, times in {1: EVEN, 2: [start + seconds for seconds in EVEN]}.items()
    )
    levels, seconds = zip(*lengths(join(tmp_path / f"both{suffix}", first, second)), strict=True)
    assert (levels, seconds) == ((1, 2), pytest.approx((3, 3), abs=0.11))


@pytest.mark.parametrize("suffix", [".mp4", ".flv"])
def test_files_that_cannot_be_joined_give_the_first_and_say_so(tmp_path, suffix):
    part, frames = write(tmp_path / f"a{suffix}", still()), []
    with pytest.raises(fsct.ImageError, match="only the first"):
        frames.extend(video.read(join(tmp_path / f"both{suffix}", part, part)))
    assert len(frames) == len(list(video.read(part))) == len(EVEN)


def test_joined_recordings_may_differ_in_size_and_numbering(tmp_path):
    first = write(tmp_path / "1.ts", still(EVEN, grey(1)))
    second = write(
        tmp_path / "2.ts", still(EVEN, grey(2, (96, 32))), muxer={"mpegts_start_pid": "400"}
    )
    both = join(tmp_path / "both.ts", first, second)
    assert [level for level, _ in lengths(both)] == [1, 2]
    with video.recording(tmp_path / "copy.mp4") as recorder:
        for pixels, seconds in video.read(both):
            recorder.write(pixels, seconds)
    *_, (last, _) = video.read(tmp_path / "copy.mp4")
    assert (last[24, 0, 0], last[24, 32, 0]) == pytest.approx((0, 100), abs=5)  # not stretched


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
@given(tenths=st.lists(st.integers(1, 150), min_size=1, max_size=5))
def test_each_frame_lasts_as_long_as_the_file_says(tmp_path_factory, suffix, tenths):
    wanted = [(level, count / 10) for level, count in enumerate(tenths)]
    path = tmp_path_factory.getbasetemp() / f"slides{suffix}"
    assert lengths(write_slides(path, [(grey(level), s) for level, s in wanted])) == wanted


def test_a_gap_of_hours_is_a_jump_of_the_clock(tmp_path):
    path = write(tmp_path / "a.mkv", [(grey(1), 0), (grey(2), 90_000)])
    assert lengths(path) == [(1, 0.1), (2, 0.1)]


def test_thinning_out_skips_no_long_frame(tmp_path):
    path = write_slides(tmp_path / "a.mp4", [(grey(1), 0.01), (grey(2), 1), (grey(3), 0.01)])
    assert 2 in {round(pixels.mean() / 50) for pixels, _ in video.read(path, every=0.09)}


@pytest.mark.parametrize("kind", ANIMATIONS)
def test_an_animation_is_a_video_whatever_its_name(tmp_path, kind):
    slides = [(grey(1), 0.05), (grey(2), 2), (grey(3), 7)]
    path = write_animation(tmp_path / "a.jpg", slides, kind)
    assert formats.is_video(path)
    assert lengths(path) == [(1, 0.05), (2, 2), (3, 7)]
    assert not formats.is_video(write_animation(tmp_path / "one.gif", slides[:1], kind))


def test_an_animation_without_delays_plays_as_in_a_browser(tmp_path):
    path = write_animation(tmp_path / "a.gif", [(grey(1), 0), (grey(2), 0.01)], "GIF")
    assert lengths(path) == [(1, 0.1), (2, 0.1)]


@pytest.mark.parametrize("kind", ["GIF", "PNG"])
@given(share=st.floats(0.4, 0.9))
def test_a_cut_off_animation_gives_what_it_has_and_says_so(tmp_path_factory, kind, share):
    noise = np.random.default_rng(0).integers(0, 255, (6, 16, 16, 3), np.uint8)
    path = tmp_path_factory.getbasetemp() / "cut"
    whole = write_animation(path, [(pixels, 0.1) for pixels in noise], kind).read_bytes()
    path.write_bytes(whole[: round(share * len(whole))])
    frames = []
    with pytest.raises(fsct.ImageError, match=r"cut: .*cut off"):
        frames.extend(video.read(path))
    assert len(frames) >= 2


def test_a_video_is_known_by_its_content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = write(tmp_path / "a.ts", still()).read_bytes()
    for name in ("a.ts", "no suffix", "a.jpg", "a.txt", "a.bin", "a.tga"):
        (tmp_path / name).write_bytes(content)
        assert formats.is_video(name), name
        assert_shows(name, EVEN)
    for name in ("code.ts", "notes.txt", "a.nfo"):
        (tmp_path / name).write_text("export const a = 1;\n" * 500)
        assert not formats.is_video(name), name


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no colon in a name")
def test_a_name_with_a_colon_is_no_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "10:30.mp4", still())
    assert_shows("10:30.mp4", EVEN)


WITHOUT = """
import sys
sys.modules[sys.argv[1]] = None
from fsct import FsctError
from fsct.media import video

for path in sys.argv[2:]:
    try:
        print(next(video.read(path))[0].shape)
    except FsctError as error:
        print(error)
"""


def test_a_video_needs_only_pyav_and_an_animation_nothing(tmp_path):
    turned = write(tmp_path / "a.mov", still([0], grey(1)), turn=(90, True))
    gif = write_animation(tmp_path / "a.gif", [(grey(1), 1), (grey(2), 1)], "GIF")

    def read_without(module):
        command = [sys.executable, "-c", WITHOUT, module, turned, gif]
        return subprocess.check_output(command, text=True).splitlines()

    assert read_without("cv2") == ["(64, 48, 3)", "(48, 64, 3)"]
    refusal, shape = read_without("av")
    assert refusal.startswith(f"{turned}: ")
    assert refusal.endswith('pip install ".[video]"')
    assert shape == "(48, 64, 3)"
