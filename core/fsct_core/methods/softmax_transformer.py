"""FS-CT with scaled dot-product attention: the paper's baseline, and a fair form of it."""

import torch
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.methods.cosine_transformer import HEAD_DIM, OUTPUT_DIM, CosineAttention, Transformer
from fsct_core.settings import Architecture


def _scaled_dot(q: Tensor, k: Tensor) -> Tensor:
    return (q * k).sum(-1) / HEAD_DIM**0.5


class SoftmaxAttention(CosineAttention):
    """As the authors ran it: a softmax over the one key, which is always 1."""

    def attention_map(self, q: Tensor, k: Tensor) -> Tensor:
        return _scaled_dot(q, k)[..., None].softmax(-1)[..., 0]


class FairSoftmaxAttention(CosineAttention):
    """A softmax over the classes, so a logit depends on the other rows too."""

    def attention_map(self, q: Tensor, k: Tensor) -> Tensor:
        return _scaled_dot(q, k).softmax(1)


class SoftmaxTransformer(Transformer):
    attention_class: type[CosineAttention] = SoftmaxAttention

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.last = nn.Linear(OUTPUT_DIM, 1)

    def forward(self, queries: Tensor, rows: Tensor) -> Tensor:
        h = self.encode(queries, rows).float()
        # Nothing bounds these logits, and in bfloat16 their common offset would make them tie.
        with torch.autocast(h.device.type, enabled=False):
            return self.last(self.output(h))[..., 0]


class FairSoftmaxTransformer(SoftmaxTransformer):
    attention_class = FairSoftmaxAttention
