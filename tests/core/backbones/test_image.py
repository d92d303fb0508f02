import math

import pytest
import timm
import torch
import torch.nn.functional as F
from safetensors.torch import save_file

import fsct
from fsct.tracking import regions
from fsct_core.backbones import BACKBONES
from fsct_core.checkpoint import build
from fsct_core.settings import Architecture
from tests.support import picture, save

TIMM = ["timm/mobilenetv4_conv_small", "vit_tiny_patch16_224", "timm/swin_tiny_patch4_window7_224"]


@pytest.mark.parametrize("flatten", [False, True])
@pytest.mark.parametrize("name", [*sorted(BACKBONES.keys() - {"pose"}), *TIMM])
@torch.no_grad()
def test_training_and_the_exported_path_embed_a_picture_alike(name, flatten, tmp_path):
    net, pixels = (
        build(Architecture(name, "nearest", 192, flatten)).backbone.eval(),
        picture("tree"),
    )
    (prepared,) = net.preprocess([save(pixels, tmp_path / "a.png")], for_augment=False)
    seen = net.embed_region(torch.tensor(pixels), torch.tensor(regions.square(pixels)), full=True)
    assert F.cosine_similarity(net(prepared)[0], seen["embedding"], 0) > 0.9999
    assert len(seen["embedding"]) == net.shape.width
    side = math.isqrt(net.shape.cells)
    assert (side**2, side > 1) == (net.shape.cells, flatten)


@pytest.mark.parametrize(
    ("name", "channels", "weights"),
    [("conv4", 64, 0.11), ("conv6", 64, 0.19), ("resnet12", 640, 12.42)],
)
def test_the_papers_encoders_have_their_published_sizes(name, channels, weights):
    net = build(Architecture(name, "nearest", flatten=True)).backbone
    assert (net.shape.channels, net.shape.cells) == (channels, 25)
    assert round(sum(w.numel() for w in net.parameters()) / 1e6, 2) == weights


def test_weights_come_from_a_file_as_training_scripts_save_it(tmp_path):
    trained, fresh = (build(Architecture("conv4")).backbone for _ in range(2))
    state = {f"module.{k}": v for k, v in trained.encoder.state_dict().items()}
    torch.save({"state_dict": state | {"module.fc.bias": torch.ones(9)}}, tmp_path / "a.pth.tar")
    fresh.initialise(tmp_path / "a.pth.tar")
    assert torch.equal(fresh.encoder[3][0].weight, trained.encoder[3][0].weight)
    with pytest.raises(fsct.FsctError, match=r"does not fit.*4\.0\.weight"):
        build(Architecture("conv6")).backbone.initialise(tmp_path / "a.pth.tar")


def test_a_transformers_file_serves_another_image_size(tmp_path):
    trained = timm.create_model("vit_tiny_patch16_224")
    save_file(trained.state_dict(), tmp_path / "a.safetensors")
    net = build(Architecture("vit_tiny_patch16_224", image_size=64)).backbone
    net.initialise(tmp_path / "a.safetensors")
    assert torch.equal(net.encoder.cls_token, trained.cls_token)


class Payload:
    def __reduce__(self):
        return print, ("ran",)


def test_a_file_of_weights_runs_no_code(tmp_path, capsys):
    torch.save({"state_dict": Payload()}, tmp_path / "a.pth")
    with pytest.raises(fsct.FsctError, match="plain weights"):
        build(Architecture("conv4")).backbone.initialise(tmp_path / "a.pth")
    assert "ran" not in capsys.readouterr().out


@pytest.mark.parametrize("name", ["vgg", "hf-hub:timm/resnet18", "local-dir:resnet18"])
def test_a_backbone_is_a_known_architecture_never_a_place(name):
    with pytest.raises(fsct.FsctError, match="there is no backbone"):
        build(Architecture(name))
