import pytest
import torch
from safetensors.torch import save_file

import fsct
from fsct_core.checkpoint import Checkpoint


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
