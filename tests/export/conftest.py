import pytest
import torch

import fsct
from fsct.system.resources import asset
from fsct_core.checkpoint import Checkpoint, build
from fsct_core.settings import Architecture
from fsct_export import pipeline
from fsct_export.options import Options


@pytest.fixture(scope="session")
def taught(model, shots, tmp_path_factory):
    """A library file that knows tree and warrior."""
    path = tmp_path_factory.mktemp("taught") / "poses.db"
    with fsct.Library(model, path) as poses:
        for pose in ("tree", "warrior"):
            poses.add(pose, [shots[pose]])
    return path


@pytest.fixture(scope="session")
def with_poses(taught, tmp_path_factory):
    out = tmp_path_factory.mktemp("with-poses")
    pipeline.export(asset("bundle"), out, Options(library=taught))
    return out


@pytest.fixture(scope="session")
def image_bundle(tmp_path_factory):
    torch.manual_seed(0)
    out = tmp_path_factory.mktemp("image-bundle")
    pipeline.export(Checkpoint(build(Architecture("conv4", "nearest", 32)).eval(), {}), out)
    return out
