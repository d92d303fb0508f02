"""torchvision's ResNets (He et al. 2016) with their ImageNet weights, frozen as in the paper."""

from collections import OrderedDict

from torch import nn

from core.backbones.image import ImageBackbone
from core.settings import Architecture
from fsct import FsctError


class ResNet(ImageBackbone):
    licence = "Apache-2.0; the ResNet's ImageNet weights are torchvision's, BSD-3-Clause"

    def __init__(self, settings: Architecture) -> None:
        from torchvision.models import get_model

        *layers, _pool, _classifier = get_model(settings.backbone).named_children()
        super().__init__(nn.Sequential(OrderedDict(layers)), settings, size=224, frozen=True)
        self._repository = f"timm/{settings.backbone}.tv_in1k"

    def initialise(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        try:
            weights = load_file(hf_hub_download(self._repository, "model.safetensors"))
        except OSError as error:
            raise FsctError(
                f"cannot download {self._repository} from Hugging Face: {error}"
            ) from error
        self.encoder.load_state_dict({k: v for k, v in weights.items() if not k.startswith("fc.")})
