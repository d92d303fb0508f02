"""Whatever befalls a writer, a library has each change whole or not at all."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest

import fsct
from fsct.library.tables import Tables
from tests import mishaps
from tests.support import ROOT

WRITER = """
import itertools, sys, numpy as np, fsct
model = fsct.load(threads=1)
print(flush=True)
sys.stdin.readline()
poses, vector = fsct.Library(model, sys.argv[1]), np.ones(model.manifest.width, "f")
for n in itertools.count():
    photos = [b"%d %d" % (n, i) * 5000 for i in range(3)]
    shots = [fsct.Embedding(model.manifest.fingerprint, vector, None, p) for p in photos]
    poses.add(f"{sys.argv[2]} {n}", shots)
    print(sys.argv[2], n, flush=True)
    if n % 5 == 4:
        sys.stdin.readline()
"""
CHANGES = {
    "add": lambda poses, shots: poses.add("star", [shots["star"], shots["triangle"]]),
    "remove": lambda poses, _: poses.remove("tree"),
    "rename": lambda poses, _: poses.rename("tree", "oak"),
}


def contents(path):
    with closing(Tables(path)) as store:
        assert store.run("PRAGMA integrity_check") == [("ok",)]
        return [(e.pose, e.picture, [*e.vectors]) for p in store.poses() for e in store.examples(p)]


@mishaps.forks
@pytest.mark.parametrize("mishap", [mishaps.killed_at_byte, mishaps.full_at])
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_write_that_stops_anywhere_changes_nothing(
    model, shots, library, library_file, tmp_path, change, mishap
):
    def work():
        change(fsct.Library(model, path), shots)

    path, before = Path(shutil.copy(library_file, tmp_path / "own.db")), contents(library_file)
    change(library, shots)
    for size in range(100, 10**6, 13_000):
        if (outcome := mishaps.run(work, mishap(size))) == mishaps.DONE:
            break
        assert ("own.db" if mishap is mishaps.full_at else mishaps.KILLED) in outcome
        assert contents(path) == before
    assert size > 10_000
    assert contents(path) == contents(library_file)


@mishaps.forks
def test_a_library_that_was_killed_while_being_made_opens_empty(model, tmp_path):
    for size in (100, 600, 5000, 15_000):
        path = tmp_path / f"{size}.db"
        outcome = mishaps.run(lambda p=path: fsct.Library(model, p), mishaps.killed_at_byte(size))
        assert (outcome, contents(path)) == (mishaps.KILLED, [])


@mishaps.forks
def test_a_backup_appears_whole_or_not_at_all(model, library, library_file, tmp_path):
    def work():
        fsct.Library(model, library_file).backup(path, pictures=True)

    path = tmp_path / "backups/copy.db"
    assert "copy.db" in mishaps.run(work, mishaps.full_at(40_000))
    assert [*path.parent.iterdir()] == []
    for _ in mishaps.killed_at_each_step(work):
        if path.exists():
            break
    assert contents(path) == contents(library_file)


@mishaps.forks
def test_a_library_in_a_read_only_folder_recognises_and_refuses_changes(
    library, library_file, shots
):
    library._tables.run("DELETE FROM embeddings")
    model = fsct.load(threads=1)
    model.prototype(model.embed(shots["tree"].picture).vector[None])  # loads the graphs

    def work():
        poses = fsct.Library(model, path)
        assert poses.classify(shots["tree"]).label == "tree"
        poses.remove("tree")

    with tempfile.TemporaryDirectory() as name:  # tmp_path is closed to other users
        path = Path(shutil.copy(library_file, name))
        path.parent.chmod(0o555)
        message = mishaps.run(work, mishaps.without_privileges)
        assert message == f"Cannot change {path}: it or its folder is read-only."
        new = path.with_name("new.db")
        assert str(new) in mishaps.run(lambda: fsct.Library(model, new), mishaps.without_privileges)
        assert [file.read_bytes() for file in path.parent.iterdir()] == [library_file.read_bytes()]


def test_writers_at_once_lose_nothing_confirmed_though_all_are_killed(model, shots, library_file):
    def go():
        for writer in writers:
            print(file=writer.stdin, flush=True)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with ExitStack() as stack:
        writers = []
        for name in "abc":
            command = [sys.executable, "-c", WRITER, library_file, name]
            writers.append(stack.enter_context(subprocess.Popen(command, **pipes)))
            stack.callback(writers[-1].kill)
        assert [writer.stdout.readline() for writer in writers] == ["\n"] * 3
        confirmed = []
        for turn in range(4):  # on the first, they all create the file
            go()
            with fsct.Library(model, library_file) as own:
                own.add("own", replace(shots["tree"], picture=bytes([turn])))
            confirmed += [writer.stdout.readline().strip() for writer in writers for _ in range(5)]
        go()
        confirmed.append(writers[0].stdout.readline().strip())
    poses = fsct.Library(model, library_file).poses
    assert poses.pop("own") == 4
    assert (poses.keys() >= {*confirmed}, {*poses.values()}) == (True, {3})
    assert all(vectors for _, _, vectors in contents(library_file))
