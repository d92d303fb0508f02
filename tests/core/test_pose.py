import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from fsct import FsctError
from fsct.mannequin import STANCES, body, draw
from fsct_core.backbones.pose import keypoints
from fsct_core.backbones.pose.blazepose.distillation import distil
from fsct_core.backbones.pose.blazepose.importer import FILES, import_into
from fsct_core.backbones.pose.blazepose.networks import Fast, Lite, Networks
from fsct_core.backbones.pose.blazepose.pruning import prune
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


def test_the_importer_takes_googles_files_only(tmp_path):
    with pytest.raises(FsctError, match="npm pack"):
        import_into(Networks(), tmp_path)
    (tmp_path / FILES["detector"][0]).write_bytes(b"other weights")
    with pytest.raises(FsctError, match="SHA-256"):
        import_into(Networks(), tmp_path)


def test_distilling_trains_the_stem_alone_towards_the_teacher():
    torch.manual_seed(0)
    teacher, picture = Lite(), torch.tensor(draw(STANCES["tree"])).permute(2, 0, 1)
    student = distil(teacher, [(picture, torch.tensor([320.0, 280, 450, 0]))], steps=3)
    crop = torch.rand(1, 3, Lite.SIZE, Lite.SIZE)
    wanted = teacher.trunk(crop)[0][2]
    fresh, own = (net.trunk(crop[..., ::2, ::2])[0][2] for net in (Fast(), student))
    assert (own - wanted).abs().mean() < (fresh - wanted).abs().mean() / 2
    assert student.state_dict().keys() == Fast().state_dict().keys()
    assert torch.equal(student.points.weight, teacher.points.weight.half().float())


@torch.no_grad()
def test_pruning_drops_the_channels_that_others_can_stand_in_for():
    torch.manual_seed(0)
    network, crops = Fast(whole=True), torch.rand(12, 3, Fast.SIZE, Fast.SIZE)
    for (*makers, _), width in zip(network.hidden_chains(), Fast.HIDDEN, strict=True):
        copied = torch.randperm(makers[0].out_channels) % width
        for weights in (weights for maker in makers for weights in maker.parameters()):
            weights.copy_(3 * weights[copied])
    before = network.trunk(crops[:2])[0][5]
    prune(network, [crops[2:]])
    Fast().load_state_dict(network.state_dict())
    assert (network.trunk(crops[:2])[0][5] - before).abs().max() < before.std() / 20
