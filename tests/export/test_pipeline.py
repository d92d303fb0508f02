import shutil
from pathlib import Path

import pytest

import fsct
from fsct.bundle import checks, integrity
from fsct.system.resources import asset
from fsct_export import pipeline, poses
from fsct_export.options import Options
from tests import support


@pytest.fixture
def drifted(image_bundle, tmp_path):
    """A bundle whose graphs are 1 % off what its checks expect."""
    folder = shutil.copytree(image_bundle, tmp_path / "drifted")
    cases = checks.read(folder)
    cases[-1].outputs["score"]["match"] -= 0.01
    checks.write(cases, folder)
    return folder


def test_a_mismatch_fails_and_leaves_the_earlier_export(drifted, with_poses, tmp_path):
    out = shutil.copytree(with_poses, tmp_path / "out")
    with pytest.raises(fsct.FsctError, match=r"nothing was written.*match differs from torch's"):
        pipeline.export(drifted, out)
    assert integrity.sums(out) == integrity.sums(with_poses)
    assert {entry.name for entry in tmp_path.iterdir()} == {"drifted", "out"}


def test_verify_passes_an_export_and_names_what_differs(with_poses, drifted):
    assert "Passed on cpu" in support.fsct("verify", with_poses, "--device", "auto").stdout
    assert "score graph's match differs" in support.fsct("verify", drifted, status=1).stderr


def test_every_path_may_start_with_a_tilde(taught, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shutil.copy(taught, tmp_path)
    shutil.copytree(asset("bundle"), tmp_path / "source")
    pipeline.export(Path("~/source"), Path("~/out"), Options(library=Path("~/poses.db")))
    assert poses.names_in(tmp_path / "out") == ["tree", "warrior"]
    assert not (tmp_path / "~").exists()
