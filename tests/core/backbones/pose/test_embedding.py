import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fsct.mannequin import STANCES, body
from fsct_core.backbones.pose import keypoints
from fsct_core.backbones.pose.embedding import PoseEmbedding
from fsct_core.backbones.pose.synthesis import synthesise
from fsct_core.checkpoint import Checkpoint


def figure(stance, scale=1.0, shift=0.0):
    landmarks = torch.tensor(body(stance))
    landmarks[:, :2] = landmarks[:, :2] * scale + shift
    return keypoints.from_landmarks(landmarks[None])


@pytest.fixture(scope="module")
def embed():
    return Checkpoint.load("default").model.backbone.requires_grad_(False)


@given(st.sampled_from(list(STANCES.values())), st.floats(0.2, 9), st.floats(-500, 500))
def test_mirroring_keeps_the_shape_and_negates_the_side_at_any_size(embed, stance, scale, shift):
    own, mirrored = embed(figure(stance))[0], embed(figure(stance.mirrored(), scale, shift))[0]
    dim = PoseEmbedding.DIM
    assert torch.allclose(own[:dim], mirrored[:dim], atol=1e-3)
    assert torch.allclose(own[dim:], -mirrored[dim:], atol=1e-3)


def test_made_up_classes_are_new_but_their_members_agree(embed):
    torch.manual_seed(0)
    made = synthesise(figure(STANCES["warrior"]).expand(40, 2, -1, -1))
    first, second = (embed(made[:, i])[:, : PoseEmbedding.DIM] for i in (0, 1))
    similarity = first @ second.T
    assert similarity.diag().mean() > similarity.mean() + 0.05
