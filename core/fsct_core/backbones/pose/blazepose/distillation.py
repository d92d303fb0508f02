"""Train the fast network's stem to give what the lite network's first blocks would; then prune.

The student sees what it will see in use, often through a poor camera; the teacher sees the clean
crop. The later blocks stay Google's, so a few thousand photos are enough.
"""

from collections.abc import Sequence
from random import choice, randint, random, uniform

import torch
import torch.nn.functional as F
from timm.optim import Muon
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from fsct_core.backbones.pose.blazepose.augmentation import Photo, grid_of, jittered
from fsct_core.backbones.pose.blazepose.inference import brighten
from fsct_core.backbones.pose.blazepose.networks import Fast, Lite
from fsct_core.backbones.pose.blazepose.pruning import prune
from fsct_core.progress import progress

_BATCH = 4  # Muon on small batches learned most in a minute; AdamW far less
_RATE = 1e-2
_STEM_ONLY = 0.25  # the share of steps that go no deeper, at a third of the cost
_SETTLING = 300  # steps
_SURVEY = 200  # batches that show which channels are idle
# The weights of the outputs' errors, beside the maps'.
_POINTS = 0.05
_METRES = 2.0


def distil(teacher: Lite, photos: Sequence[Photo], steps: int) -> Fast:
    student = Fast(pruned=False)
    student.inherit(teacher)
    for network in (teacher, student):
        network.requires_grad_(False).to(memory_format=torch.channels_last)
    stem = student.trunk.stem.to(memory_format=torch.contiguous_format).requires_grad_(True)
    convolutions = {k: m for k, m in stem.named_modules() if isinstance(m, nn.Conv2d)}
    nn.init.dirac_([*convolutions.values()][-1].weight)
    norms = {k: nn.BatchNorm2d(m.out_channels) for k, m in convolutions.items()}
    for name, norm in norms.items():
        stem.set_submodule(name, nn.Sequential(convolutions[name], norm))
    # The teacher's map has means of over 200, which training would take long to reach.
    wanted = _run(teacher, _batch(photos, 64)[0], deep=False)[0][0]
    norm.weight.data, norm.bias.data = wanted.std((0, 2, 3)), wanted.mean((0, 2, 3))

    optimiser = Muon(stem.parameters(), _RATE, normalize_spatial=False)
    for step in progress(range(steps), "Distilling"):
        optimiser.param_groups[0]["lr"] = _RATE * min(1, (step + 1) / 20) * (1 - step / steps)
        optimiser.zero_grad()
        clean, seen = _batch(photos, _BATCH)
        _loss(teacher, student, clean, seen, deep=step > _STEM_ONLY * steps).backward()
        optimiser.step()
        if step > steps - _SETTLING:  # small batches' statistics need a long average
            for norm in norms.values():
                norm.momentum = 1 / (step - steps + _SETTLING + 1)

    for name, norm in norms.items():
        stem.set_submodule(name, fuse_conv_bn_eval(convolutions[name].eval(), norm.eval()))
    prune(student, (brighten(_batch(photos, _BATCH)[1]) for _ in range(min(steps, _SURVEY))))
    return student.requires_grad_(False).half().float()


def _loss(teacher: Lite, student: Fast, clean: Tensor, seen: Tensor, *, deep: bool) -> Tensor:
    (wanted, outputs), (maps, own) = _run(teacher, clean, deep=deep), _run(student, seen, deep=deep)
    errors = [F.mse_loss(a, b) / b.var((0, 2, 3)).mean() for a, b in zip(maps, wanted, strict=True)]
    if deep:
        points, metres = ((own[i] - outputs[i]).abs()[:, :35] for i in (0, 1))
        gaps = _POINTS * points[..., :2].clamp(max=20).mean((1, 2)) + _METRES * metres.mean((1, 2))
        errors.append((outputs[2].sigmoid() * gaps).mean())
    return torch.stack(errors).sum()


def _run(network: Lite, crops: Tensor, *, deep: bool) -> tuple[list[Tensor], tuple[Tensor, ...]]:
    """The map that the stem stands in for and, if `deep`, the later maps and the outputs."""
    crops = brighten(crops).contiguous(memory_format=torch.channels_last)
    if not deep:
        return [nn.Sequential(network.trunk.stem, *network.trunk.blocks[:4])(crops)], ()
    stages, top = network.trunk(crops)
    return [stages[stage] for stage in (2, 3, 4, 5)], network.read(top)


def _batch(photos: Sequence[Photo], size: int) -> list[Tensor]:
    pairs = [
        _crops(photos[i].picture, photos[i].roi)
        for i in torch.randint(len(photos), (size,)).tolist()
    ]
    return [torch.cat(crops) for crops in zip(*pairs, strict=True)]


def _crops(picture: Tensor, roi: Tensor) -> tuple[Tensor, Tensor]:
    """The teacher's crop and the student's, in 0..255, of a region near `roi`."""
    roi = jittered(roi, 4 if random() < 0.2 else 1)  # as when it searches
    if random() < 0.3:
        picture = picture[torch.randperm(3)]
    picture = (picture * (1 + 0.1 * torch.randn(3, 1, 1))).clamp(0, 255)
    # Past the picture's edge is either that edge again, or a plain wall.
    padding = "zeros" if random() < 0.4 else "border"
    wall = 200 * torch.rand(1) + 50 * torch.rand(3, 1, 1)
    mirrored = choice([False, True])

    def crop(size: int, mode: str) -> Tensor:
        grid = grid_of(picture, roi, size)
        grid = grid.flip(2) if mirrored else grid
        return F.grid_sample((picture - wall)[None], grid, mode, padding, False) + wall

    clean = crop(Lite.SIZE, "bilinear")
    if random() > 0.35:
        return clean, crop(Fast.SIZE, "nearest")
    small = F.interpolate(clean, randint(64, 160), mode="bilinear", antialias=True)
    dim = F.interpolate(small, Fast.SIZE, mode="bilinear") * uniform(0.25, 1)
    return clean, (dim + torch.randn_like(dim) * uniform(0, 9)).clamp(0, 255)
