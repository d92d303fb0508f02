import json

import pytest
import torch
from safetensors.torch import save_file

import fsct
from fsct_core.checkpoint import Checkpoint
from fsct_core.training import run_folder
from tests import mishaps
from tests.stored import SAMPLES

SAMPLE = SAMPLES / "checkpoint-1.safetensors"


def test_other_files_are_not_taken_for_checkpoints(tmp_path):
    (tmp_path / "text").write_text("hello")
    save_file({"a": torch.ones(1)}, tmp_path / "foreign")
    save_file({"a": torch.ones(1)}, tmp_path / "newer", {"fsct": '{"format": 9}'})
    for name, message in {
        "text": "not an fsct",
        "foreign": "not an fsct",
        "newer": "newer fsct wrote",
        "missing": "no such",
    }.items():
        with pytest.raises(fsct.FsctError, match=message):
            Checkpoint.load(tmp_path / name)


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
