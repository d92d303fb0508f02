import os
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fsct.coaching import history
from fsct.coaching.routines.routine import Step
from fsct.coaching.routines.saved import SavedRoutines
from tests.app.web.harness import hosting
from tests.fsct.tracking.scenes import Figure, room
from tests.support import FSCT, STRANGER, clip, doomed, fsct, jpeg, linux_only, picture, program
from tests.videos import write_slides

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
    SavedRoutines(library).save("Short", [Step("tree", 1), Step("warrior", 1)])
    video = clip(tmp_path / "me.mp4", ("tree", 2), ("warrior", 2), person=STRANGER)
    done = fsct("live", video, "--library", library_file, "--routine", "Short", "--no-voice")
    assert "Short: 2 of 2 steps done" in done.stdout
    assert history.load(library) == []  # it was a replay


@pytest.mark.usefixtures("screen")
@pytest.mark.parametrize("action", ["mousemove --window %1 830 400 click 1", "key Tab"])
def test_a_click_or_tab_chooses_who_does_the_routine(library, library_file, tmp_path, action):
    SavedRoutines(library).save("Short", [Step("tree", 1)])
    pair = room(Figure("warrior", 0.3, scale=0.42), Figure("tree", 0.75, clothes=1, scale=0.3))
    video = write_slides(tmp_path / "pair.mp4", [(pair, 19)])
    options = ["--library", library_file, "--people", "2", "--routine", "Short", "--no-voice"]
    with subprocess.Popen([*FSCT, "live", video, *options], stdout=subprocess.PIPE) as live:
        focus = "search --sync --onlyvisible --name ^fsct$ windowfocus --sync mousemove 300 300"
        subprocess.run([program("xdotool"), *f"{focus} sleep 1 {action}".split()], check=True)
        news = live.stdout.readline()
        live.terminate()
    assert news.startswith(b"Short: 1 of 1 steps done")


@pytest.mark.usefixtures("screen")
def test_a_missing_camera_or_display_is_one_line():
    assert "cannot open camera 97" in fsct("live", "97", "--no-voice", status=1).stderr
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    assert "no display" in fsct("live", "--no-voice", status=1, env=bare).stderr


@pytest.mark.usefixtures("screen")
def test_the_address_of_a_recording_plays_once_and_a_cut_off_one_is_one_line(tmp_path):
    (tmp_path / "site").mkdir()
    whole = clip(tmp_path / "site/whole.mkv", ("tree", 0.5)).read_bytes()
    (tmp_path / "site/cut.mkv").write_bytes(whole[:-300])
    with hosting(tmp_path / "site") as server:
        fsct("live", f"{server.url}whole.mkv", "--no-voice", timeout=60)
        done = fsct("live", f"{server.url}cut.mkv", "--no-voice", status=1, timeout=60)
    assert done.stderr == "fsct: the stream stopped giving frames\n"


class Camera(BaseHTTPRequestHandler):
    """A network camera that shows a tree pose. Each connection follows the server's next plan."""

    def do_GET(self):
        seconds, then = self.server.plans.pop(0) if self.server.plans else (0, "drop")
        if not seconds:
            return self.send_error(503)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        photo = jpeg(picture("tree")[::2, ::2])
        part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
        with suppress(OSError):
            for _ in range(20 * seconds):
                self.wfile.write(part % (len(photo), photo))
                time.sleep(0.05)
        self.server.served.release()
        if then == "stall":
            self.rfile.read()
        return None

    def log_message(self, *_):
        pass


@contextmanager
def watching(library_file, *plans):
    """Yields `fsct live` once it has been sent the frames of every plan."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.plans, server.served = list(plans), threading.Semaphore(0)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        with doomed([*FSCT, "live", url, "--library", library_file, "--no-voice"]) as live:
            for seconds, _ in plans:
                assert not seconds or server.served.acquire(timeout=60)
            yield live
        server.shutdown()


@pytest.mark.usefixtures("screen")
def test_a_stream_that_drops_or_stalls_is_reconnected_and_keys_work_meanwhile(library_file):
    xdotool = program("xdotool")
    with watching(library_file, (2, "drop"), (0, "drop"), (1, "stall"), (1, "stall")) as live:
        keys = "search --sync --onlyvisible --name ^fsct$ windowfocus --sync mousemove 300 300"
        subprocess.run([xdotool, *keys.split(), "sleep", "1", "key", "q"], check=True, timeout=30)
        assert live.wait(10) == 0


@pytest.mark.usefixtures("screen")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_hold_in_progress(library, library_file, name):
    with watching(library_file, (8, "stall")) as live:
        live.send_signal(number := getattr(signal, name))
        assert live.wait(10) == 128 + number
    (practice,) = history.load(library)
    assert practice.held >= 3


def test_an_opencv_without_windows_or_libgl_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    stand_ins = {
        "headless": "VideoCapture = FontFace = None\ngetBuildInformation = lambda: 'GUI:  NONE'",
        "libgl1": "raise ImportError('libGL.so.1: cannot open shared object file')",
    }
    for cause, source in stand_ins.items():
        (tmp_path / "cv2.py").write_text(source)
        error = fsct("live", "demo", status=1).stderr
        assert (error.count("\n"), cause in error) == (1, True)
