"""Any model of timm (Wightman 2019), by name."""

from pathlib import Path
from typing import Any

from torch import Tensor

from fsct import FsctError
from fsct_core.backbones.image import DownloadedBackbone
from fsct_core.settings import Architecture

_PREFIX = "timm/"
_MAX_DEFAULT_SIZE = 384  # px; DINOv2's own 518 cost six times as much as the fallback
_FALLBACK_SIZE = 224


class Timm(DownloadedBackbone):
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
            model_card = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
        except RuntimeError as error:
            raise FsctError(
                f"timm has no weights called {name}; check the part after the dot"
            ) from error
        native_size = model_card.input_size[-1]
        size = settings.image_size or (
            native_size if native_size <= _MAX_DEFAULT_SIZE else _FALLBACK_SIZE
        )
        self._options: dict[str, Any] = {"model_name": name, "num_classes": 0}
        if model_card.fixed_input_size and size != native_size:
            self._options["img_size"] = size
        try:
            super().__init__(timm.create_model(**self._options), settings, size=size)
        except (AssertionError, RuntimeError, TypeError) as error:
            raise FsctError(
                f"backbone {name} cannot run at {size} px; its own size is {native_size}"
            ) from error
        self.mean, self.std = model_card.mean, model_card.std
        self.repository = _PREFIX + name
        terms = model_card.license or "see its model card"
        self.licence = f"Apache-2.0; the encoder's weights are {self.repository}: {terms}"

    def download(self) -> None:
        self._load_through_timm()

    def initialise(self, weights: Path | None) -> bool:
        try:
            return super().initialise(weights)
        except FsctError as error:
            if weights is None or "pos_embed" not in str(error):
                raise
        # timm resamples a transformer's positions to this image size.
        self._load_through_timm(pretrained_cfg_overlay={"file": str(weights)})
        return True

    def _load_through_timm(self, **source: Any) -> None:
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
