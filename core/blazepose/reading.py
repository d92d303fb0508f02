"""Run BlazePose's networks on a picture, and bring their outputs back to its pixels."""

import torch
import torch.nn.functional as F
from torch import Tensor

from core.blazepose.networks import Detector, Landmarker
from core.sampling import extent, place, sample, sample_nearest, turn
from fsct.skeleton import LANDMARKS, SWAPPED

_SIDE = 2.5  # times the distance from the hips to the point above the head, as in its training
_HIPS, _CROWN = 33, 34
_SWAPPED = [*SWAPPED, *range(LANDMARKS, 39)]
_MAIN_JOINTS = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
_ENOUGH_JOINTS = 8  # a body cut off at the hips still has as many


def detect(network: Detector, image: Tensor, angle: Tensor) -> dict[str, Tensor]:
    """The most prominent person, with the whole picture turned by `angle`."""
    sides = extent(image)
    whole = torch.cat([sides / 2, sides.amax(0, keepdim=True), angle[None]])
    logits, boxes = network(sample(image, whole, network.SIZE, black_outside=True) / 127.5 - 1)
    confidence, boxes = logits.sigmoid().T, boxes[0] / network.SIZE
    faces, hips, crowns = (boxes[:, i : i + 2] + _anchors() for i in (0, 4, 6))
    # Of the detections that are nearly as sure as the best, the largest leads.
    sure = (confidence >= 0.8 * confidence.max()).float()
    lead = (sure * confidence * (crowns - hips).norm(dim=1, keepdim=True)).argmax(0)
    near = (faces - faces[lead]).norm(dim=1, keepdim=True) <= boxes[lead][:, 2].abs() / 2
    weights = (near.float() * confidence**2 + 1e-12).T
    points = place(torch.cat([weights @ hips, weights @ crowns]) / weights.sum(), whole)
    return {"roi": _region(points[0], points[1]), "confidence": confidence.max()}


def glance(network: Landmarker, image: Tensor, roi: Tensor) -> dict[str, Tensor]:
    """The landmarks in a region, from one pass."""
    bodies, presence = _landmarks(network, sample_nearest(image, roi, network.SIZE))
    return _in_picture(bodies[0], roi, image) | {"presence": presence[0]}


def study(network: Landmarker, image: Tensor, roi: Tensor) -> dict[str, Tensor]:
    """The mean of a region's landmarks and its mirror image's. Their distance is the `doubt`."""
    crop = sample(image, roi, network.SIZE)
    (body, other), presence = _landmarks(network, torch.cat([crop, crop.flip(3)]))
    other = other * torch.tensor([-1.0, 1, 1, -1, 1, 1]) + torch.tensor([1.0, 0, 0, 0, 0, 0])
    # The network may take one of the two for a view from behind, and not swap left and right.
    options = torch.stack([other[_SWAPPED], other])
    gaps = (options - body)[:, _MAIN_JOINTS, :2].norm(dim=2).mean(1)
    other = torch.where(gaps[0] <= gaps[1], options[0], options[1])
    seen = _in_picture((body + other) / 2, roi, image)
    return seen | {"presence": presence.mean(), "doubt": gaps.min()}


def _anchors() -> Tensor:
    """The centres of the detector's anchors, (2254, 2) as shares of its input."""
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
    x, y = crown - hips
    side = _SIDE * (x * x + y * y + 1).sqrt()
    return torch.stack([hips[0], hips[1], side, torch.atan2(x, -y)])


def _landmarks(network: Landmarker, crops: Tensor) -> tuple[Tensor, Tensor]:
    """Crops in 0..255 -> bodies (B, 39, 6) in the crop's own axes and shares, and presence (B,)."""
    points, metres, presence, heat = network(crops / 255)
    shares, presence = points[..., :2] / network.SIZE, presence.sigmoid()
    if heat is not None:
        shares, peaks = _sharpen(shares, heat)
        # The presence output says yes to most animals and furniture; the heat maps do not.
        presence = presence * peaks[:, _MAIN_JOINTS].topk(_ENOUGH_JOINTS).values.mean(1)
    return torch.cat([shares, points[..., 3:4].sigmoid(), metres], -1), presence


def _sharpen(points: Tensor, heat: Tensor) -> tuple[Tensor, Tensor]:
    """Move points (B, 39, 2) to the centre of the heat around them. Also returns its peaks."""
    cells = heat.shape[-1]
    window = torch.tensor([[x, y] for y in range(-3, 4) for x in range(-3, 4)])
    around = points.reshape(-1, 1, 2) + window / cells
    # A cell's heat belongs to its top left corner.
    grid = (around + 0.5 / cells)[:, None] * 2 - 1
    maps = heat.reshape(-1, 1, cells, cells)
    weights = F.grid_sample(maps, grid, "bilinear", "border", False).sigmoid()[:, 0]
    centre = (weights @ around / (weights.sum(-1, keepdim=True) + 1e-6)).reshape_as(points)
    # MediaPipe switches over at a heat of 0.5; a ramp keeps the landmarks from jumping there.
    peaks = weights.amax(-1).reshape(-1, 39)
    return points + (peaks[..., None] * 5 - 2).clamp(0, 1) * (centre - points), peaks


def _in_picture(body: Tensor, roi: Tensor, image: Tensor) -> dict[str, Tensor]:
    pixels = place(body[:, :2], roi)
    inside = torch.minimum(pixels + 1, extent(image) + 1 - pixels).amin(1, keepdim=True).clamp(0, 1)
    columns = [pixels, body[:, 2:3] * inside, body[:, 3:5] @ turn(roi[3]), body[:, 5:]]
    landmarks = torch.cat(columns, 1)[:LANDMARKS]
    return {"landmarks": landmarks, "next_roi": _region(pixels[_HIPS], pixels[_CROWN])}
