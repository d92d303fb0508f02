"""Extract the landmarks of training photos, with the default bundle and as it does in use."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageEnhance, ImageFilter
from torch import Tensor

import fsct
from fsct.media import images
from fsct.system import parallel
from fsct.tracking.networks import Networks
from fsct.tracking.search import find_person


class _Variant(NamedTuple):
    degraded: bool
    full_network: bool


# They follow variant 0, which is the search's own result. They carry the networks' real errors.
_VARIANTS = [
    _Variant(degraded=False, full_network=False),
    _Variant(degraded=False, full_network=True),
    _Variant(degraded=True, full_network=False),
    _Variant(degraded=True, full_network=False),
    _Variant(degraded=True, full_network=True),
]


def extract_landmarks(files: Iterable[Path], *, with_variants: bool) -> Iterator[Tensor | None]:
    """Each photo's landmarks (variants, 33, 6), or None if it shows nobody."""
    networks = fsct.load(threads=1).networks
    variants = _VARIANTS if with_variants else []
    return parallel.ordered(lambda file: _extract(networks, file, variants), files)


def _extract(networks: Networks, file: Path, variants: list[_Variant]) -> Tensor | None:
    pixels = images.read(file).pixels
    if (found := find_person(networks, pixels)) is None:
        return None
    random = np.random.default_rng(zlib.crc32(pixels[::8].tobytes()))
    landmarks = [found.body]
    for variant in variants:
        picture = _degrade(pixels, random) if variant.degraded else pixels
        side = found.next_roi[2]
        roi = found.next_roi + random.normal(0, [0.02 * side, 0.02 * side, 0.05 * side, 0.1])
        roi = networks.fast(picture, roi).next_roi
        seen = networks.full(picture, roi) if variant.full_network else networks.fast(picture, roi)
        landmarks.append(seen.body if networks.is_person(seen) else found.body)
    return torch.tensor(np.array(landmarks))


def _degrade(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a poor webcam in a small room would show it: dim, blurred, noisy, perhaps cut off."""
    image = Image.fromarray(pixels).filter(
        ImageFilter.GaussianBlur(random.uniform(0, max(pixels.shape) / 200))
    )
    dimmed = np.asarray(ImageEnhance.Brightness(image).enhance(random.uniform(0.35, 1)))
    noisy = dimmed + random.standard_normal(pixels.shape, np.float32) * random.uniform(0, 8)
    rows = round(len(pixels) * (random.uniform(0.7, 0.9) if random.random() < 0.3 else 1))
    return noisy.clip(0, 255).astype(np.uint8)[: max(rows, 1)]
