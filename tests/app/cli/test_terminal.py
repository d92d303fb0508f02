"""What all commands share: errors, output, paths and a quick start."""

import os
import subprocess

import pytest

from fsct import Library
from tests import videos
from tests.support import FSCT, fsct, linux_only, picture, save


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classify a.png --library none.db", "no library at"),
        ("classify a.png --library a.png", "not a pose library"),
        ("classify a.png --bundle .", "not a bundle"),
        ("teach nowhere --library none.db", "No such file"),
        ("teach a.png --library none.db", "Not a directory"),
        ("poses merge a.png --library none.db", "not a pose library"),
        ("routines import a.png --library none.db", "not a usable routine"),
        ("app --host 0.0.0.0 --library none.db", "needs a password"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(tmp_path, arguments, message):
    before = save(picture("tree"), tmp_path / "a.png").read_bytes()
    done = fsct(*arguments.split(), status=1, cwd=tmp_path)
    assert (done.stdout, done.stderr.count("\n"), message in done.stderr) == ("", 1, True)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.png": before}


@pytest.fixture
def folder(tmp_path):
    for pose in ("star", "tree", "warrior"):
        save(picture(pose), tmp_path / "poses" / pose / "a.png")
    return tmp_path / "poses"


def run_unread(*arguments):
    """As in a pipe whose reader has left. Returns the exit status."""
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return subprocess.run([*FSCT, *arguments], stdout=pipe, stderr=pipe).returncode


def test_work_goes_on_when_nobody_reads_the_output(model, folder, library_file, tmp_path):
    save(picture(None), folder / "star/nobody.png")  # for a line on standard error
    assert run_unread("teach", folder, "--library", library_file) == 0
    with Library(model, library_file) as poses:
        assert len(poses.poses) == 3
    clips = [videos.write_slides(tmp_path / f"{n}.mp4", [(picture("tree"), 1)]) for n in "ab"]
    assert run_unread("classify", *clips, "--library", library_file, "--timeline", tmp_path) == 0
    assert len(list(tmp_path.glob("*.svg"))) == 2


def test_a_command_that_only_prints_stops_when_nobody_reads(library, library_file, folder):
    assert run_unread("classify", folder, "never reached.png", "--library", library_file) == 0


@linux_only
@pytest.mark.parametrize("arguments", ["--help", "poses starters", "teach poses"])
def test_a_full_output_is_one_line(folder, arguments):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [*FSCT, *arguments.split()], stdout=full, stderr=subprocess.PIPE, cwd=folder.parent
        )
    assert done.returncode == 1
    assert done.stderr == b"fsct: cannot write to standard output: No space left on device\n"


def test_any_path_may_start_at_home(folder, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    at_home = {
        "cwd": elsewhere,
        "env": os.environ | dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path)),
    }
    videos.write_slides(tmp_path / "a.mp4", [(picture("tree"), 1)])
    fsct("teach", "~/poses", "--library=~/my.db", **at_home)
    fsct("poses", "add", "~", "~/poses/tree", "--library=~/other.db", **at_home)
    assert fsct("poses", "list", "--library=~/other.db", **at_home).stdout.startswith("~: 1")
    words = ["~/poses/star", "~/a.mp4", "--library=~/my.db", "--timeline=~/out"]
    photo, video = fsct("classify", *words, **at_home).stdout.splitlines()
    assert photo.startswith(f"~/poses/star{os.sep}a.png: star")
    assert video.startswith("~/a.mp4 0:00-0:01: tree")
    assert (tmp_path / "out/a.timeline.svg").exists()
    assert list(elsewhere.iterdir()) == []


def test_a_name_that_the_terminal_cannot_show_is_escaped(library, library_file, tmp_path):
    library.rename("tree", "木")
    save(picture("tree"), tmp_path / "a.png")
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = fsct("classify", "a.png", "--library", library_file, cwd=tmp_path, env=windows)
    assert done.stdout.startswith(r"a.png: \u6728")


def imported(*arguments):
    lines = fsct(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.splitlines()
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_help_and_a_photo_import_only_what_they_use(library, library_file, tmp_path):
    heavy = {"av", "cv2", "gradio", "jinja2", "pillow_heif", "torch"}
    runtime = {"numpy", "onnxruntime", "PIL"}
    assert imported("--help") & (heavy | runtime) == set()
    photo = save(picture("tree"), tmp_path / "a.jpg")
    assert imported("classify", photo, "--library", library_file) & (heavy | runtime) == runtime
