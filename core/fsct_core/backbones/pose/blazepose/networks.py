"""BlazePose (Bazarevsky et al. 2020, arXiv:2006.10204) as torch modules.

Batch norm is already folded into the published weights. Each network defines its convolutions in
the order that `importer.py` lists them.
"""

from collections.abc import Sequence
from typing import Any, cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# (kernel, stride, expansion) of the trunk's blocks, and the stage that sets each one's width.
_BLOCKS = [
    (3, 2, 4, 1), (3, 1, 6, 1),
    (5, 2, 6, 2), (5, 1, 6, 2),
    (3, 2, 6, 3), (3, 1, 6, 3), (3, 1, 6, 3),
    (5, 1, 6, 4), (5, 1, 6, 4), (5, 1, 6, 4),
    (5, 2, 6, 5), (5, 1, 6, 5), (5, 1, 6, 5), (5, 1, 6, 5),
]  # fmt: skip


def _depthwise(width: int, kernel: int = 3, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(width, width, kernel, stride, kernel // 2, groups=width)


def _pointwise(inputs: int, outputs: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, 1)


def _double(x: Tensor) -> Tensor:
    return F.interpolate(x, scale_factor=2, mode="bilinear")


def _depth_to_space(x: Tensor) -> Tensor:
    """TensorFlow's channel order, which is not that of `pixel_shuffle`."""
    _, channels, height, width = x.shape
    cells = x.reshape(-1, 2, 2, channels // 4, height, width).permute(0, 3, 4, 1, 5, 2)
    return cells.reshape(-1, channels // 4, 2 * height, 2 * width)


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int, expansion: int) -> None:
        super().__init__()
        self.expand = _pointwise(inputs, inputs * expansion)
        self.filter = _depthwise(inputs * expansion, kernel, stride)
        self.project = _pointwise(inputs * expansion, outputs)
        self.skip = inputs == outputs

    def forward(self, x: Tensor) -> Tensor:
        y = self.project(F.relu6(self.filter(F.relu6(self.expand(x)))))
        return x + y if self.skip else y


class _Trunk(nn.Module):
    """The MobileNet-like encoder of all three networks. Returns each stage's last map."""

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        stem = nn.Conv2d(3, 24, 3, 2, 1)
        self.stem = nn.Sequential(
            stem, nn.ReLU6(), _depthwise(24), nn.ReLU6(), _pointwise(24, widths[0])
        )
        self.blocks = nn.ModuleList()
        width = widths[0]
        for *shape, stage in _BLOCKS:
            self.blocks.append(_Bottleneck(width, widths[stage], *shape))
            width = widths[stage]
        self.expand = _pointwise(width, 6 * width)
        self.filter = _depthwise(6 * width)

    def forward(self, x: Tensor) -> tuple[dict[int, Tensor], Tensor]:
        x, stages = self.stem(x), {}
        for block, (*_, stage) in zip(self.blocks, _BLOCKS, strict=True):
            x = stages[stage] = block(x)
        return stages, F.relu6(self.filter(F.relu6(self.expand(x))))


class _Residual(nn.Module):
    def __init__(self, width: int, *, halve: bool = False, clip: bool = True) -> None:
        super().__init__()
        self.filter = nn.Conv2d(width, width, 3, 2, groups=width) if halve else _depthwise(width)
        self.mix = _pointwise(width, width)
        self.halve, self.clip = halve, clip

    def forward(self, x: Tensor) -> Tensor:
        # TensorFlow's SAME padding at stride 2 adds to the far side only.
        y = self.filter(F.pad(x, (0, 1, 0, 1)) if self.halve else x)
        y = self.mix(F.relu6(y) if self.clip else y)
        return F.relu6((F.max_pool2d(x, 2) if self.halve else x) + y)


def _separable(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(_depthwise(inputs), nn.ReLU6(), _pointwise(inputs, outputs), nn.ReLU6())


class _Heat(nn.Module):
    def __init__(self, widths: Sequence[int], width: int) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(_separable(widths[stage], width) for stage in (4, 2, 1))
        self.top = _separable(6 * widths[5], width)
        self.logits = _pointwise(width, 39)

    def forward(self, stages: dict[int, Tensor], top: Tensor) -> Tensor:
        x = self.top(top)
        for lateral, stage in zip(self.laterals, (4, 2, 1), strict=True):
            x = _double(x) + lateral(stages[stage])
        return self.logits(x)


class Landmarker(nn.Module):
    """Crops (B, 3, SIZE, SIZE) in 0..1 -> points (B, 39, 5), metres (B, 39, 3), presence logit (B,)
    and, with `heat` channels, heat logits (B, 39, 64, 64). A point is x, y, z in the crop, then
    the logits of being visible and of lying inside it."""

    SIZE = 256
    SPAN = 256  # the crop's side in the units of `points`

    def __init__(
        self, widths: Sequence[int], head: int, depths: Sequence[int], heat: int = 0
    ) -> None:
        super().__init__()
        self.trunk = _Trunk(widths)
        self.heat = _Heat(widths, heat) if heat else None
        blocks = [_Residual(head, halve=i == 0) for depth in depths for i in range(depth)]
        self.head = nn.Sequential(_separable(6 * widths[5], head), *blocks)
        self.points = nn.Conv2d(head, 39 * 5, 2)
        self.metres = nn.Conv2d(head, 39 * 3, 2)
        self.presence = nn.Conv2d(head, 1, 2)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        stages, top = self.trunk(crops)
        return *self.read(top), None if self.heat is None else self.heat(stages, top)

    def read(self, top: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        x = self.head(top)
        points, metres = self.points(x).reshape(-1, 39, 5), self.metres(x).reshape(-1, 39, 3)
        return points, metres, self.presence(x).flatten()


class Lite(Landmarker):
    def __init__(self) -> None:
        # The heat maps would make it 75 % slower.
        super().__init__((8, 16, 24, 40, 56, 96), head=192, depths=(3, 4))


class Fast(Lite):
    """Lite for crops of half the side. Its first four blocks, on the largest maps, take half of
    its time; a short stem that `distillation.py` trains stands in for them."""

    SIZE = 128
    # The channels that `pruning.py` leaves inside each block. With fewer, the error on `val` rose.
    HIDDEN = (144, 112, 192, 208, 240, 320, 320, 272, 416, 416, 432, 384)

    def __init__(self, *, pruned: bool = True) -> None:
        super().__init__()
        self.trunk.stem = nn.Sequential(
            nn.Conv2d(3, 32, 4, 2, 1),
            nn.ReLU(),
            nn.Conv2d(32, 64, 3, 2, 1),
            nn.ReLU(),
            _pointwise(64, 24),
            _Bottleneck(24, 24, 5, 1, 6),
            _pointwise(24, 24),
        )
        for place in range(4):
            self.trunk.blocks[place] = nn.Identity()
        if pruned:
            self.narrow([torch.arange(width) for width in self.HIDDEN])

    def inherit(self, lite: Lite) -> None:
        later = {name: value for name, value in lite.state_dict().items() if ".stem." not in name}
        self.load_state_dict(later, strict=False)

    def hidden_chains(self) -> list[list[nn.Conv2d]]:
        """Each widening convolution, the filters of its channels, and the one that reads them."""
        parts: list[list[nn.Module]] = [
            [m] for m in self.trunk.modules() if isinstance(m, _Bottleneck)
        ]
        parts.append([self.trunk.expand, self.trunk.filter, self.head[0]])
        return [[m for p in own for m in p.modules() if isinstance(m, nn.Conv2d)] for own in parts]

    def streams(self) -> list[tuple[list[nn.Conv2d], list[nn.Conv2d]]]:
        """For each map that blocks add to: the layers that write it, and those that read it."""
        *_, first, block, last = cast(list[Any], self.trunk.stem)
        found = [([first, block.project], [block.expand, last]), ([last], [])]
        for block in self.trunk.blocks[4:]:
            found[-1][1].append(block.expand)
            if not block.skip:
                found.append(([], []))
            found[-1][0].append(block.project)
        found[-1][1].append(self.trunk.expand)
        return found

    def narrow(self, channels: Sequence[Tensor]) -> None:
        for (*makers, reader), kept in zip(self.hidden_chains(), channels, strict=True):
            reader.weight.data, reader.in_channels = reader.weight.data[:, kept], len(kept)
            for maker in makers:
                for weights in maker.parameters():
                    weights.data = weights.data[kept]
                maker.out_channels = len(kept)
            for depthwise in makers[1:]:
                depthwise.in_channels = depthwise.groups = len(kept)


class _Merge(nn.Module):
    """One step down the detector's feature pyramid."""

    def __init__(self, above: int, beside: int, width: int) -> None:
        super().__init__()
        self.lateral = nn.Sequential(_depthwise(beside), _pointwise(beside, width), nn.ReLU6())
        self.reduce = _pointwise(above, width)
        self.blocks = nn.Sequential(_Residual(width, clip=False), _Residual(width, clip=False))

    def forward(self, above: Tensor, beside: Tensor) -> Tensor:
        # Google doubles first, which gives the same at four times the cost.
        return self.blocks(self.lateral(beside) + F.relu6(_double(self.reduce(above))))


class _Anchors(nn.Module):
    def __init__(self, width: int, count: int) -> None:
        super().__init__()
        width //= 4
        self.logits = nn.Sequential(_depthwise(width, stride=2), _pointwise(width, count))
        self.boxes = nn.Sequential(_depthwise(width, stride=2), _pointwise(width, 12 * count))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x, batch = _depth_to_space(x), x.shape[0]
        logits, boxes = (part(x).permute(0, 2, 3, 1) for part in (self.logits, self.boxes))
        return logits.reshape(batch, -1), boxes.reshape(batch, -1, 12)


class Detector(nn.Module):
    """Pictures (B, 3, 128, 128) in -1..1 -> logits (B, 736) and boxes (B, 736, 12). A box is the
    face's x, y, width and height, then four points; positions are pixels from the anchor."""

    # It was trained at 224. At a third of that cost it does better on people who fill the picture.
    SIZE = 128
    GRIDS = ((SIZE // 8, 2), (SIZE // 16, 2), (SIZE // 32, 6))  # cells a side, anchors a cell

    def __init__(self) -> None:
        super().__init__()
        self.trunk = _Trunk((16, 24, 40, 80, 112, 192))
        self.middle = _Merge(1152, 112, 192)
        self.fine = _Merge(192, 40, 96)
        self.heads = nn.ModuleList([_Anchors(96, 2), _Anchors(192, 2), _Anchors(1152, 6)])

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        stages, top = self.trunk(pictures)
        middle = self.middle(top, stages[4])
        maps = self.fine(middle, stages[2]), middle, top
        found = [head(x) for head, x in zip(self.heads, maps, strict=True)]
        logits, boxes = zip(*found, strict=True)
        return torch.cat(logits, 1), torch.cat(boxes, 1)


class BlazePose(nn.Module):
    """The three pretrained networks. A training run leaves them as they are."""

    def __init__(self) -> None:
        super().__init__()
        self.detector = Detector()
        self.fast = Fast()
        self.full = Landmarker((16, 24, 32, 64, 88, 144), head=288, depths=(5, 6), heat=48)
        self.requires_grad_(False)
