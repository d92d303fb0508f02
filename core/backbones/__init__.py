"""Backbones by name. To add one, subclass `Backbone` or `ImageBackbone` and list it here."""

from collections.abc import Callable

from core.backbones.base import Backbone
from core.backbones.conv import Conv4
from core.backbones.pose import PoseBackbone
from core.backbones.resnet import ResNet
from core.settings import Architecture

BACKBONES: dict[str, Callable[[Architecture], Backbone]] = {
    "pose": PoseBackbone,
    "conv4": Conv4,
    "resnet18": ResNet,
    "resnet34": ResNet,
}
