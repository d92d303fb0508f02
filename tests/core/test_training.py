import json
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import fsct
from benchmarks.cues import stranger
from core import evaluation, training
from core.checkpoint import Checkpoint
from core.settings import Architecture
from fsct import mannequin
from tests import support

CONV4 = Architecture("conv4", image_size=32)


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    root, random = tmp_path_factory.mktemp("drawn"), np.random.default_rng(0)
    for pose in ("mountain", "tree", "warrior", "star", "goddess", "triangle"):
        for i in range(4):
            support.save(
                mannequin.draw(mannequin.STANCES[pose], *stranger(random)), root / pose / f"{i}.jpg"
            )
    return root


def test_the_papers_model_trains_exports_and_runs(drawn, tmp_path):
    flags = "--backbone resnet18 --method fsct-paper --flatten --image-size 64 --shots 1"
    support.fsct("train", drawn, "--out", tmp_path, "--epochs", 1, "--episodes", 30, *flags.split())
    subprocess.run(
        [sys.executable, "-m", "export", "--ckpt", tmp_path / "best.safetensors"], check=True
    )

    model = fsct.load(tmp_path / "bundle")
    poses = fsct.Library(model)
    for pose in ("tree", "triangle"):
        poses.add(pose, sorted((drawn / pose).iterdir()))
    frame = support.picture("tree")
    photo, live = poses.classify(frame), poses.tracker().update(frame, 0)
    assert (photo.landmarks, set(photo.scores)) == (None, {"tree", "triangle"})
    assert live.scores == pytest.approx(photo.scores, abs=1e-4)
    assert poses.classify(support.picture(None)).status != "no_person"

    by_bundle = json.loads(
        support.fsct(
            "eval", drawn, "--bundle", tmp_path / "bundle", "--episodes", 20, "--json"
        ).stdout
    )
    by_torch, _ = evaluation.evaluate(
        drawn, str(tmp_path / "best.safetensors"), 20, ways=None, shots=1, seed=0
    )
    assert by_bundle["accuracy"] == pytest.approx(by_torch.mean, abs=1)


def test_the_pose_model_learns_and_leaves_blazepose_out_of_its_checkpoint(drawn, tmp_path):
    about = training.train(
        drawn, tmp_path, Architecture(), epochs=1, episodes=150, ways=16
    ).provenance
    assert about["validation"]["accuracy"] > 90
    assert (tmp_path / training.BEST).stat().st_size < 2**20


def test_a_seed_repeats_a_run_and_a_run_is_never_overwritten(drawn, tmp_path):
    runs = [
        training.train(drawn, tmp_path / name, CONV4, epochs=1, episodes=3, seed=seed)
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    ]
    a, b, c = (run.model.scorer.direction for run in runs)
    assert torch.equal(a, b)
    assert not torch.equal(a, c)
    with pytest.raises(fsct.FsctError, match="exists"):
        training.train(drawn, tmp_path / "a", CONV4)


@pytest.mark.parametrize(
    ("classes", "architecture", "message"),
    [
        ({"a": 2, "b": 2}, CONV4, "has 2 classes"),
        ({"a": 2, "b": 2, "c": 2, "d": 1}, CONV4, "'d' has one picture"),
        ({"train/a": 2, "train/b": 2, "val/a": 2, "val/c": 2}, CONV4, "'a' is in both"),
        (dict.fromkeys("abcd", 2), Architecture("vgg"), "choose from pose"),
        (dict.fromkeys("abcd", 2), Architecture(), "--backbone resnet18"),
    ],
)
def test_unfit_data_is_named_before_training(tmp_path, classes, architecture, message):
    for name, count in classes.items():
        for i in range(count):
            support.save(support.picture(None), tmp_path / "data" / name / f"{i}.jpg")
    with pytest.raises(fsct.FsctError, match=message):
        training.train(tmp_path / "data", tmp_path / "run", architecture)
    assert not (tmp_path / "run").exists()


def test_other_files_are_not_taken_for_checkpoints(tmp_path):
    (tmp_path / "text").write_text("hello")
    save_file({"a": torch.ones(1)}, tmp_path / "foreign")
    save_file({"a": torch.ones(1)}, tmp_path / "newer", {"fsct": '{"format": 9}'})
    for name, message in {
        "text": "not an fsct",
        "foreign": "not an fsct",
        "newer": "upgrade",
        "missing": "no such",
    }.items():
        with pytest.raises(fsct.FsctError, match=message):
            Checkpoint.load(tmp_path / name)
