"""A resized crop, a flip and colour jitter, drawn anew for each picture of a batch.

torchvision's transforms draw once a call, and one call a picture costs more than Conv4 does.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

_MIN_AREA = 0.3  # as a fraction of the picture
_MAX_ASPECT = 4 / 3
_JITTER = 0.4  # of brightness, contrast and saturation
_P_GREY = 0.1
_LUMA = (0.299, 0.587, 0.114)


def augment(crops: Tensor) -> Tensor:
    """RGB (N, 3, size, size) in 0..255 -> the same, as floats."""
    with torch.autocast(crops.device.type, enabled=False):
        return _jitter_colour(_crop_and_flip(crops.float()))


def _uniform(low: float, high: float, like: Tensor) -> Tensor:
    return like.new_empty(len(like)).uniform_(low, high)


def _crop_and_flip(crops: Tensor) -> Tensor:
    side = _uniform(_MIN_AREA, 1, crops).sqrt()
    stretch = (_uniform(-1, 1, crops) * math.log(_MAX_ASPECT) / 2).exp()
    width, height = (side * stretch).clamp(max=1), (side / stretch).clamp(max=1)
    x, y = (_uniform(-1, 1, crops) * (1 - extent) for extent in (width, height))
    flip, zero = torch.where(_uniform(0, 1, crops) < 0.5, -1, 1), torch.zeros_like(x)
    matrices = torch.stack([flip * width, zero, x, zero, height, y], 1).view(-1, 2, 3)
    grid = F.affine_grid(matrices, list(crops.shape), align_corners=False)
    return F.grid_sample(crops, grid, padding_mode="border", align_corners=False)


def _jitter_colour(crops: Tensor) -> Tensor:
    brightness, contrast, saturation = (
        _uniform(1 - _JITTER, 1 + _JITTER, crops).view(-1, 1, 1, 1) for _ in range(3)
    )
    saturation = saturation * (_uniform(0, 1, crops) > _P_GREY).view(-1, 1, 1, 1)
    grey = (crops * crops.new_tensor(_LUMA).view(3, 1, 1)).sum(1, keepdim=True)
    crops = grey.mean((2, 3), keepdim=True).lerp(grey.lerp(crops, saturation), contrast)
    return (crops * brightness).clamp(0, 255)
