import base64
import json
import os
import signal
import ssl
import struct
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPSConnection
from socket import SHUT_RDWR
from threading import Barrier
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus
from websockets.sync.client import connect

from fsct import FsctError
from fsct.coaching import history
from fsct_app.web.access.listening import Place
from tests.support import jpeg, linux_only, picture
from tools.browser import serving

TRUSTING = ssl.create_default_context()
TRUSTING.check_hostname, TRUSTING.verify_mode = False, ssl.CERT_NONE


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server") / "poses.db") as running:
        yield running


def get(server, path, **headers):
    url = urlsplit(server.url)
    connection = (
        HTTPSConnection(url.netloc, context=TRUSTING)
        if url.scheme == "https"
        else HTTPConnection(url.netloc)
    )
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    return connection.getresponse()


def socket(server, **options):
    return connect(server.url.replace("http", "ws") + "fsct/stream", proxy=None, **options)


def frame(pose, seconds):
    return struct.pack("<d", seconds) + jpeg(picture(pose))


@pytest.mark.parametrize("path", ["/", "/config", "/fsct/choices", "/fsct/starters/Tree"])
def test_other_pages_are_refused(server, path):
    assert get(server, path).status == 200
    for headers in (
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "same-site"},
    ):
        assert get(server, path, **headers).status == 403


def test_other_pages_get_no_socket(server):
    with pytest.raises(InvalidStatus, match="403"):
        socket(server, origin="http://other.test")


def test_the_socket_survives_nonsense(server):
    with socket(server, origin=server.url.rstrip("/")) as stream:
        assert "bones" in json.loads(stream.recv())
        for message in (
            b"",
            b"12345678 no picture",
            struct.pack("<d", float("nan")),
            struct.pack("<d", 1e300) + jpeg(picture("tree")),
            frame("tree", 1)[:2000],
            struct.pack("<d", 1) + b"P5 4000 4000 255 " + bytes(16),
            "[" * 100_000,
            '{"capture": ""}',
            '{"routine": "x"}',
        ):
            stream.send(message)
            assert "error" in json.loads(stream.recv())
        stream.send(frame("tree", 1.5))
        view = json.loads(stream.recv())
    assert (view["time"], view["label"], len(view["scores"]), len(view["ghost"])) == (
        1.5,
        "Tree",
        3,
        33,
    )


def test_eight_tabs_see_their_own_frames_while_others_drop(server):
    together = Barrier(9, timeout=60)

    def stream(number):
        """Each tab's frames have a width of their own, and its times a range of their own."""
        pose = ("tree", "triangle")[number % 2]
        data, times = jpeg(picture(pose)[:, : 640 - number]), [number + i / 30 for i in range(6)]
        with socket(server) as tab:
            tab.recv()
            together.wait()
            for seconds in times:
                tab.send(struct.pack("<d", seconds) + data)
            views = [json.loads(tab.recv()) for _ in times]
        assert [(view["time"], view["size"][0], view["label"]) for view in views] == [
            (seconds, 640 - number, pose.title()) for seconds in times
        ]

    with ThreadPoolExecutor(8) as pool:
        tabs = pool.map(stream, range(8))
        together.wait()
        for unanswered in range(3):
            with socket(server) as dropped:
                for i in range(unanswered):
                    dropped.send(frame("warrior", i))
                dropped.socket.shutdown(SHUT_RDWR)
        list(tabs)
    assert get(server, "/fsct/choices").status == 200


def test_too_large_an_upload_or_frame_is_refused_unread(server):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    connection.request(
        "POST", "/fsct/routines/import?name=a", headers={"Content-Length": 4 * 2**30 + 1}
    )
    refusal = connection.getresponse()
    assert (refusal.status, refusal.read()) == (413, b"An upload may be up to 4 GB.")
    with socket(server) as tab:
        tab.recv()
        # Only the head of a masked binary message, which announces a gigabyte.
        tab.socket.sendall(b"\x82\xff" + struct.pack(">Q", 2**30) + bytes(4))
        with pytest.raises(ConnectionClosedError, match="too big"):
            tab.recv(30)


def test_a_password_guards_pages_and_sockets_over_https(library_file):
    def basic(password):
        return "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()

    with serving(library_file, "--https", "--password", "sésame:open") as server:
        assert server.url.startswith("https://127.0.0.1:")
        assert get(server, "/fsct/choices").status == 401
        assert get(server, "/fsct/choices", Authorization=basic("wrong")).status == 401
        with pytest.raises(InvalidStatus, match="403"):
            socket(server, ssl=TRUSTING)
        cookie = (
            get(server, "/", Authorization=basic("sésame:open")).headers["Set-Cookie"].split(";")[0]
        )
        with socket(server, ssl=TRUSTING, additional_headers={"Cookie": cookie}) as stream:
            assert "bones" in json.loads(stream.recv())


def test_beyond_loopback_needs_a_password_and_defaults_to_https(tmp_path):
    with pytest.raises(FsctError, match="password"):
        Place.of("0.0.0.0", None, "short", None, None, tmp_path)
    place = Place.of("0.0.0.0", None, "long enough", None, None, tmp_path)
    if os.name == "posix":  # Windows has no such modes
        assert place.certificate.stat().st_mode & 0o077 == 0
    assert (place.accepts("192.0.2.7"), place.accepts("other.test")) == (True, False)


@linux_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_hold_and_removes_the_uploads(
    library, library_file, tmp_path, monkeypatch, name
):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with serving(library_file) as server, socket(server) as stream:
        stream.recv()
        for seconds in range(5):
            stream.send(frame("tree", seconds))
            stream.recv()
        assert list(scratch.glob("fsct-*"))
        server.process.send_signal(getattr(signal, name))
        server.process.wait(30)
    assert [practice.held for practice in history.load(library)] == [4]
    assert not list(scratch.glob("fsct-*"))


@pytest.mark.parametrize("name", ["../escaped.jpg", "/escaped.jpg", "a/../../escaped.jpg", ""])
def test_an_upload_stays_in_its_jobs_folder(server, name):
    connection = HTTPConnection(urlsplit(server.url).netloc)
    body = json.dumps({"pose": "tree", "files": [{"name": name, "size": 1}]})
    connection.request("POST", "/fsct/poses/teach", body, {"Content-Type": "application/json"})
    assert "cannot be the name of a file" in json.load(connection.getresponse())["error"]
