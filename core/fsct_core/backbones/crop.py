"""Cut a region out of a picture. Every backbone's preprocessing starts here, inside the graph.

A region (`roi`) is a turned square: centre x, centre y and side in pixels, and the angle in
radians from the picture's x axis to the crop's, clockwise on screen.
"""

import torch
from torch import Tensor


def extent(image: Tensor) -> Tensor:
    """Width and height, as a tensor that stays dynamic in an exported graph."""
    return torch.stack([torch.full((), image.shape[axis], dtype=torch.float32) for axis in (1, 0)])


def turn(angle: Tensor) -> Tensor:
    """The matrix that takes row vectors from a crop's axes to the picture's: (..., 2, 2)."""
    cos, sin = angle.cos(), angle.sin()
    return torch.stack([cos, sin, -sin, cos], -1).unflatten(-1, (2, 2))


def sample(image: Tensor, roi: Tensor, size: int, *, black_outside: bool = False) -> Tensor:
    """RGB uint8 (H, W, 3) -> the bilinear crop (1, 3, size, size) in 0..255. The edge repeats.

    This is `grid_sample`, spelt out: onnxruntime's takes longer than the whole lite network.
    """
    (x, y), last = _positions(roi, size), extent(image) - 1
    left, to_right, right_share = _taps(x, last[0])
    top, to_bottom, bottom_share = _taps(y, last[1])
    pixels, row = _flat(image), 3 * image.shape[1]
    corner = _channels(top * row + left * 3)

    def blend(start: Tensor) -> Tensor:
        a, b = (pixels.gather(0, index).reshape(3, -1) for index in (start, start + 3 * to_right))
        return a + (b - a) * right_share

    upper = blend(corner)
    crop = upper + (blend(corner + row * to_bottom) - upper) * bottom_share
    if black_outside:
        crop = crop * _within(x, y, last)
    return crop.reshape(1, 3, size, size)


def sample_nearest(image: Tensor, roi: Tensor, size: int) -> Tensor:
    """`sample` without blending. The fast network is trained on it. Regions (N, 4) give N crops."""
    index = _channels(_nearest(image, roi, size))
    return _flat(image).gather(0, index).reshape(-1, 3, size, size)


def sample_green(image: Tensor, roi: Tensor, size: int) -> Tensor:
    """`sample_nearest` of the green channel alone, which stands in for grey: (1, 1, size, size)."""
    return _flat(image).gather(0, _nearest(image, roi, size) + 1).reshape(1, 1, size, size)


def inside(image: Tensor, roi: Tensor, size: int) -> Tensor:
    """(size, size): 1 for each pixel of the crop that lies within the picture, or else 0."""
    x, y = _positions(roi, size)
    return _within(x, y, extent(image) - 1).reshape(size, size)


def _within(x: Tensor, y: Tensor, last: Tensor) -> Tensor:
    margin = torch.minimum(torch.minimum(x, last[0] - x), torch.minimum(y, last[1] - y))
    return (margin + 1).clamp(0, 1)


def _nearest(image: Tensor, roi: Tensor, size: int) -> Tensor:
    """Where each of the crop's pixels starts in the flattened image."""
    (x, y), last = _positions(roi, size), extent(image) - 1
    column, row = (
        torch.minimum((v + 0.5).clamp(min=0), last[i]).long() for i, v in enumerate((x, y))
    )
    return row * (3 * image.shape[1]) + column * 3


def _positions(roi: Tensor, size: int) -> list[Tensor]:
    """x and y of each of the crop's pixels, counted from the centre of the picture's first."""
    steps = (torch.arange(size) + 0.5) / size - 0.5
    across, down = _axes(roi)[..., None].unbind(-3)  # each (..., 2, 1)
    rows, columns = steps * down + (roi[..., :2, None] - 0.5), steps * across
    return [(rows[..., i, :, None] + columns[..., i, None, :]).flatten(-2) for i in (0, 1)]


def _axes(roi: Tensor) -> Tensor:
    """The crop's top edge and its left edge, as vectors in the picture: (..., 2, 2)."""
    return turn(roi[..., 3]) * roi[..., 2, None, None]


def _flat(image: Tensor) -> Tensor:
    return image.float().flatten()  # TensorRT cannot reshape uint8


def _channels(red: Tensor) -> Tensor:
    return (red[..., None, :] + torch.arange(3)[:, None]).flatten()


def _taps(position: Tensor, last: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The pixel before each position, the step to the next (0 if there is none), and its share."""
    position = torch.minimum(position.clamp(min=0), last)
    before = torch.minimum(position, (last - 1).clamp(min=0)).floor()
    return before.long(), last.clamp(max=1).long(), position - before


def place(points: Tensor, roi: Tensor) -> Tensor:
    """Points (..., N, 2) as shares of the crop, 0..1 -> pixels of the picture."""
    return (points - 0.5) @ _axes(roi) + roi[..., None, :2]
