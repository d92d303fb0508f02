"""Conv4 (Vinyals et al. 2016), trained from scratch."""

from torch import nn

from core.backbones.image import ImageBackbone
from core.settings import Architecture


class Conv4(ImageBackbone):
    def __init__(self, settings: Architecture) -> None:
        blocks = [
            nn.Sequential(
                nn.Conv2d(inputs, 64, 3, padding=1), nn.BatchNorm2d(64), nn.MaxPool2d(2), nn.ReLU()
            )
            for inputs in (3, 64, 64, 64)
        ]
        super().__init__(nn.Sequential(*blocks), settings, size=84, frozen=False)
