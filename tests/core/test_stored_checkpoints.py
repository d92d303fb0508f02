"""Checkpoints that earlier releases wrote open, and give the logits that they gave then."""

import gzip
import json

import pytest
import torch

from fsct.mannequin import STANCES, body
from fsct_core.checkpoint import Checkpoint
from tests import stored
from tests.stored import SAMPLES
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
    return backbone.embed_region(torch.tensor(picture(pose)), centre, full=True)["embedding"]


@pytest.mark.parametrize("name", [*METHODS, "pose"])
@torch.no_grad()
def test_a_checkpoint_gives_the_same_logits(samples, name):
    model = Checkpoint.load(samples / f"{name}.safetensors").model
    embeddings = torch.stack([embed(name, model.backbone, pose) for pose in POSES])
    logits = model.episode(embeddings[:, None], embeddings).flatten().tolist()
    expected = json.loads((samples / "logits.json").read_bytes())[name]
    assert logits == pytest.approx(expected, abs=2e-3)


@torch.no_grad()
def logits_of(path):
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
    assert logits_of(SAMPLES / "checkpoint-1.safetensors") == pytest.approx(expected, abs=1e-4)


def test_a_format_1_checkpoint_of_the_pose_backbone(tmp_path):
    packed = SAMPLES / "pose-checkpoint-1.safetensors.gz"
    (path := tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    expected = json.loads((SAMPLES / "pose-checkpoint-1.json").read_bytes())
    model = Checkpoint.load(path).model
    bodies = (torch.tensor(body(STANCES[pose])) for pose in ("tree", "warrior"))
    vectors = torch.stack([model.backbone.describe(own)["embedding"] for own in bodies])
    found = model.episode(vectors[:, None], vectors).flatten().tolist()
    assert found == pytest.approx(expected, abs=1e-4)
