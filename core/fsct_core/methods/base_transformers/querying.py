"""Semantic and oracle querying: each class's nearest base classes (sections 3.3 and 5.4)."""

from collections.abc import Callable
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct import FsctError
from fsct.system import extras
from fsct.system.paths import expanded
from fsct_core.data import preprocessing
from fsct_core.data.splits import Classes, Splits
from fsct_core.methods.base import RelatedClasses
from fsct_core.methods.base_transformers import attributes
from fsct_core.methods.base_transformers.wordnet import WordNet
from fsct_core.settings import DataSettings

_DEFAULT_WORDNET = "/usr/share/wordnet"
_DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def related_classes(
    splits: Splits, settings: DataSettings, count: int, cache: Path | None = None
) -> RelatedClasses:
    """For every class of the dataset, so that evaluation needs nothing but the checkpoint."""
    if settings.querying == "visual":
        return {}
    classes, base = splits.all_classes, len(splits.train)
    similarity = _SIMILARITIES[settings.querying](classes, settings.knowledge, cache)[:, :base]
    similarity[range(base), range(base)] = -torch.inf
    # WordNet's measure often ties. All tied classes are kept, and visual querying picks among them.
    lowest = similarity.topk(min(count, base - 1)).values[:, -1:]
    rows = (row.nonzero()[:, 0].tolist() for row in similarity >= lowest)
    return dict(zip(classes, rows, strict=True))


def _cosines(vectors: Tensor) -> Tensor:
    units = F.normalize(vectors, dim=-1)
    return units @ units.T


def _by_wordnet(classes: Classes, folder: str | None, cache: Path | None) -> Tensor:
    wordnet = WordNet(expanded(folder or _DEFAULT_WORDNET))
    synsets = [wordnet.synset(name) for name in classes]
    return torch.tensor([[wordnet.similarity(a, b) for b in synsets] for a in synsets])


@torch.no_grad()
def _by_text(classes: Classes, encoder: str | None, cache: Path | None) -> Tensor:
    extras.require("text")
    from transformers import AutoModel, AutoTokenizer

    encoder = encoder or _DEFAULT_TEXT_ENCODER
    source = expanded(encoder) if expanded(encoder).is_dir() else encoder
    try:
        tokenizer, network = (kind.from_pretrained(source) for kind in (AutoTokenizer, AutoModel))
    except (OSError, ValueError) as error:
        raise FsctError(
            f"cannot load the text encoder {encoder}; it must be a folder with a model, "
            "or the name of one on Hugging Face, which needs a connection"
        ) from error
    words = [name.replace("_", " ") for name in classes]
    tokens = tokenizer(words, padding=True, return_tensors="pt")
    states = network(**tokens).last_hidden_state
    return _cosines((states * tokens["attention_mask"][..., None]).sum(1))


def _by_attributes(classes: Classes, table: str | None, cache: Path | None) -> Tensor:
    if table is None:
        raise FsctError("querying by attributes needs a table: --set data.knowledge=FILE.csv")
    return _cosines(torch.tensor(attributes.read(expanded(table), classes)))


def _by_oracle(classes: Classes, checkpoint: str | None, cache: Path | None) -> Tensor:
    # Imported here, since these import every method, and so this module.
    from fsct_core.checkpoint import Checkpoint
    from fsct_core.model import default_device

    if checkpoint is None:
        raise FsctError("oracle querying needs a checkpoint: --set data.knowledge=FILE")
    backbone = Checkpoint.load(checkpoint).model.backbone.to(default_device())
    inputs = preprocessing.preprocess(backbone, classes, cache=cache).inputs
    means = torch.stack([preprocessing.embed(backbone, x).mean(0) for x in inputs])
    return -torch.cdist(means, means).cpu()


# Each takes the classes, `data.knowledge` and the cache, and gives a square matrix.
_SIMILARITIES: dict[str, Callable[[Classes, str | None, Path | None], Tensor]] = {
    "wordnet": _by_wordnet,
    "text": _by_text,
    "attributes": _by_attributes,
    "oracle": _by_oracle,
}
