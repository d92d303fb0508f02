"""What all backbones share that classify a whole picture."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor, nn

from core.backbones.base import Backbone, Outputs
from core.sampling import sample
from core.settings import Architecture
from fsct import images, regions

_MEAN, _SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)  # ImageNet's, in 0..255
_BATCH = 32


class ImageBackbone(Backbone):
    """Wraps an `encoder` from normalised crops to feature maps."""

    def __init__(
        self, encoder: nn.Module, settings: Architecture, *, size: int, frozen: bool
    ) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(not frozen).eval()
        self.pretrained = None
        self.image_size = settings.image_size or size
        self.flatten, self.frozen = settings.flatten, frozen
        with torch.no_grad():
            self.dim = self._encode(torch.zeros(1, 3, self.image_size, self.image_size)).shape[1]

    def train(self, mode: bool = True) -> "ImageBackbone":
        super().train(mode)
        self.encoder.train(mode and not self.frozen)
        return self

    @torch.no_grad()
    def prepare(self, files: Iterable[Path], *, training: bool) -> Iterator[Tensor]:
        """Features where the encoder is frozen, or else crops."""
        crops, device = map(self._crop, files), next(self.parameters()).device
        while batch := list(islice(crops, _BATCH)):
            stack = torch.cat(batch)
            yield from (
                self._encode(stack.to(device)).cpu() if self.frozen else stack.round().byte()
            )[:, None]

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs if self.frozen else self._encode(inputs.float())

    def look(self, image: Tensor, roi: Tensor, *, careful: bool) -> Outputs:
        embedding = self._encode(sample(image, roi, self.image_size))[0]
        return {"embedding": embedding, "presence": torch.ones(()), "next_roi": roi.clone()}

    def _crop(self, file: Path) -> Tensor:
        pixels = images.read(file).pixels
        roi = regions.square(pixels)
        part = regions.cut(pixels, roi, self.image_size)
        return sample(torch.tensor(part.pixels), torch.tensor(part.inward(roi)), self.image_size)

    def _encode(self, crops: Tensor) -> Tensor:
        mean, spread = (
            torch.tensor(v, device=crops.device)[:, None, None] for v in (_MEAN, _SPREAD)
        )
        maps = self.encoder((crops - mean) / spread)
        return maps.flatten(1) if self.flatten else maps.mean((2, 3))
