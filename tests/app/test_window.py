import os
import subprocess

import pytest

from fsct.coaching import history
from fsct.coaching.routines.routine import Step
from fsct.coaching.routines.saved import Shelf
from tests.app.web.harness import hosting
from tests.support import FSCT, STRANGER, clip, fsct, linux_only, program

pytestmark = linux_only  # the screen is Xvfb


@pytest.fixture
def screen(monkeypatch):
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


@pytest.mark.usefixtures("screen")
def test_keys_capture_a_pose(library, library_file, tmp_path):
    xdotool = program("xdotool")
    command = [*FSCT, "live", clip(tmp_path / "star.mp4", ("star", 25)), "--library", library_file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as live:
        focus = (
            "search --sync --onlyvisible --name ^fsct$ windowfocus --sync mousemove 300 300 sleep 1"
        )
        subprocess.run([xdotool, *focus.split()], check=True, timeout=30)
        subprocess.run([xdotool, "type", "--delay", "150", "cbig star\r"], check=True)
        assert live.stdout.readline().startswith("Learnt “big star”")
        subprocess.run([xdotool, "key", "q"], check=True)
        assert live.wait(10) == 0
    assert "big star" in library.poses


@pytest.mark.usefixtures("screen")
def test_the_window_leads_a_routine(library, library_file, tmp_path):
    Shelf(library).save("Short", [Step("tree", 1), Step("warrior", 1)])
    video = clip(tmp_path / "me.mp4", ("tree", 2), ("warrior", 2), person=STRANGER)
    done = fsct("live", video, "--library", library_file, "--routine", "Short", "--no-voice")
    assert "Short: 2 of 2 steps done" in done.stdout
    assert history.load(library) == []  # it was a replay


@pytest.mark.usefixtures("screen")
def test_a_missing_camera_or_display_is_one_line():
    assert "cannot open camera 97" in fsct("live", "97", "--no-voice", status=1).stderr
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    assert "no display" in fsct("live", "--no-voice", status=1, env=bare).stderr


@pytest.mark.usefixtures("screen")
def test_a_stream_that_ends_is_one_line(tmp_path):
    (tmp_path / "site").mkdir()
    whole = clip(tmp_path / "whole.mkv", ("tree", 0.5)).read_bytes()
    (tmp_path / "site/me.mkv").write_bytes(whole[:-300])
    with hosting(tmp_path / "site") as server:
        done = fsct("live", f"{server.url}me.mkv", "--no-voice", status=1)
    assert done.stderr == "fsct: the stream stopped giving frames\n"
