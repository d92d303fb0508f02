"""The Python and C++ examples teach a pose, and label a clip as fsct does."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fsct
from tests.support import ROOT, STRANGER, absent, film, linux_only, picture, program, save

ONNXRUNTIME = Path(sys.prefix, "onnxruntime")  # where tools/test.sh puts conda-forge's


@pytest.fixture(scope="module")
def clip(model, shots, tmp_path_factory):
    """The arguments after the bundle, and the labels that fsct gives."""
    folder, poses = tmp_path_factory.mktemp("clip"), fsct.Library(model)
    for pose in ("tree", "warrior", "star"):
        poses.add(pose, shots[pose])
    holds = ("tree", 1), ("star", 1), (None, 1.1), ("warrior", 1), ("triangle", 1)
    tracker, files, labels, last = poses.tracker(), [], [], None
    for frame, seconds in film(*holds, person=STRANGER):
        files.append(files[-1] if frame is last else save(frame, folder / f"{len(files)}.ppm"))
        result, last = tracker.update(frame, seconds), frame
        labels.append(result.label or result.status)
    assert set(labels) == {"tree", "star", "no_person", "warrior", "unknown"}
    return ["star", save(picture("star"), folder / "star.ppm"), *files], labels


def python_example(_):
    barred = "import runpy, sys; sys.modules['fsct'] = None; del sys.argv[0]; "
    return [
        sys.executable,
        "-c",
        barred + "runpy.run_path(sys.argv[0])",
        ROOT / "examples/track.py",
    ]


def cpp_example(folder):
    if not ONNXRUNTIME.is_dir():
        absent("onnxruntime-cpp")
    include, library = ONNXRUNTIME / "include", ONNXRUNTIME / "lib"
    flags = [f"-I{include}", f"-I{include}/onnxruntime/core/session", f"-L{library}"]
    flags += ["-lonnxruntime", f"-Wl,-rpath,{library}", "-std=c++17", "-Wall", "-Werror"]
    source = ROOT / "examples/track.cpp"
    subprocess.run([program("c++"), source, "-o", folder / "track", *flags], check=True)
    return [folder / "track"]


@pytest.mark.parametrize("example", [python_example, pytest.param(cpp_example, marks=linux_only)])
def test_an_example_gives_fscts_labels(example, clip, with_poses, tmp_path):
    arguments, expected = clip
    found = subprocess.check_output([*example(tmp_path), with_poses, *arguments], text=True).split()
    assert len(found) == len(expected)
    assert np.mean(np.array(found) == expected) >= 0.99
