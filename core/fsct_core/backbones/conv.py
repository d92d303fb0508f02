"""Conv4 (Vinyals et al. 2016) and Conv6 (Chen et al. 2019), trained from scratch."""

from typing import ClassVar

from torch import nn

from fsct_core.backbones.image import ImageBackbone
from fsct_core.settings import Architecture

_CHANNELS = 64
_POOLED_BLOCKS = 4


class Conv4(ImageBackbone):
    blocks: ClassVar[int] = 4

    def __init__(self, settings: Architecture) -> None:
        blocks = [
            nn.Sequential(
                nn.Conv2d(_CHANNELS if i else 3, _CHANNELS, 3, padding=1),
                nn.BatchNorm2d(_CHANNELS),
                nn.MaxPool2d(2) if i < _POOLED_BLOCKS else nn.Identity(),
                nn.ReLU(),
            )
            for i in range(self.blocks)
        ]
        super().__init__(nn.Sequential(*blocks), settings, size=84)


class Conv6(Conv4):
    blocks = 6
