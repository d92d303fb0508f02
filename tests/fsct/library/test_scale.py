"""Work is counted, not timed: SQLite's steps, and the graphs' runs."""

import sys
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct.coaching import history
from fsct.coaching.coach import Coach
from fsct.library import similarity
from tests.support import seen

POSES = 200
EACH = 50


def filled(model, shot, path, each):
    vectors = {shot.fingerprint: shot.vector}
    with fsct.Library(model, path) as poses:
        poses.restore(
            fsct.Example(0, f"Pose {p}", str(i), None, b"photo", vectors)
            for p in range(POSES)
            for i in range(each)
        )
    return path


@pytest.fixture(scope="module")
def large(model, shots, tmp_path_factory):
    return filled(model, shots["tree"], tmp_path_factory.mktemp("large") / "poses.db", EACH)


@pytest.fixture
def runs(model, monkeypatch):
    counts, run = Counter(), model.bundle.run
    monkeypatch.setattr(model.bundle, "run", lambda g, **x: counts.update([g]) or run(g, **x))
    return counts


def test_10000_examples_open_without_embedding_or_reading_pictures(model, shots, large, runs):
    poses, statements = fsct.Library(model, large), []
    poses._tables.connection.set_trace_callback(statements.append)
    assert len(poses.classify(shots["tree"]).scores) == POSES
    assert runs == {"prototype": POSES, "score": 1}
    runs.clear()
    assert not any(map(poses.strays, poses.poses))
    assert runs["prototype"] <= 2 * POSES
    assert runs.keys() == {"prototype", "score"}
    assert not any("picture" in statement for statement in statements)


def test_adding_takes_the_same_steps_at_any_size(model, shots, large, runs, tmp_path):
    def steps(path):
        poses, taken = fsct.Library(model, path), []
        poses.prototypes()
        runs.clear()
        poses._tables.connection.set_progress_handler(lambda: taken.append(1), 1)
        for pose in ("new", "new", "Pose 7"):
            poses.add(pose, replace(shots["star"], picture=b"%d" % len(taken)))
        count = len(taken)
        poses.remove("new")
        poses.prototypes()
        assert runs == {"prototype": 1}
        return count

    assert steps(large) <= 1.05 * steps(filled(model, shots["tree"], tmp_path / "small.db", 1))


@pytest.mark.parametrize("classifying", [False, True])
def test_adding_a_pose_takes_the_same_work_among_many_as_among_few(model, shots, classifying):
    def work(size):
        """SQLite's steps, and the lines of Python that run."""
        poses, counts = fsct.Library(model), Counter()
        example = poses.example_from("", replace(shots["tree"], picture=None))
        poses.restore(replace(example, pose=str(n)) for n in range(size))
        poses.prototypes()
        poses._tables.connection.set_progress_handler(lambda: counts.update("s"), 1)

        def trace(frame, *_):
            counts["lines"] += frame.f_globals["__name__"].startswith("fsct")
            return trace

        outer = sys.gettrace()
        sys.settrace(trace)
        try:
            for pose in ("new", "newer"):
                poses.add(pose, shots["star"])
                if classifying:
                    poses.classify(shots["star"])
                    poses.lookalike(pose)
        finally:
            sys.settrace(outer)
        return counts

    few, many = work(30), work(300)
    assert few["lines"] > 0 < few["s"]
    assert all(many[kind] <= 1.05 * few[kind] for kind in few)


def test_frames_run_no_sql_and_still_see_edits(model, library, shots, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: now)
    now, coach, statements = 0, Coach(library), []
    coach.update(seen("tree"), 0)
    first = library.prototypes(1)
    library._tables.connection.set_trace_callback(statements.append)
    assert all(coach.update(seen("tree"), frame / 30).form for frame in range(1, 10))
    fsct.Library(model, library.path).remove("warrior")
    assert (library.prototypes(1).revision, statements) == (first.revision, [])
    now = 1
    assert library.prototypes(1).names == ["tree"]
    library.add("star", shots["star"])
    assert library.prototypes(1).names == ["star", "tree"]


def test_another_process_causes_work_only_for_the_poses_that_it_edits(model, shots, library, runs):
    other, revision = fsct.Library(model, library.path), library.prototypes().revision
    runs.clear()
    history.save(other, history.Practice())
    assert (library.prototypes().revision, runs) == (revision, {})
    other.add("tree", shots["star"])
    assert library.prototypes().revision != revision
    assert runs == {"prototype": 1}


@given(st.lists(st.sampled_from(["tree", "tree", "star", "warrior", "triangle"]), max_size=9))
def test_strays_are_what_comparing_every_two_gives(model, shots, shown):
    vectors = {key: shots[pose].vector for key, pose in enumerate(shown)}
    rows = {key: model.prototype(vector[None]) for key, vector in vectors.items()}

    def is_lone(key):
        others = np.concatenate([own for other, own in rows.items() if other != key])
        return model.score(vectors[key][None], others)[1][0] < model.manifest.match_threshold

    lone = [*filter(is_lone, vectors)] if len(vectors) >= 3 else []
    assert similarity.strays(model, vectors) == (lone if 2 * len(lone) < len(vectors) else [])
