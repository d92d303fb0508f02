import json
import os
import re
from pathlib import Path

import pytest

from fsct import Library, load
from fsct.media.video import read
from tests import forms, stored, videos
from tests.fsct.tracking.scenes import WIDTH, Figure, room
from tests.support import STRANGER, clip, fsct, picture, save, stranger


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_teach_then_classify(tmp_path):
    save(picture("tree"), tmp_path / "poses/cây/1.jpg")
    save(picture(None), tmp_path / "poses/cây/room.jpg")
    (tmp_path / "poses/cây/._1.jpg").write_text("macOS left this")
    (tmp_path / "poses/warrior").mkdir()
    clip(tmp_path / "poses/warrior/held.mp4", ("mountain", 1), ("warrior", 2), ("mountain", 0.5))
    assert "room.jpg: nobody" in fsct("teach", tmp_path / "poses").stderr
    assert "already" in fsct("teach", tmp_path / "poses").stdout

    for name, pose in {"a": "tree", "b": "warrior", "c": "mountain", "d": None}.items():
        save(stranger(pose), tmp_path / f"new/{name}.png")
    (tmp_path / "new/e.jpg").write_text("not a picture")
    found = records(fsct("classify", "./new", "missing.jpg", "--json", status=1, cwd=tmp_path))
    assert [(r["file"], r["status"], r["label"]) for r in found] == [
        (f"./new{os.sep}a.png", "ok", "cây"),
        (f"./new{os.sep}b.png", "ok", "warrior"),
        (f"./new{os.sep}c.png", "unknown", None),
        (f"./new{os.sep}d.png", "no_person", None),
        (f"./new{os.sep}e.jpg", "error", None),
        ("missing.jpg", "error", None),
    ]
    assert "not a picture" in found[4]["error"]


def test_an_empty_library_is_an_error_and_wrong_usage_another(library, library_file):
    for pose in library.poses:
        library.remove(pose)
    assert "has no poses" in fsct("classify", "a.png", "--library", library_file, status=1).stderr
    fsct("classify", status=2)
    both = fsct("classify", "a.png", "--starters", "--library", library_file, status=2)
    assert "not both" in both.stderr


def test_a_long_frame_an_animation_and_a_ts_file_teach_the_pose_held_longest(shots, tmp_path):
    slides = [(picture("mountain"), 1), (picture("tree"), 5)]
    for name in ("slides", "animation", "stream"):
        (tmp_path / "poses" / name).mkdir(parents=True)
    videos.write_slides(tmp_path / "poses/slides/a.mp4", slides)
    videos.write_animation(tmp_path / "poses/animation/a.gif", slides, "GIF")
    videos.write(tmp_path / "poses/stream/a.ts", [(picture("tree"), i / 10) for i in range(9)])
    fsct("teach", tmp_path / "poses", "--library", tmp_path / "a.db")
    with Library(load(), tmp_path / "a.db") as taught:
        assert len(taught.poses) == 3
        assert taught.classify(picture("mountain")).status == "unknown"
        assert taught.classify(shots["tree"]).status == "ok"


def test_a_video_becomes_segments_a_timeline_and_an_annotated_copy(library, library_file, tmp_path):
    library.rename("tree", "<tree>")
    video = clip(tmp_path / "me.mp4", ("tree", 2), ("warrior", 2), person=STRANGER)
    done = fsct(
        "classify",
        video,
        "--library",
        library_file,
        "--json",
        "--timeline",
        tmp_path,
        "--annotate",
        tmp_path,
    )
    tree, warrior = records(done)
    assert (tree["label"], warrior["label"]) == ("<tree>", "warrior")
    assert [tree["start"], tree["end"], warrior["start"], warrior["end"]] == pytest.approx(
        [0, 2.3, 2.6, 4.6], abs=0.35
    )
    assert min(tree["form"], warrior["form"]) > 85
    assert "&lt;tree&gt;" in (tmp_path / "me.timeline.svg").read_text()
    assert sum(1 for _ in read(tmp_path / "me.annotated.mp4")) == 138


def test_every_form_of_a_photo_is_taught_once_and_classified(library, library_file, tmp_path):
    forms.write(tmp_path / "poses/cây/2026", forms.same() | forms.broken() | forms.LITTER)
    (tmp_path / "poses/empty").mkdir()
    first, second = (fsct("teach", tmp_path / "poses", status=1) for _ in range(2))
    assert first.stdout == f"Learnt “cây” from {len(forms.same())} examples.\n"
    assert second.stdout == "“cây” has these examples already.\n"
    assert first.stderr.count("\n") == len(forms.broken()) + 2  # LICENSE, and the empty folder

    done = fsct("classify", tmp_path / "poses", "--library", library_file, "--json", status=1)
    found = {Path(record["file"]).name: record for record in records(done)}
    assert list(found) == sorted(forms.same() | forms.broken())
    assert {found[name]["label"] for name in forms.same()} == {"tree"}
    for name, (_, cause) in forms.broken().items():
        assert re.search(f"{name}: .*{cause}", found[name]["error"])


def test_people_gives_each_person_of_a_photo_and_of_a_video(library, library_file, tmp_path):
    figures = [
        Figure("warrior", 0.5, scale=0.42),
        Figure("tree", 0.12, clothes=1, scale=0.33),
        Figure("mountain", 0.88, clothes=2, scale=0.26),
    ]
    save(room(*figures), tmp_path / "in/a.png")
    save(room(), tmp_path / "in/b.png")
    videos.write_slides(tmp_path / "in/c.mp4", [(room(*figures), 2)])
    command = ["classify", "in", "--library", library_file, "--people", 8]
    found = records(fsct(*command, "--json", "--timeline", ".", "--annotate", ".", cwd=tmp_path))
    three = [(1, "ok", "warrior"), (2, "ok", "tree"), (3, "unknown", None)]
    nobody = (None, "no_person", None)
    assert [(r["person"], r["status"], r["label"]) for r in found] == [*three, nobody, *three]
    for record, figure in zip(found[:3] + found[4:], 2 * figures, strict=True):
        assert record["box"][0] < figure.x * WIDTH < record["box"][2]
    assert "Person 2: tree" in (tmp_path / "c.timeline.svg").read_text()
    assert sum(1 for _ in read(tmp_path / "c.annotated.mp4")) == 20
    lines = fsct(*command, cwd=tmp_path).stdout.splitlines()
    assert lines[2].endswith(f"a.png person 3 {found[2]['box']}: no pose I know")
    assert re.search(r"c.mp4 person 2 \[.*\] 0:00-0:02: tree", lines[5])
    alone = records(fsct(*command[:-2], "--json", cwd=tmp_path))
    assert [{"person", "box"} & set(record) for record in alone] == 3 * [set()]


def test_too_many_people_or_a_bundle_that_finds_none_is_refused(tmp_path):
    assert "1 to 8" in fsct("classify", "a.png", "--people", 9, status=2).stderr
    bundle = stored.bundle(tmp_path)
    for command in (["classify", "a.png"], ["app", "--no-browser", "--port", 0]):
        done = fsct(*command, "--people", 2, "--bundle", bundle, status=1, timeout=60)
        assert "cannot find people" in done.stderr
