import pytest
from hypothesis import settings

import fsct
from tests.support import picture

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    """No test touches the user's own library."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def model():
    return fsct.load()


@pytest.fixture(scope="session")
def shots(model):
    return {pose: model.embed(picture(pose)) for pose in ("tree", "warrior", "star", "triangle")}


@pytest.fixture
def library_file(tmp_path):
    return tmp_path / "poses.db"


@pytest.fixture
def library(model, shots, library_file):
    """Knows tree and warrior."""
    with fsct.Library(model, library_file) as poses:
        for pose in ("tree", "warrior"):
            poses.add(pose, [shots[pose]])
        yield poses
