"""Run BlazePose's networks on a picture, and bring their outputs back to its pixels."""

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct.skeleton import LANDMARKS, MAIN_JOINTS
from fsct.tracking.settings import Search
from fsct_core.backbones.crop import extent, place, sample, sample_nearest, turn
from fsct_core.backbones.pose.blazepose.networks import Detector, Landmarker

REGION_SIDE = (
    2.5  # times the distance from the hips to the point above the head, as in its training
)
_HIPS, _CROWN = 33, 34
_LEAST_FILL = 0.95  # of the expected distance from hips to crown; less adds doubt
_DARKEST = 50  # brightening more than five times would only raise noise
_ENOUGH_JOINTS = 8  # presence takes the clearest joints only, so an upper body is enough
# A region's side over the picture's, at which its presence begins to be lowered, and is lowest.
_PENALTY_START = 1.4
_PENALTY_FULL = 1.8
# The most that it is lowered, as a share. Presence above `Search.sure` stays: tightly cropped
# people have such regions too.
_DISTRUST = 0.14


def detect(network: Detector, image: Tensor, angle: Tensor) -> dict[str, Tensor]:
    """The most prominent person, with the whole picture turned by `angle`."""
    sides = extent(image)
    whole = torch.cat([sides / 2, sides.amax(0, keepdim=True), angle[None]])
    logits, boxes = network(
        2 * brighten(sample(image, whole, network.SIZE, black_outside=True)) - 1
    )
    confidence, boxes = logits.sigmoid().T, boxes[0] / network.SIZE
    faces, hips, crowns = (boxes[:, i : i + 2] + _anchors() for i in (0, 4, 6))
    # Of the detections that are nearly as sure as the best, the largest leads.
    sure = (confidence >= 0.8 * confidence.max()).float()
    lead = (sure * confidence * (crowns - hips).norm(dim=1, keepdim=True)).argmax(0)
    near = (faces - faces[lead]).norm(dim=1, keepdim=True) <= boxes[lead][:, 2].abs() / 2
    weights = (near.float() * confidence**2 + 1e-12).T
    points = place(torch.cat([weights @ hips, weights @ crowns]) / weights.sum(), whole)
    return {"roi": _region(points[0], points[1]), "confidence": confidence.max()}


def run_fast(network: Landmarker, image: Tensor, roi: Tensor) -> dict[str, Tensor]:
    """The landmarks in a region (4,), or in each of several (N, 4), by the fast network."""
    return _landmarks(network, sample_nearest(image, roi, network.SIZE), roi, image)


def run_full(network: Landmarker, image: Tensor, roi: Tensor) -> dict[str, Tensor]:
    """The landmarks in a region, by the full network."""
    return _landmarks(network, sample(image, roi, network.SIZE), roi, image)


def brighten(crops: Tensor) -> Tensor:
    """Crops in 0..255 -> 0..1, with the brightest patch white: rooms are dimmer than photos."""
    patches = F.avg_pool2d(crops, crops.shape[-1] // 16)
    return crops / patches.amax((1, 2, 3), keepdim=True).clamp(min=_DARKEST)


def _anchors() -> Tensor:
    """The centres of the detector's anchors, (736, 2) as shares of its input."""
    centres = [
        [(column + 0.5) / cells, (row + 0.5) / cells]
        for cells, count in Detector.GRIDS
        for row in range(cells)
        for column in range(cells)
        for _ in range(count)
    ]
    return torch.tensor(centres)


def _region(hips: Tensor, crown: Tensor) -> Tensor:
    """The crop that is centred on `hips` and has `crown` straight above them."""
    x, y = (crown - hips).unbind(-1)
    side = REGION_SIDE * (x * x + y * y + 1).sqrt()
    return torch.stack([*hips.unbind(-1), side, torch.atan2(x, -y)], -1)


def _landmarks(network: Landmarker, crop: Tensor, roi: Tensor, image: Tensor) -> dict[str, Tensor]:
    points, metres, presence, heat = network(brighten(crop))
    if roi.ndim == 1:
        points, metres, presence = points[0], metres[0], presence[0]
    shares, presence = points[..., :2] / network.SPAN, presence.sigmoid()
    if heat is not None:
        shares, peaks = _sharpen(shares, heat)
        # The presence output says yes to most animals and furniture; the heat maps do not.
        presence = presence * peaks[MAIN_JOINTS].topk(_ENOUGH_JOINTS).values.mean()
        # False detections tend to have a region far larger than the picture.
        oversize = (
            (roi[2] / extent(image).amax(0) - _PENALTY_START) / (_PENALTY_FULL - _PENALTY_START)
        ).clamp(0, 1)
        presence = presence - oversize * (Search.sure - presence).clamp(0.0, _DISTRUST) * presence
    pixels = place(shares, roi)
    margin = torch.minimum(pixels + 1, extent(image) + 1 - pixels).amin(-1, keepdim=True)
    visibility = points[..., 3:4].sigmoid() * margin.clamp(0, 1)
    body = torch.cat([pixels, visibility, metres[..., :2] @ turn(roi[..., 3]), metres[..., 2:]], -1)
    return {
        "landmarks": body[..., :LANDMARKS, :],
        "next_roi": _region(pixels[..., _HIPS, :], pixels[..., _CROWN, :]),
        "presence": presence,
        "doubt": _misfit(shares[..., _HIPS : _CROWN + 1, :]),
    }


def _misfit(ends: Tensor) -> Tensor:
    """How far the hips and the crown (..., 2, 2) are from their places in a region that fits."""
    places = torch.tensor([[0.5, 0.5], [0.5, 0.5 - 1 / REGION_SIDE]])
    astray = (ends - places).norm(dim=-1).mean(-1)
    hips, crown = ends.unbind(-2)
    # A loose region wastes pixels, yet each look tightens it only a little.
    return astray + (_LEAST_FILL / REGION_SIDE - (hips - crown).norm(dim=-1)).relu()


def _sharpen(points: Tensor, heat: Tensor) -> tuple[Tensor, Tensor]:
    """Move points (39, 2) to the centre of the heat around them. Also returns its peaks."""
    cells = heat.shape[-1]
    window = torch.tensor([[x, y] for y in range(-3, 4) for x in range(-3, 4)])
    around = points.reshape(-1, 1, 2) + window / cells
    # A cell's heat belongs to its top left corner.
    grid = (around + 0.5 / cells)[:, None] * 2 - 1
    maps = heat.reshape(-1, 1, cells, cells)
    weights = F.grid_sample(maps, grid, "bilinear", "border", False).sigmoid()[:, 0]
    centre = (weights @ around / (weights.sum(-1, keepdim=True) + 1e-6)).reshape_as(points)
    # MediaPipe switches over at a heat of 0.5; a ramp keeps the landmarks from jumping there.
    peaks = weights.amax(-1).flatten()
    return points + (peaks[..., None] * 5 - 2).clamp(0, 1) * (centre - points), peaks
