"""torchvision's ResNets (He et al. 2016) with their ImageNet weights."""

from collections import OrderedDict
from pathlib import Path

from torch import nn

from fsct_core.backbones.image import DownloadedBackbone
from fsct_core.backbones.weights import load_into
from fsct_core.settings import Architecture


class ResNet(DownloadedBackbone):
    licence = "Apache-2.0; the ResNet's ImageNet weights are torchvision's, BSD-3-Clause"

    def __init__(self, settings: Architecture) -> None:
        from torchvision.models import get_model

        *layers, _pool, _classifier = get_model(settings.backbone).named_children()
        super().__init__(nn.Sequential(OrderedDict(layers)), settings, size=224)
        self.repository = f"timm/{settings.backbone}.tv_in1k"

    def download(self) -> None:
        from huggingface_hub import hf_hub_download

        load_into(self.encoder, Path(hf_hub_download(self.repository, "model.safetensors")))
