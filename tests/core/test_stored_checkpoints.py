"""A checkpoint of each method from release 0.3.0 opens, and gives the logits that it gave then."""

import json

import pytest
import torch

from fsct.mannequin import STANCES, body
from fsct_core.checkpoint import Checkpoint
from tests import stored
from tests.support import picture

POSES = ("tree", "warrior", "star")
METHODS = (
    *("fsct", "fsct-paper", "fsct-softmax", "fsct-fair-softmax"),
    *("ctx", "ctx-softmax", "bt", "st", "protonet", "nearest"),
)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return stored.unpack("0.3.0/checkpoints", tmp_path_factory.mktemp("samples"))


def embed(name, backbone, pose):
    if name == "pose":
        return backbone.describe(torch.tensor(body(STANCES[pose])))["embedding"]
    centre = torch.tensor([320.0, 240, 480, 0])
    return backbone.look(torch.tensor(picture(pose)), centre, careful=True)["embedding"]


@pytest.mark.parametrize("name", [*METHODS, "pose"])
@torch.no_grad()
def test_a_checkpoint_gives_the_same_logits(samples, name):
    model = Checkpoint.load(samples / f"{name}.safetensors").model
    embeddings = torch.stack([embed(name, model.backbone, pose) for pose in POSES])
    logits = model.episode(embeddings[:, None], embeddings).flatten().tolist()
    expected = json.loads((samples / "logits.json").read_bytes())[name]
    assert logits == pytest.approx(expected, abs=2e-3)
