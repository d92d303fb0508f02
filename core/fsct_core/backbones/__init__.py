"""Backbones by name. To add one, subclass `Backbone` or `ImageBackbone` and list it here."""

from fsct import FsctError
from fsct_core.backbones.base import Backbone
from fsct_core.backbones.conv import Conv4, Conv6
from fsct_core.backbones.pose.backbone import PoseBackbone
from fsct_core.backbones.resnet import ResNet
from fsct_core.backbones.resnet12 import ResNet12
from fsct_core.backbones.timm_models import Timm

BACKBONES: dict[str, type[Backbone]] = {
    "pose": PoseBackbone,
    "conv4": Conv4,
    "conv6": Conv6,
    "resnet12": ResNet12,
    "resnet18": ResNet,
    "resnet34": ResNet,
}


def find(name: str) -> type[Backbone]:
    if name in BACKBONES:
        return BACKBONES[name]
    if Timm.knows(name):
        return Timm
    raise FsctError(
        f"there is no backbone '{name}'; choose from {', '.join(BACKBONES)}, "
        "or a timm model, such as timm/mobilenetv3_large_100.ra_in1k"
    )
