import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsct import Library
from fsct_app.teaching import plans, shots
from tests import forms
from tests.support import FSCT, clip, fsct, linux_only, picture, save


@pytest.fixture(scope="module")
def video_plan(tmp_path_factory):
    path = clip(tmp_path_factory.mktemp("video") / "tree.mp4", ("tree", 2), ("star", 1))
    return plans.one_pose("tree", [path])


FOLDERS = st.lists(st.sampled_from(["tree", "Star", "old"]), max_size=2)
FILES = st.sampled_from(["a.jpg", "b.mp4", "c.txt", "d.xmp", "e"])


@given(st.lists(st.tuples(FOLDERS, FILES), max_size=6), st.sampled_from([None, "loose"]))
def test_a_plan_teaches_or_names_every_file(tmp_path_factory, tree, loose_files_pose):
    root = tmp_path_factory.mktemp("poses")
    paths = {forms.write(root.joinpath(*folders), {name: b"x"})[0] for folders, name in tree}
    plan = plans.pose_per_subfolder(root, loose_files_pose)
    taught = {path: pose for pose, files in plan.files.items() for path in files}
    named = [Path(line.partition(": ")[0]) for line in plan.left_out]
    for path in paths:
        assert (path in taught) != any(map(path.is_relative_to, named))
    for path, pose in taught.items():
        assert pose == ("loose" if path.parent == root else path.relative_to(root).parts[0])


def test_progress_moves_within_one_video(model, video_plan):
    shares = []
    (found,) = shots.from_files(model, video_plan, shares.append)
    assert found.shots
    assert shares == sorted(shares)
    assert shares[-1] == pytest.approx(1)
    assert len({round(share, 2) for share in shares}) > 3


def test_raising_from_progress_ends_a_video_there(model, video_plan):
    shares = []

    def cancel(share):
        shares.append(share)
        if len(shares) == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        list(shots.from_files(model, video_plan, cancel))
    assert len(shares) == 3


@pytest.mark.parametrize("command", ["teach", "add"])
def test_the_commands_name_every_file_that_is_left_out(tmp_path, library_file, command):
    folder = tmp_path / "poses" / "tree"
    for name, pose in {"a.jpg": "tree", "b.jpg": "tree", ".c.jpg": "star", "d.jpg": None}.items():
        save(picture(pose), folder / name)
    forms.write(folder, {"empty.png": b"", "notes.txt": b"Stand tall.", "Thumbs.db": b"\xd0"})
    words = ["teach", folder.parent] if command == "teach" else ["poses", "add", "tree", folder]
    done = fsct(*words, "--library", library_file, status=1)
    assert done.stdout == "Learnt “tree” from 1 example.\n"
    lines = [line.removeprefix("fsct: skipped: ") for line in done.stderr.splitlines()]
    assert dict(line.split(": ", 1) for line in lines) == {
        str(folder / "b.jpg"): "a duplicate; “tree” has it already",
        str(folder / ".c.jpg"): "a hidden or system file",
        str(folder / "d.jpg"): "nobody in it",
        str(folder / "empty.png"): "the file is empty",
        str(folder / "notes.txt"): "not a picture or a video",
    }


@linux_only
def test_teaching_goes_on_when_nobody_reads_its_output(tmp_path, model, library_file):
    for pose in ("star", "tree", "warrior"):
        save(picture(pose), tmp_path / "poses" / pose / "a.jpg")
    (tmp_path / "poses" / "notes.txt").write_text("It is named before anything is taught.")
    command = [*FSCT, "teach", tmp_path / "poses", "--library", library_file]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.close()
    assert list(Library(model, library_file).poses) == ["star", "tree", "warrior"]
