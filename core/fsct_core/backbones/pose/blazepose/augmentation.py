"""Training crops for the fast network: a labelled photo, as a poor camera in a room sees it."""

import math
from collections.abc import Sequence
from random import choice, randint, random, uniform
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct.skeleton import LANDMARKS, METRES, PIXELS, SWAPPED, VISIBILITY
from fsct_core.backbones.crop import turn
from fsct_core.backbones.pose.blazepose.inference import REGION_SIDE
from fsct_core.backbones.pose.blazepose.networks import Fast

_JITTER = torch.tensor([0.025, 0.025, 0.07, 0.12])  # of a region: x, y, log side, angle
_MIRRORED = [*SWAPPED, LANDMARKS, LANDMARKS + 1]  # the hips and the crown keep their places


class Photo(NamedTuple):
    """A picture (3, H, W) in uint8, and the full network's region (4,) and body (33, 6) in it."""

    picture: Tensor
    roi: Tensor
    body: Tensor


class TrainingCrop(NamedTuple):
    crop: Tensor  # (3, SIZE, SIZE) in 0..255
    points: Tensor  # (35, 2), as shares of the crop: the landmarks, the hips and the crown
    metres: Tensor  # (33, 3), along the crop's axes
    visibility: Tensor  # (33,)
    presence: Tensor  # 1, or 0 where the crop shows nobody


def batch(photos: Sequence[Photo], size: int) -> TrainingCrop:
    samples = [_sample(photos) for _ in range(size)]
    return TrainingCrop(*map(torch.stack, zip(*samples, strict=True)))


def _sample(photos: Sequence[Photo]) -> TrainingCrop:
    photo = choice(photos)
    if random() < 0.35:
        photo = _framed_closely(photo)
    # Mostly as the last frame leaves a region, and sometimes as far off as a detector's.
    roi, present = jittered(photo.roi, 3.5 if random() < 0.3 else 1), random() > 0.06
    crop = _with_surroundings(photo, roi, photos) if present else _background(choice(photos))

    crown = photo.roi[:2] - turn(photo.roi[3])[1] * photo.roi[2] / REGION_SIDE
    pixels = torch.cat([photo.body[:, PIXELS], photo.roi[None, :2], crown[None]])
    points = (pixels - roi[:2]) @ turn(roi[3]).T / roi[2] + 0.5
    metres, visibility = photo.body[:, METRES].clone(), photo.body[:, VISIBILITY]
    metres[:, :2] = metres[:, :2] @ turn(roi[3]).T
    if random() < 0.5:
        crop, points = crop.flip(-1), points[_MIRRORED]
        metres, visibility = metres[SWAPPED], visibility[SWAPPED]
        points[:, 0], metres[:, 0] = 1 - points[:, 0], -metres[:, 0]
    return TrainingCrop(
        _poor_camera(_relit(crop)), points, metres, visibility, torch.tensor(1.0 * present)
    )


def jittered(roi: Tensor, times: float) -> Tensor:
    """A region that is off by so many times what a tracked frame's usually is."""
    shift = torch.randn(4) * _JITTER * times
    return torch.cat([roi[:2] + shift[:2] * roi[2], roi[2:3] * shift[2].exp(), roi[3:] + shift[3]])


def _framed_closely(photo: Photo) -> Photo:
    """The picture ends near the body, or a little inside it."""
    points, sides = photo.body[:, PIXELS], torch.tensor(photo.picture.shape[:0:-1])
    margins = torch.empty(2, 2).uniform_(-0.03, 0.12) * photo.roi[2]
    start = (points.amin(0) - margins[0]).long().clamp(min=0).minimum(sides // 2)
    end = (points.amax(0) + margins[1]).long().maximum(start + sides // 4)
    picture = photo.picture[:, start[1] : end[1], start[0] : end[0]]
    body, roi = photo.body.clone(), photo.roi.clone()
    body[:, PIXELS] -= start
    roi[:2] -= start
    return Photo(picture, roi, body)


def grid_of(picture: Tensor, roi: Tensor, size: int = Fast.SIZE) -> Tensor:
    """Where `grid_sample` finds each pixel of the region's crop."""
    halves = torch.tensor([picture.shape[2], picture.shape[1]]) / 2
    placing = torch.cat([turn(roi[3]) * roi[2] / 2, (roi[:2] - halves)[None]]) / halves
    return F.affine_grid(placing.T[None], [1, 3, size, size], False)


def _crop(picture: Tensor, grid: Tensor) -> Tensor:
    return F.grid_sample(picture[None].float(), grid, "nearest", "border", False)[0]


def _with_surroundings(photo: Photo, roi: Tensor, photos: Sequence[Photo]) -> Tensor:
    grid = grid_of(photo.picture, roi)
    crop = _crop(photo.picture, grid)
    if random() < 0.2:  # motion blur, which is widest at the limbs
        step = torch.randn(4) * torch.tensor([0.006 * roi[2], 0.006 * roi[2], 0, 0.025])
        for sign in (-1, 1):
            crop = crop + _crop(photo.picture, grid_of(photo.picture, roi + sign * step))
        crop = crop / 3
    if random() < 0.5:  # clutter in place of a studio's plain backdrop, as in a real room
        backdrop = photo.picture[:, :4].flatten(1).median(1).values[:, None, None]
        plain = (1.5 - (crop - backdrop).abs().amax(0) / 14).clamp(0, 1)
        crop = crop.lerp(_background(choice(photos)), plain * uniform(0.6, 1))
    # Past the picture's edge is that edge again, a plain wall, or a neighbour.
    outside, beyond = grid[0].abs().amax(-1) > 1, random()
    if beyond < 0.2:
        crop = crop.where(~outside, 200 * torch.rand(1) + 50 * torch.rand(3, 1, 1))
    elif beyond < 0.45:
        other = choice(photos)
        aside = torch.tensor([choice([-1, 1]) * uniform(0.35, 0.6) * other.roi[2], 0, 0])
        place = torch.cat([other.roi[:3] + aside, roi[3:]])
        crop = crop.where(~outside, _crop(other.picture, grid_of(other.picture, place)))
    if random() < 0.2:  # furniture in front
        left, top, width, height = randint(0, 112), randint(0, 112), randint(8, 32), randint(8, 32)
        crop[:, top : top + height, left : left + width] = 255 * torch.rand(3, 1, 1)
    return crop


def _background(photo: Photo) -> Tensor:
    """A small piece of a photo, which shows a room or a landscape but no whole person."""
    height, width = photo.picture.shape[1:]
    side = uniform(0.15, 0.35) * min(height, width)
    x, y = (uniform(side / 2, length - side / 2) for length in (width, height))
    roi = torch.tensor([x, y, side, uniform(-math.pi, math.pi)])
    return _crop(photo.picture, grid_of(photo.picture, roi)) * uniform(0.3, 1)


def _relit(crop: Tensor) -> Tensor:
    if random() < 0.25:
        crop = crop[torch.randperm(3)]
    crop = crop.lerp(crop.mean(0), uniform(-0.3, 0.7)) * (1 + 0.08 * torch.randn(3, 1, 1))
    if random() < 0.3:  # a lamp or a window lights the room unevenly
        light = (0.35 * torch.randn(1, 1, 3, 3)).exp()
        crop = crop * F.interpolate(light, Fast.SIZE, mode="bilinear", align_corners=True)[0]
    # A steep curve is backlight: the bright stays, and the person turns dark.
    gamma = uniform(1.5, 3) if random() < 0.2 else uniform(0.7, 1.3)
    haze = uniform(0, 50) if random() < 0.3 else 0
    return haze + (255 - haze) * (crop / 255).clamp(0, 1) ** gamma


def _poor_camera(crop: Tensor) -> Tensor:
    if random() < 0.3:
        small = F.interpolate(crop[None], randint(56, 120), mode="bilinear", antialias=True)
        crop = F.interpolate(small, Fast.SIZE, mode="bilinear")[0] * uniform(0.25, 1)
        crop = crop + torch.randn_like(crop) * uniform(0, 8)
    return crop.clamp(0, 255)
