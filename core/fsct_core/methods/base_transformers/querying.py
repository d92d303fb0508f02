"""Which base classes a class may borrow from (BaseTransformers, sections 3.3 and 5.4)."""

from collections.abc import Callable, Collection
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from fsct import FsctError, extras
from fsct_core.checkpoint import Checkpoint
from fsct_core.data import preprocessing
from fsct_core.data.splits import Classes, Splits
from fsct_core.methods.base_transformers import attributes
from fsct_core.methods.base_transformers.rule import NEAREST_CLASSES
from fsct_core.methods.base_transformers.wordnet import WordNet
from fsct_core.model import default_device
from fsct_core.settings import Sources

Related = dict[str, list[int]]  # a class's name -> places among the training classes

_WORDNET, _TEXT_ENCODER = "/usr/share/wordnet", "sentence-transformers/all-MiniLM-L6-v2"


def relate(sources: Sources, splits: Splits, cache: Path | None = None) -> Related:
    """For every class of the dataset, so that evaluation needs nothing but the checkpoint."""
    if sources.querying == "visual":
        return {}
    classes, base = splits.train | splits.val | splits.test, len(splits.train)
    similarity = _SIMILARITIES[sources.querying](classes, sources.knowledge, cache)[:, :base]
    similarity[range(base), range(base)] = -torch.inf
    # WordNet's measure ties often. All that tie are related, and their looks decide.
    least = similarity.topk(min(NEAREST_CLASSES, base - 1)).values[:, -1:]
    rows = (row.nonzero()[:, 0].tolist() for row in similarity >= least)
    return dict(zip(classes, rows, strict=True))


def allowed(names: Collection[str], base: Collection[str], related: Related) -> Tensor:
    """(names, base): a class's related classes, or else all but itself."""
    mask = torch.tensor([[name != other for other in base] for name in names])
    for row, name in zip(mask, names, strict=True):
        if name in related:
            row.fill_(False)[related[name]] = True
    return mask


def _cosines(vectors: Tensor) -> Tensor:
    units = F.normalize(vectors, dim=-1)
    return units @ units.T


def _by_wordnet(classes: Classes, folder: str | None, cache: Path | None) -> Tensor:
    wordnet = WordNet(Path(folder or _WORDNET))
    synsets = [wordnet.synset(name) for name in classes]
    return torch.tensor([[wordnet.similarity(a, b) for b in synsets] for a in synsets])


@torch.no_grad()
def _by_text(classes: Classes, encoder: str | None, cache: Path | None) -> Tensor:
    extras.require("text")
    from transformers import AutoModel, AutoTokenizer

    encoder = encoder or _TEXT_ENCODER
    try:
        tokenizer, network = (kind.from_pretrained(encoder) for kind in (AutoTokenizer, AutoModel))
    except (OSError, ValueError) as error:
        raise FsctError(f"cannot load the text encoder {encoder}: {error}") from error
    words = [name.replace("_", " ") for name in classes]
    tokens = tokenizer(words, padding=True, return_tensors="pt")
    states = network(**tokens).last_hidden_state
    return _cosines((states * tokens["attention_mask"][..., None]).sum(1))


def _by_attributes(classes: Classes, table: str | None, cache: Path | None) -> Tensor:
    if table is None:
        raise FsctError("querying by attributes needs a table: --set data.knowledge=FILE.csv")
    return _cosines(torch.tensor(attributes.read(Path(table), classes)))


def _by_oracle(classes: Classes, checkpoint: str | None, cache: Path | None) -> Tensor:
    if checkpoint is None:
        raise FsctError("oracle querying needs a checkpoint: --set data.knowledge=FILE")
    backbone = Checkpoint.load(checkpoint).model.backbone.to(default_device())
    prepared = preprocessing.prepare(backbone, classes, cache=cache)
    means = torch.stack(
        [preprocessing.embed(backbone, inputs).mean(0) for inputs in prepared.inputs]
    )
    return -torch.cdist(means, means).cpu()


_SIMILARITIES: dict[str, Callable[[Classes, str | None, Path | None], Tensor]] = {
    "wordnet": _by_wordnet,
    "text": _by_text,
    "attributes": _by_attributes,
    "oracle": _by_oracle,
}
