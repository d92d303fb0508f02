"""Tell a body that has moved from a camera that has, at a tenth of a network's cost.

It compares a small grey thumbnail of a region with an earlier one. One Gauss-Newton step (Lucas
and Kanade, 1981) fits a shift and a turn to the difference, and what is left over is movement.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct.tracking.settings import THUMBNAIL
from fsct_core.backbones.crop import inside, place, sample_green

_SAMPLES = 3  # along each side of a thumbnail's cell
_BLOCK = 4  # cells a side; movement is measured in overlapping blocks
_FLAT = 6.0  # grey levels a cell; a weaker gradient is not told from noise
_EXPOSURE = 20.0  # grey levels
_STEADY = 0.04  # cells; a smaller shift is noise, and leaves the region where it is
_ALIASING = 0.3  # the share of a camera's shift that resampling makes look like movement
_REPLACED = 1.0  # cells; a block that seems to have moved further shows something else


def compare(image: Tensor, roi: Tensor, reference: Tensor) -> dict[str, Tensor]:
    """How the region differs from `reference`, which is an earlier call's `thumbnail`.

    `next_roi` is where that thumbnail's content is now. `movement` is the furthest that any part
    has moved besides, as a share of the side, and `where` is the middle of what has moved most.
    `replaced` is the share of the region that shows something else.
    """
    crop = sample_green(image, roi, _SAMPLES * THUMBNAIL)
    thumbnail = F.avg_pool2d(crop, 2 * _SAMPLES - 1, _SAMPLES, 1, count_include_pad=False)[0, 0]
    inner = slice(1, -1)
    # Past the picture's edge its last pixels repeat, and their noise would not average out.
    seen = inside(image, roi, THUMBNAIL)[inner, inner]
    both = (thumbnail + reference) / 4
    across, down = both[inner, 2:] - both[inner, :-2], both[2:, inner] - both[:-2, inner]
    across, down = across * seen, down * seen
    offsets = (torch.arange(THUMBNAIL)[inner] + 0.5) / THUMBNAIL - 0.5
    # What a shift of one cell across, one down, and a turn of one cell a side each do to a cell.
    effects = torch.stack([across, down, down * offsets - across * offsets[:, None]]).flatten(1)
    difference = (reference - thumbnail)[inner, inner] * seen
    # A camera adjusts its exposure. What differs far more is a body, and has little say in that.
    say = seen / (1 + (difference / _EXPOSURE) ** 2)
    exposure = (say * difference).sum() / (say.sum() + 1)
    difference = (difference - exposure * seen).flatten()
    step = _solve(effects @ effects.T + _FLAT**2 * torch.eye(3), effects @ difference[:, None])

    residual = (difference - (step @ effects)[0]).reshape_as(across)
    squares = torch.stack([residual * residual, across * across + down * down, seen])
    error, contrast, share = F.avg_pool2d(squares[None], _BLOCK, _BLOCK // 2)[0]
    cells = (error / (contrast + _FLAT**2)).sqrt()
    shift = step.abs().max()
    step = step * (shift / _STEADY - 1).clamp(0, 1) / THUMBNAIL
    return {
        "thumbnail": thumbnail,
        "next_roi": torch.cat([place(step[:, :2] + 0.5, roi)[0], roi[2:3], roi[3:] + step[:, 2]]),
        "movement": (cells.max() - _ALIASING * shift.clamp(max=0.5)).relu() / THUMBNAIL,
        "where": place(_middle_of(cells), roi)[0],
        "replaced": (cells / _REPLACED).clamp(max=1).square().sum() / (share.sum() + 1),
    }


def _middle_of(cells: Tensor) -> Tensor:
    """The centre (1, 2) of the blocks that have moved most, as shares of the region."""
    centres = (1 + _BLOCK / 2 * (torch.arange(len(cells)) + 1)) / THUMBNAIL
    weights = (cells / (cells.max() + 1e-6)) ** 4 + 1e-6
    return (torch.stack([weights.sum(0), weights.sum(1)]) @ centres[:, None]).T / weights.sum()


def _solve(matrix: Tensor, vector: Tensor) -> Tensor:
    """A symmetric (3, 3) and (3, 1) -> the solution (1, 3), by cofactors: ONNX has no inverse."""
    after, before = torch.eye(3)[[1, 2, 0]], torch.eye(3)[[2, 0, 1]]
    first, second = after @ matrix, before @ matrix
    cofactors = (first @ after.T) * (second @ before.T) - (first @ before.T) * (second @ after.T)
    return (cofactors @ vector).T * 3 / (matrix * cofactors).sum()
