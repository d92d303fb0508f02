"""The base of all backbones that embed a whole picture."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import ClassVar

import torch
from torch import Tensor, nn

from fsct import FsctError
from fsct.media import images
from fsct.tracking import regions
from fsct_core.backbones.base import Backbone, Outputs, Shape
from fsct_core.backbones.crop import sample
from fsct_core.backbones.weights import load_into
from fsct_core.data.augmentation import augment
from fsct_core.settings import Architecture, Recipe

_BATCH_SIZE = 32


class ImageBackbone(Backbone):
    """Wraps an `encoder` from normalised crops to feature maps."""

    mean: tuple[float, ...] = (0.485, 0.456, 0.406)  # ImageNet's
    std: tuple[float, ...] = (0.229, 0.224, 0.225)
    frozen_by_default: ClassVar[bool] = False

    def __init__(self, encoder: nn.Module, settings: Architecture, *, size: int) -> None:
        super().__init__(settings)
        self.frozen = self.frozen_by_default if settings.frozen is None else settings.frozen
        self.encoder = encoder.requires_grad_(not self.frozen).eval()
        self.pretrained = None
        self.image_size, self.flatten = settings.image_size or size, settings.flatten
        with torch.no_grad():
            blank = torch.zeros(1, 3, self.image_size, self.image_size)
            if self.flatten:
                maps = self.maps(blank)[0]
                self.shape = Shape(maps.numel(), maps[0].numel())
            else:
                self.shape = Shape(self.pooled(blank).shape[1])

    def maps(self, crops: Tensor) -> Tensor:
        """Normalised crops -> (N, channels, ...)."""
        return self.encoder(crops)

    def pooled(self, crops: Tensor) -> Tensor:
        return self.maps(crops).mean((2, 3))

    def extra_repr(self) -> str:
        return f"size={self.image_size}, flatten={self.flatten}, mean={self.mean}"

    def initialise(self, weights: Path | None) -> bool:
        if weights is not None:
            load_into(self.encoder, weights)
        elif self.frozen:
            raise FsctError("a frozen backbone needs weights; give --weights FILE")
        return weights is not None

    def train(self, mode: bool = True) -> "ImageBackbone":
        super().train(mode)
        self.encoder.train(mode and not self.frozen)
        return self

    def frozen_weights(self) -> Iterator[Tensor]:
        return iter(self.encoder.state_dict().values() if self.frozen else ())

    @torch.no_grad()
    def preprocess(self, files: Iterable[Path], *, for_augment: bool) -> Iterator[Tensor]:
        """A frozen encoder's features, or else the crops, which training then encodes."""
        files = iter(files)
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            while cutouts := list(pool.map(self._cut, islice(files, _BATCH_SIZE))):
                crops = torch.cat([sample(*cutout, self.image_size) for cutout in cutouts])
                if self.frozen and not for_augment:
                    yield from self(crops.to(self.device)).cpu()[:, None]
                else:
                    yield from crops.round().byte()[:, None]

    def augment(self, inputs: Tensor) -> Tensor:
        return augment(inputs.flatten(0, 1)).unflatten(0, inputs.shape[:2])

    def forward(self, inputs: Tensor) -> Tensor:
        if inputs.ndim == 2:  # features already
            return inputs
        return self._encode(inputs.float().contiguous(memory_format=torch.channels_last)).float()

    def embed_region(self, image: Tensor, roi: Tensor, *, full: bool) -> Outputs:
        embedding = self._encode(sample(image, roi, self.image_size))[0]
        return {"embedding": embedding, "presence": torch.ones(()), "next_roi": roi.clone()}

    def _cut(self, file: Path) -> tuple[Tensor, Tensor]:
        pixels = images.read(file).pixels
        roi = regions.square(pixels)
        part = regions.cut(pixels, roi, self.image_size)
        return torch.tensor(part.pixels), torch.tensor(part.inward(roi))

    def _encode(self, crops: Tensor) -> Tensor:
        mean, std = (
            crops.new_tensor([255 * v for v in values])[:, None, None]
            for values in (self.mean, self.std)
        )
        crops = (crops - mean) / std
        return self.maps(crops).flatten(1) if self.flatten else self.pooled(crops)


class DownloadedBackbone(ImageBackbone):
    """An encoder whose weights come from Hugging Face, unless a file is given."""

    frozen_by_default = True
    default_method = "fsct-residual"
    default_recipe = Recipe(encoder_rate=0.05)
    repository: str

    def download(self) -> None:
        raise NotImplementedError

    def initialise(self, weights: Path | None) -> bool:
        if weights is not None:
            return super().initialise(weights)
        try:
            self.download()
        except (OSError, RuntimeError) as error:
            raise FsctError(
                f"cannot download {self.repository} from Hugging Face; check the connection, "
                "or give --weights FILE to start from a local copy"
            ) from error
        return True
