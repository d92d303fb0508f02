"""The Python and C++ examples teach a pose, and follow a person as fsct does."""

import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fsct
from fsct.system.resources import asset
from fsct_export import pipeline
from fsct_export.options import Options
from tests.fsct.tracking.scenes import Figure, alive, room
from tests.stored import SAMPLES
from tests.support import ROOT, STRANGER, absent, film, linux_only, picture, program, save

ONNXRUNTIME = Path(sys.prefix, "onnxruntime")  # where tools/test.sh puts conda-forge's
PYTHON_EXAMPLE = ROOT / "examples/track.py"


@pytest.fixture(scope="module")
def bundle(model, shots, tmp_path_factory):
    """An export that knows tree and warrior."""
    folder = tmp_path_factory.mktemp("example")
    with fsct.Library(model, folder / "poses.db") as poses:
        for pose in ("tree", "warrior"):
            poses.add(pose, shots[pose])
    pipeline.export(asset("bundle"), folder / "bundle", Options(library=folder / "poses.db"))
    return folder / "bundle"


def python_command(_):
    without_fsct = "import runpy, sys; sys.modules['fsct'] = None; del sys.argv[0]; "
    run = "runpy.run_path(sys.argv[0], run_name='__main__')"
    return [sys.executable, "-c", without_fsct + run, PYTHON_EXAMPLE]


def cpp_command(folder):
    if not ONNXRUNTIME.is_dir():
        absent("onnxruntime-cpp")
    include, library = ONNXRUNTIME / "include", ONNXRUNTIME / "lib"
    flags = [f"-I{include}", f"-I{include}/onnxruntime/core/session", f"-L{library}"]
    flags += ["-lonnxruntime", f"-Wl,-rpath,{library}", "-std=c++17", "-Wall", "-Werror"]
    source = ROOT / "examples/track.cpp"
    subprocess.run([program("c++"), source, "-o", folder / "track", *flags], check=True)
    return [folder / "track"]


@pytest.fixture(
    scope="module", params=[python_command, pytest.param(cpp_command, marks=linux_only)]
)
def command(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("build"))


@pytest.fixture
def labels_of(command, bundle, tmp_path):
    """Runs the example on some frames, and has it learn star first."""

    def run(frames):
        files = []
        for i, frame in enumerate(frames):
            repeats = i and np.array_equal(frame, frames[i - 1])
            files.append(files[-1] if repeats else save(frame, tmp_path / f"{i}.ppm"))
        photo = save(picture("star"), tmp_path / "star.ppm")
        output = subprocess.check_output([*command, bundle, "star", photo, *files], text=True)
        return output.split()

    return run


def test_it_gives_fscts_labels(labels_of, library, shots):
    library.add("star", shots["star"])
    holds = ("tree", 1), ("star", 1), (None, 1.1), ("warrior", 1), ("triangle", 1)
    clip, tracker = list(film(*holds, person=STRANGER)), library.tracker()
    results = [tracker.update(frame, seconds) for frame, seconds in clip]
    expected = [result.label or result.status for result in results]
    assert set(expected) == {"tree", "star", "no_person", "warrior", "unknown"}
    assert np.mean(np.array(labels_of([frame for frame, _ in clip])) == expected) >= 0.99


def test_a_poster_does_not_take_a_hidden_persons_place(labels_of):
    person, poster = Figure("warrior", 0.3), Figure("tree", 0.75, clothes=1, scale=0.3)
    both = [room(poster, alive(person, i)) for i in range(15)]
    labels = labels_of(both + [room(poster)] * 75 + both)
    assert set(labels[:15] + labels[-5:]) == {"warrior"}
    assert set(labels[15:90]) == {"no_person"}


def test_after_a_cut_the_new_person_is_taken(labels_of):
    before, after = room(Figure("warrior", 0.3)), room(Figure("tree", 0.75, clothes=1))
    assert labels_of([before] * 5 + [after] * 9)[-1] == "tree"


def test_a_bundle_without_motion_is_refused_with_advice(command):
    arguments = SAMPLES / "0.3.0/pose-bundle", "star", "photo.ppm", "frame.ppm"
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has no motion graph; export" in done.stderr


def test_it_rests_while_nothing_moves_and_recovers_where_the_fast_network_fails(bundle):
    example, runs = runpy.run_path(PYTHON_EXAMPLE), Counter()

    class Failing(example["Model"]):
        def run(self, graph, **inputs):
            runs[graph] += 1
            seen = super().run(graph, **inputs)
            if graph == "frame":  # it has lost the legs, and does not know
                seen["landmarks"][25:, :2] -= 90
                seen["scores"] = 1 - seen["scores"]
            return seen

    model = Failing(bundle)
    follower = example["Follower"](model, picture("tree"))
    for number in range(1, 90):
        if number == 30:
            runs.clear()
        seen = follower.update(picture("warrior"), number / 30)
        assert model.labels[seen["scores"].argmax()] == "warrior"
    assert runs.keys() == {"motion"}
