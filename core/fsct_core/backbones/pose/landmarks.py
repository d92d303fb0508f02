"""Landmarks to train on, found by the default bundle exactly as it finds them in use."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageEnhance, ImageFilter
from torch import Tensor

import fsct
from fsct import parallel
from fsct.media import images
from fsct.tracking.search import Finder

# Each variant after the first: whether the photo is spoilt, and whether the full network sees it.
_VARIANTS = [(False, False), (False, True), (True, False), (True, False), (True, True)]


def collect(files: Iterable[Path], *, varied: bool) -> Iterator[Tensor | None]:
    """Each photo's bodies (variants, 33, 6), or None. Variants carry the networks' real errors."""
    finder = fsct.load(threads=1).finder
    return parallel.ordered(lambda file: _bodies(finder, file, varied), files)


def _bodies(finder: Finder, file: Path, varied: bool) -> Tensor | None:
    pixels = images.read(file).pixels
    if (found := finder.search(pixels)) is None:
        return None
    random = np.random.default_rng(zlib.crc32(pixels[::8].tobytes()))
    bodies = [found.body]
    for spoilt, careful in _VARIANTS if varied else []:
        picture = _spoil(pixels, random) if spoilt else pixels
        side = found.next_roi[2]
        roi = found.next_roi + random.normal(0, [0.02 * side, 0.02 * side, 0.05 * side, 0.1])
        roi = finder.glance(picture, roi).next_roi
        seen = finder.study(picture, roi) if careful else finder.glance(picture, roi)
        bodies.append(seen.body if finder.is_person(seen) else found.body)
    return torch.tensor(np.array(bodies))


def _spoil(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a poor webcam in a small room would show it: dim, blurred, noisy, perhaps cut off."""
    image = Image.fromarray(pixels).filter(
        ImageFilter.GaussianBlur(random.uniform(0, max(pixels.shape) / 200))
    )
    dimmed = np.asarray(ImageEnhance.Brightness(image).enhance(random.uniform(0.35, 1)))
    noisy = dimmed + random.standard_normal(pixels.shape, np.float32) * random.uniform(0, 8)
    rows = round(len(pixels) * (random.uniform(0.7, 0.9) if random.random() < 0.3 else 1))
    return noisy.clip(0, 255).astype(np.uint8)[: max(rows, 1)]
