"""Checkpoints that earlier releases wrote open and answer as they did; others' run no code."""

import gzip
import json

import pytest
import torch
from safetensors.torch import save_file

import fsct
from fsct.mannequin import STANCES, body
from fsct_core.checkpoint import Checkpoint
from fsct_core.training import config, run_folder
from tests import mishaps
from tests.stored import SAMPLES
from tests.support import picture

SAMPLE = SAMPLES / "checkpoint-1.safetensors"


@torch.no_grad()
def answers(path):
    model = Checkpoint.load(path).model
    roi = torch.tensor([320.0, 240, 480, 0])
    vectors = torch.stack(
        [
            model.backbone.embed_region(torch.tensor(picture(pose)), roi, full=True)["embedding"]
            for pose in ("tree", "warrior")
        ]
    )
    return model.episode(vectors[:, None], vectors).flatten().tolist()


def test_a_format_1_checkpoint_of_an_image_backbone():
    expected = json.loads((SAMPLES / "checkpoint-1.json").read_bytes())
    assert answers(SAMPLE) == pytest.approx(expected, abs=1e-4)


def test_a_format_1_checkpoint_of_the_pose_backbone(tmp_path):
    packed = SAMPLES / "pose-checkpoint-1.safetensors.gz"
    (path := tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    expected = json.loads((SAMPLES / "pose-checkpoint-1.json").read_bytes())
    model = Checkpoint.load(path).model
    bodies = (torch.tensor(body(STANCES[pose])) for pose in ("tree", "warrior"))
    vectors = torch.stack([model.backbone.describe(own)["embedding"] for own in bodies])
    found = model.episode(vectors[:, None], vectors).flatten().tolist()
    assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("kept", [0, 7, 500, -1])
def test_a_checkpoint_that_is_cut_short_is_refused_by_name(tmp_path, kept):
    (tmp_path / "cut").write_bytes(SAMPLE.read_bytes()[:kept])
    with pytest.raises(fsct.FsctError, match="cut is not an fsct checkpoint"):
        Checkpoint.load(tmp_path / "cut")


def test_a_checkpoint_runs_no_code_and_names_no_other_files(tmp_path):
    class Program:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    torch.save(Program(), tmp_path / "pickled")
    with pytest.raises(fsct.FsctError, match="not an fsct checkpoint"):
        Checkpoint.load(tmp_path / "pickled")
    assert not (tmp_path / "ran").exists()
    about = {"format": 1, "architecture": {"backbone": f"local-dir:{tmp_path}"}}
    save_file({}, tmp_path / "pointing", {"fsct": json.dumps(about)})
    with pytest.raises(fsct.FsctError, match="no backbone"):
        Checkpoint.load(tmp_path / "pointing")


@mishaps.forks
def test_a_checkpoint_is_the_old_or_the_new_one_whatever_befalls_its_writer(tmp_path):
    path, model = tmp_path / run_folder.BEST, Checkpoint.load(SAMPLE).model

    def write():
        torch.set_num_threads(1)  # its threads do not survive a fork
        Checkpoint(model, {"epoch": 2}).save(path)

    Checkpoint(model, {"epoch": 1}).save(path)
    before = path.read_bytes()
    assert f"cannot write {path}" in mishaps.run(write, mishaps.full_at(10_000))
    assert mishaps.run(write, mishaps.killed_at_byte(10_000)) == mishaps.KILLED
    assert path.read_bytes() == before
    epochs = [Checkpoint.load(path).provenance["epoch"] for _ in mishaps.killed_at_each_step(write)]
    assert (epochs[0], epochs[-1]) == (1, 2)


def test_a_run_does_not_begin_where_another_has_begun_meanwhile(tmp_path):
    first, second = (
        config.complete({"model": {"backbone": name}}, lambda: False) for name in ("conv4", "conv6")
    )
    run_folder.require_room(tmp_path, second)
    run_folder.begin(tmp_path, first)
    with pytest.raises(fsct.FsctError, match="other settings"):
        run_folder.begin(tmp_path, second)
    assert "conv4" in (tmp_path / run_folder.RECORD).read_text()


@pytest.mark.parametrize(
    "name", [run_folder.BEST, run_folder.STATE, run_folder.RECORD, run_folder.PRETRAINING]
)
def test_a_run_leaves_files_that_it_did_not_make(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(fsct.FsctError, match="choose another --out"):
        run_folder.begin(tmp_path, config.complete({"model": {"backbone": "conv4"}}, lambda: False))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
