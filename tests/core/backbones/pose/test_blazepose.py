import pytest
import torch

from fsct import FsctError
from fsct.mannequin import STANCES, draw
from fsct_core.backbones.pose.blazepose.augmentation import Photo
from fsct_core.backbones.pose.blazepose.distillation import distil
from fsct_core.backbones.pose.blazepose.importer import FILES, import_into
from fsct_core.backbones.pose.blazepose.networks import Fast, Lite, Networks
from fsct_core.backbones.pose.blazepose.pruning import prune


def test_the_importer_takes_googles_files_only(tmp_path):
    with pytest.raises(FsctError, match="npm pack"):
        import_into(Networks(), tmp_path)
    (tmp_path / FILES["detector"][0]).write_bytes(b"other weights")
    with pytest.raises(FsctError, match="SHA-256"):
        import_into(Networks(), tmp_path)


def test_distilling_trains_the_stem_alone_towards_the_teacher():
    torch.manual_seed(0)
    teacher, picture = Lite(), torch.tensor(draw(STANCES["tree"])).permute(2, 0, 1)
    student = distil(teacher, [Photo(picture, torch.tensor([320.0, 280, 450, 0]), None)], steps=3)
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
