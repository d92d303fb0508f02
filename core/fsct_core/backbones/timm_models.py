"""Any model of timm (Wightman 2019), by name."""

from pathlib import Path
from typing import Any

from torch import Tensor

from fsct import FsctError
from fsct_core.backbones.image import Downloaded
from fsct_core.settings import Architecture

_PREFIX = "timm/"
_USUAL_SIZE, _LARGEST_DEFAULT = 224, 384  # DINOv2's own 518 px cost six times as much


class Timm(Downloaded):
    encoder: Any

    @staticmethod
    def knows(name: str) -> bool:
        """Only timm's own architectures: a checkpoint cannot name a repository or a folder."""
        import timm

        return timm.is_model(name.removeprefix(_PREFIX)) and ":" not in name

    def __init__(self, settings: Architecture) -> None:
        import timm

        name = settings.backbone.removeprefix(_PREFIX)
        try:
            about = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
        except RuntimeError as error:
            raise FsctError(f"backbone {settings.backbone!r}: {error}") from error
        own = about.input_size[-1]
        size = settings.image_size or (own if own <= _LARGEST_DEFAULT else _USUAL_SIZE)
        self._options: dict[str, Any] = {"model_name": name, "num_classes": 0}
        if about.fixed_input_size and size != own:
            self._options["img_size"] = size
        try:
            super().__init__(timm.create_model(**self._options), settings, size=size)
        except (AssertionError, RuntimeError, TypeError) as error:
            raise FsctError(f"backbone {name!r} cannot run at {size} px: {error}") from error
        self.mean, self.std = about.mean, about.std
        self.repository = _PREFIX + name
        terms = about.license or "see its model card"
        self.licence = f"Apache-2.0; the encoder's weights are {self.repository}: {terms}"

    def download(self) -> None:
        self._take_from_timm()

    def initialise(self, weights: Path | None) -> bool:
        try:
            return super().initialise(weights)
        except FsctError as error:
            if weights is None or "pos_embed" not in str(error):
                raise
        # timm resamples a transformer's positions to this image size.
        self._take_from_timm(pretrained_cfg_overlay={"file": str(weights)})
        return True

    def _take_from_timm(self, **source: Any) -> None:
        import timm

        trained = timm.create_model(**self._options, pretrained=True, **source)
        self.encoder.load_state_dict(trained.state_dict())

    def pooled(self, crops: Tensor) -> Tensor:
        return self.encoder(crops)

    def maps(self, crops: Tensor) -> Tensor:
        maps = self.encoder.forward_features(crops)
        if maps.ndim == 3:  # tokens
            return maps[:, getattr(self.encoder, "num_prefix_tokens", 0) :].mT
        channels_last = getattr(self.encoder, "output_fmt", None) == "NHWC"
        return maps.movedim(-1, 1) if channels_last else maps
