import json
import os
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

import fsct
from fsct_app.cli.poses import program
from tests import mishaps, stored, support
from tests.support import stranger
from tools.drawn import save


@pytest.fixture
def command(model, library_file, monkeypatch):
    monkeypatch.setattr(fsct, "load", lambda *_, **__: model)

    def run(*words):
        words = [*words, "--library", str(library_file)]
        return CliRunner().invoke(program, words, catch_exceptions=False).stdout

    return run


def test_a_deleted_photo_is_in_no_file_and_undo_still_restores_the_pose(
    command, library, shots, tmp_path
):
    def traces():
        photo, files = shots["tree"].picture, [file.read_bytes() for file in tmp_path.iterdir()]
        return sum(photo[i : i + 64] in f for f in files for i in range(1000, len(photo) - 64, 500))

    command("rename", "tree", "an oak with a long name")  # which moves its row
    assert traces()
    assert "without photos" in command("delete", "an oak with a long name")
    assert not traces()
    assert "The photos stay deleted." in command("undo")
    assert library.classify(stranger("tree")).label == "an oak with a long name"
    assert library.add("an oak with a long name", shots["tree"]) == 0
    assert traces()
    command("rename", "warrior", "hero")
    command("delete", "an oak with a long name", "--forever")
    assert (traces(), [file.name for file in tmp_path.iterdir()]) == (0, ["poses.db"])


def test_a_format_1_undo_file_restores_its_photo(command, model, library_file, tmp_path):
    poses = fsct.Library(model, shutil.copy(stored.SAMPLES / "library-1.db", library_file))
    (tree,) = poses.remove("tree")
    shutil.copy(stored.SAMPLES / "undo-1.db", tmp_path / "poses.db.undo")
    assert command("undo") == "Undone: Deleted 1 example of “tree”.\n"
    (back,) = poses.examples("tree")
    assert (back.picture, back.body.tolist()) == (tree.picture, tree.body.tolist())


def test_an_undo_file_of_another_kind_is_refused_and_left(command, library, library_file, tmp_path):
    for content in (b"", b"my notes", library_file.read_bytes()):
        (tmp_path / "poses.db.undo").write_bytes(content)
        with pytest.raises(fsct.LibraryError, match=r"poses\.db\.undo"):
            command("undo")
        assert (tmp_path / "poses.db.undo").read_bytes() == content


@mishaps.forks
def test_a_deletion_happens_only_with_what_undoes_it(command, library):
    assert "poses.db" in mishaps.run(lambda: command("delete", "tree"), mishaps.full_at(20_000))
    kept = [
        "tree" in library.poses
        for _ in mishaps.killed_at_each_step(lambda: command("delete", "tree"))
    ]
    assert kept == [True] * (len(kept) - 1) + [False]
    command("undo")
    assert library.poses == {"tree": 1, "warrior": 1}


def test_the_list_gives_runs_of_ids(command, library, shots):
    library.add("warrior", shots["star"])
    library.add("tree", shots["star"])
    assert command("list") == "tree: 2 examples (1, 4)\nwarrior: 2 examples (2-3)\n"


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def listed(*options):
    return {
        r["pose"]: r["examples"] for r in records(support.fsct("poses", "list", "--json", *options))
    }


def test_poses_are_edited_undone_backed_up_and_merged(library, library_file, tmp_path):
    own = ("--library", library_file)
    support.fsct("poses", "add", "tree", save(stranger("tree"), tmp_path / "more.png"), *own)
    support.fsct("poses", "rename", "warrior", "hero", *own)
    support.fsct("poses", "undo", *own)
    support.fsct("poses", "delete", "tree", "--example", listed(*own)["tree"][0], *own)
    assert library.poses == {"warrior": 1, "tree": 1}
    support.fsct("poses", "undo", *own)
    assert library.poses == {"tree": 2, "warrior": 1}
    assert "nothing to undo" in support.fsct("poses", "undo", *own, status=1).stderr

    support.fsct("poses", "backup", tmp_path / "backup.db", *own)
    support.fsct("poses", "starters", "Cobra")
    support.fsct("poses", "merge", tmp_path / "backup.db")
    assert set(listed()) == {"Cobra", "tree", "warrior"}


def test_undo_of_a_starter_speaks_of_no_photos(command):
    command("starters", "cobra")
    command("delete", "COBRA")
    assert command("undo").endswith("of “Cobra”.\n")


def test_undo_follows_a_rename_that_the_app_made_since(command, library, shots):
    library.add("tree", shots["star"])
    command("delete", "tree", "--example", "1")
    library.rename("tree", "oak")
    assert "“tree” has been renamed “oak” since." in command("undo")
    assert library.poses == {"oak": 2, "warrior": 1}


def test_an_undo_file_puts_nothing_into_a_pose_of_another_library(command, library, shots, model):
    command("delete", "tree")
    library.close()
    library.path.unlink()
    with fsct.Library(model, library.path) as new:
        new.add("star", shots["star"])
        command("undo")
        assert new.poses == {"star": 1, "tree": 1}


@support.linux_only
def test_deleting_photos_that_nothing_can_replace_is_asked_for(tmp_path):
    def delete(pose, *options, **how):
        return support.fsct("poses", "delete", pose, "--library", path, *options, **how)

    path = stored.copy("0.3.0/image-library.db", tmp_path)
    assert "--yes" in delete("tree", stdin=subprocess.DEVNULL, status=1).stderr
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        for answer, status in ((b"\n", 1), (b"y\n", 0)):
            keys.write(answer)
            assert "1 photo of “tree” for good" in delete("tree", stdin=stdin, status=status).stderr
    assert "Deleted" in delete("warrior", "--yes", stdin=subprocess.DEVNULL).stdout


def test_editing_loads_no_model(command, library, tmp_path, monkeypatch):
    monkeypatch.setattr(fsct, "load", None)
    backup = str(tmp_path / "backup.db")
    command("backup", backup, "--pictures")
    command("rename", "tree", "oak")
    command("delete", "oak")
    command("undo")
    assert command("merge", backup) == "Restored 1 photo. In this library, “tree” is “oak”.\n"


def test_the_list_says_which_poses_need_another_bundle(tmp_path):
    library = "--library", stored.copy("0.3.0/library.db", tmp_path)
    bundle = "--bundle", stored.unpack("0.3.0/image-bundle", tmp_path)
    said = support.fsct("poses", "list", *library, *bundle).stderr
    assert "cannot use 1 example of “Krieger" in said
    assert "use the default bundle" in said
