import random

import pytest
import torch

from fsct import FsctError, mannequin
from fsct.mannequin import STANCES, draw
from fsct.skeleton import MAIN_JOINTS
from fsct_core.backbones.pose.blazepose.augmentation import Photo, batch
from fsct_core.backbones.pose.blazepose.distillation import distil
from fsct_core.backbones.pose.blazepose.finetuning import fine_tune
from fsct_core.backbones.pose.blazepose.importer import FILES, import_into
from fsct_core.backbones.pose.blazepose.inference import brighten, run_fast
from fsct_core.backbones.pose.blazepose.networks import BlazePose, Fast, Lite
from fsct_core.backbones.pose.blazepose.pruning import prune
from fsct_core.backbones.pose.blazepose.weights import load_shipped


def test_the_importer_takes_googles_files_only(tmp_path):
    with pytest.raises(FsctError, match="npm pack"):
        import_into(BlazePose(), tmp_path)
    (tmp_path / FILES["detector"][0]).write_bytes(b"other weights")
    with pytest.raises(FsctError, match="SHA-256"):
        import_into(BlazePose(), tmp_path)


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
    network, crops = Fast(pruned=False), torch.rand(12, 3, Fast.SIZE, Fast.SIZE)
    for (*makers, _), width in zip(network.hidden_chains(), Fast.HIDDEN, strict=True):
        copied = torch.randperm(makers[0].out_channels) % width
        for weights in (weights for maker in makers for weights in maker.parameters()):
            weights.copy_(3 * weights[copied])
    before = network.trunk(crops[:2])[0][5]
    prune(network, [crops[2:]])
    Fast().load_state_dict(network.state_dict())
    assert (network.trunk(crops[:2])[0][5] - before).abs().max() < before.std() / 20


def labelled_figure():
    body = torch.tensor(mannequin.body(STANCES["warrior"]))
    picture = torch.tensor(draw(STANCES["warrior"])).permute(2, 0, 1)
    return Photo(picture, torch.tensor([*body[23:25, :2].mean(0), 450, 0]), body)


def test_fine_tuning_keeps_the_landmarks_and_leaves_weights_that_int8_holds():
    random.seed(0)
    torch.manual_seed(0)
    networks, photo = BlazePose(), labelled_figure()
    load_shipped(networks)
    fast = fine_tune(networks.fast, [photo], steps=2)
    seen = run_fast(fast, photo.picture.permute(1, 2, 0), photo.roi)["landmarks"]
    assert (seen - photo.body)[MAIN_JOINTS, :2].norm(dim=1).mean() < 15
    weights = fast.trunk.expand.weight.flatten(1)
    steps = 63 * weights / weights.abs().amax(1, keepdim=True)
    assert (steps - steps.round()).abs().max() < 0.1


def test_a_training_crops_labels_lie_on_its_figure():
    random.seed(0)
    torch.manual_seed(0)
    load_shipped(networks := BlazePose())
    crops = batch([labelled_figure()], 24)
    points = networks.fast(brighten(crops.crop))[0][:, MAIN_JOINTS, :2] / Fast.SPAN
    errors = (points - crops.points[:, MAIN_JOINTS]).norm(dim=-1).mean(1)
    assert errors[crops.presence == 1].quantile(0.75) < 0.04
