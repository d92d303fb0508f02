"""BaseTransformers (Maniparambil et al. 2022, arXiv:2210.02476), as the authors' code has it.

A prototype's cells attend to similar examples of the training ("base") classes.
"""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fsct_core.backbones.base import Shape
from fsct_core.data.splits import Splits
from fsct_core.methods.base import AttendedExample, PrototypeRule, RelatedClasses
from fsct_core.methods.base_transformers import querying
from fsct_core.progress import log
from fsct_core.settings import Architecture, DataSettings

BANK_EXAMPLES = 200  # of each base class
NEAREST_CLASSES = 5
ATTENDED_EXAMPLES = 30  # the paper's k
DROPOUT = 0.5
_MAX_EXPORTED_NUMBERS = 2**24  # 32 MB as float16


class SupportTransformer(PrototypeRule):
    """The paper's ablation: a prototype attends to its own shots."""

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        channels = shape.channels
        self.q = nn.Linear(channels, channels, bias=False)
        self.k = nn.Linear(channels, channels, bias=False)
        self.v = nn.Linear(channels, channels, bias=False)
        self.join = nn.Linear(channels, channels)
        self.dropout, self.norm = nn.Dropout(DROPOUT), nn.LayerNorm(channels)

    def forward(self, shots: Tensor) -> Tensor:
        return self._adapt(shots, shots)

    def _adapt(self, shots: Tensor, examples: Tensor) -> Tensor:
        """The mean of the shots, after attending to examples (ways, n, dim)."""
        mean = shots.mean(1, keepdim=True)
        support, others = self._cells(mean), self._cells(examples)
        attended = self.join(self._attention(support, others) @ self.v(others))
        adapted = self.norm(support + self.dropout(attended))  # (5)
        return torch.cat([adapted.mT.flatten(1)[:, None], mean[..., self.shape.dim :]], -1)

    def _cells(self, embeddings: Tensor) -> Tensor:
        """(ways, n, dim) -> the cells of the standardised maps, (ways, n x cells, channels)."""
        standardised = F.layer_norm(embeddings[..., : self.shape.dim], [self.shape.dim])
        return self.shape.maps(standardised).flatten(1, 2)

    def _attention(self, support: Tensor, others: Tensor) -> Tensor:
        """Equation 4: each support cell's softmax over all examples and their cells."""
        return (self.q(support) @ self.k(others).mT / self.shape.channels**0.5).softmax(-1)


class BaseTransformer(SupportTransformer):
    uses_training_classes = True
    bank: Tensor  # (base classes, examples, dim)
    centres: Tensor  # (base classes, dim)

    def __init__(self, shape: Shape, settings: Architecture) -> None:
        super().__init__(shape, settings)
        self.register_buffer("bank", torch.zeros(2, 1, shape.dim))
        self.register_buffer("centres", torch.zeros(2, shape.dim))
        self.register_load_state_dict_pre_hook(_resize_to_stored)
        self._base_names: list[str] = []  # without them, any base class may be queried
        self._related: RelatedClasses = {}

    def forward(self, shots: Tensor) -> Tensor:
        return self.forward_with_names(shots, ())

    def forward_with_names(self, shots: Tensor, names: Sequence[str]) -> Tensor:
        return self._adapt(shots, self.bank.flatten(0, 1)[self.query(shots.detach(), names)])

    def query(self, shots: Tensor, names: Sequence[str] = ()) -> Tensor:
        """Section 3.3: indices (ways, k) into the flattened bank, from the nearest base classes.

        Training samples them. Otherwise they are the nearest, so that a result repeats.
        """
        classes, per_class, _ = self.bank.shape
        mean = F.normalize(shots[..., : self.shape.dim].mean(1), dim=-1)
        similarity = mean @ F.normalize(self.centres, dim=-1).T
        if names and self._base_names:
            similarity = similarity.masked_fill(~self._allowed(names).to(mean.device), -torch.inf)
        nearest = similarity.topk(min(NEAREST_CLASSES, classes - 1)).indices
        starts = nearest[..., None] * per_class
        candidates = (starts + torch.arange(per_class, device=mean.device)).flatten(1)
        if self.training:
            priority = torch.rand(candidates.shape, device=mean.device)
        else:
            units = F.normalize(self.bank.flatten(0, 1)[candidates], dim=-1)
            priority = (units * mean[:, None]).sum(-1)
        chosen = priority.topk(min(ATTENDED_EXAMPLES, candidates.shape[1])).indices
        return candidates.gather(1, chosen)

    def set_bank(self, bank: Tensor) -> None:
        self.bank = bank[..., : self.shape.dim].contiguous()
        self.centres = self.bank.mean(1)

    def before_training(self, splits: Splits, settings: DataSettings, cache: Path | None) -> None:
        self._base_names = list(splits.train)
        self._related = querying.related_classes(splits, settings, NEAREST_CLASSES, cache)

    def after_encoder_update(
        self, inputs: Sequence[Tensor], embed: Callable[[Tensor], Tensor]
    ) -> None:
        count = min(BANK_EXAMPLES, max(map(len, inputs)))
        self.set_bank(torch.stack([embed(x[_evenly_spaced(len(x), count)]) for x in inputs]))

    def related_classes(self) -> RelatedClasses:
        return self._related

    def before_evaluation(self, provenance: dict[str, Any], names: Collection[str]) -> None:
        if related := provenance.get("related"):
            self._base_names, self._related = provenance["names"]["train"], related
            if unknown := set(names) - related.keys():
                log(f"note: classes of another dataset ({len(unknown)}) are queried visually")

    def before_export(self) -> None:
        classes, per_class, dim = self.bank.shape
        kept = max(_MAX_EXPORTED_NUMBERS // (classes * dim), ATTENDED_EXAMPLES // NEAREST_CLASSES)
        self.bank = self.bank[:, _evenly_spaced(per_class, min(kept, per_class))]

    def attended_examples(
        self, shots: Tensor, names: Sequence[str], class_sizes: Sequence[int]
    ) -> list[list[AttendedExample]]:
        indices, per_class = self.query(shots, names), self.bank.shape[1]
        support = self._cells(shots.mean(1, keepdim=True))
        attention = self._attention(support, self._cells(self.bank.flatten(0, 1)[indices]))
        weights = attention.mean(1).unflatten(1, (indices.shape[1], -1))

        def example(index: int, cell_weights: Tensor) -> AttendedExample:
            base_class, slot = divmod(index, per_class)
            picture = _evenly_spaced(class_sizes[base_class], per_class)[slot]
            return AttendedExample(base_class, int(picture), cell_weights)

        return [
            list(map(example, indices[way].tolist(), weights[way])) for way in range(len(shots))
        ]

    def _allowed(self, names: Sequence[str]) -> Tensor:
        """(ways, base classes): a class's related classes, or else all but itself."""
        mask = torch.tensor([[name != base for base in self._base_names] for name in names])
        for row, name in zip(mask, names, strict=True):
            if name in self._related:
                row.fill_(False)[self._related[name]] = True
        return mask


def _evenly_spaced(size: int, count: int) -> Tensor:
    """`count` indices below `size`. They repeat if there are too few."""
    return torch.arange(count) * size // count


def _resize_to_stored(
    rule: BaseTransformer, state: dict[str, Tensor], prefix: str, *_: Any
) -> None:
    """The bank's size depends on the training data, so it is known only from a stored one."""
    for name in ("bank", "centres"):
        size = (*state[prefix + name].shape[:-1], rule.shape.dim)
        setattr(rule, name, rule.bank.new_empty(size))
