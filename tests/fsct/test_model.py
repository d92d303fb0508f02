"""A model in other processes, and in other folders."""

import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

import fsct
from fsct.system.resources import asset
from tests.support import picture, save

FORKING = """
import os, signal, sys
import fsct

model = fsct.load(threads=2)
before = model.embed(sys.argv[1]).vector
for use in (False, True):
    if os.fork() == 0:
        signal.alarm(60)  # a hung child ends itself
        sys.exit(int(use and abs(model.embed(sys.argv[1]).vector - before).max() > 1e-5))
    print(os.wait()[1])
print((model.embed(sys.argv[1]).vector == before).all())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_can_use_the_model_and_exits(tmp_path):
    photo = save(picture("tree"), tmp_path / "a.png")
    done = subprocess.run([sys.executable, "-c", FORKING, photo], capture_output=True, text=True)
    assert done.stdout.split() == ["0", "0", "True"], done.stderr


@pytest.mark.parametrize("method", ["spawn", "fork"] if hasattr(os, "fork") else ["spawn"])
def test_a_pool_embeds_as_the_parent_does(model, shots, method):
    poses = ["tree", "warrior"]
    with multiprocessing.get_context(method).Pool(1) as pool:
        embeddings = pool.map_async(model.embed, map(picture, poses), chunksize=1).get(120)
    for pose, embedding in zip(poses, embeddings, strict=True):
        assert embedding.vector == pytest.approx(shots[pose].vector, abs=1e-5)


def test_a_pickle_is_small_and_loaded_once(model):
    pickled = pickle.dumps(model)
    assert len(pickled) < 1000
    assert pickle.loads(pickled).bundle is pickle.loads(pickled).bundle


def test_a_pickle_of_a_bundle_that_was_replaced_is_refused(tmp_path):
    model = fsct.load(folder := shutil.copytree(asset("bundle"), tmp_path / "bundle"))
    pickled = pickle.dumps(model)
    replace(model.manifest, fingerprint="another").write(folder)
    with pytest.raises(fsct.BundleError, match="was replaced"):
        pickle.loads(pickled)


@pytest.mark.parametrize("given", ["~/bundle", "bundle"])
def test_a_bundle_is_found_at_home_and_after_a_change_of_folder(tmp_path, monkeypatch, given):
    shutil.copytree(asset("bundle"), tmp_path / "bundle")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    model = fsct.load(given)
    monkeypatch.chdir(tmp_path.parent)
    assert model.embed(picture("tree")).vector is not None
