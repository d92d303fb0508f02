"""ResNet-12 (Oreshkin et al. 2018) at the widths of Lee et al. 2019, trained from scratch."""

from itertools import pairwise

import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.image import ImageBackbone
from fsct_core.settings import Architecture

_WIDTHS = (3, 64, 160, 320, 640)
_LEAK = 0.1


def _convolution(inputs: int, outputs: int, size: int = 3) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs)
    )


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.main = nn.Sequential(
            _convolution(inputs, outputs),
            nn.LeakyReLU(_LEAK),
            _convolution(outputs, outputs),
            nn.LeakyReLU(_LEAK),
            _convolution(outputs, outputs),
        )
        self.skip = _convolution(inputs, outputs, 1)

    def forward(self, maps: Tensor) -> Tensor:
        return F.max_pool2d(F.leaky_relu(self.main(maps) + self.skip(maps), _LEAK), 2)


class ResNet12(ImageBackbone):
    def __init__(self, settings: Architecture) -> None:
        blocks = [_Block(*widths) for widths in pairwise(_WIDTHS)]
        super().__init__(nn.Sequential(*blocks), settings, size=84)
