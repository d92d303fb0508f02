import shutil

import pytest
from typer.testing import CliRunner

import fsct
from fsct_app.cli.poses import program
from tests import mishaps, stored
from tests.support import stranger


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
    command("undo")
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
