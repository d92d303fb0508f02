"""Turn each picture into a backbone's input once, and cache that on disk."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from fsct import FsctError
from fsct.system.paths import replacing
from fsct_core.backbones import Backbone
from fsct_core.backbones.weights import digest
from fsct_core.data.splits import Classes
from fsct_core.progress import progress

_BATCH_SIZE = 256


@dataclass(frozen=True)
class PreprocessedClasses:
    """A backbone that finds people leaves out the pictures in which it finds nobody."""

    files: Classes  # the pictures that are left
    inputs: list[Tensor]  # for each class, (pictures, variants, ...)
    missed: list[int]  # for each class, how many were left out

    def names_of(self, classes: Iterable[int]) -> list[str]:
        names = list(self.files)
        return [names[c] for c in classes]


def preprocess(
    backbone: Backbone, classes: Classes, *, for_augment: bool = False, cache: Path | None = None
) -> PreprocessedClasses:
    """Cached inputs are mapped from their files, so a dataset may be larger than memory."""
    files, inputs, missed = {}, [], []
    backbone_key = _cache_key(backbone, for_augment) if cache else ""
    for name, paths in progress(classes.items(), "Reading pictures"):
        if cache is None:
            tensors = _preprocess_class(backbone, name, paths, for_augment)
        else:
            file = cache / f"{_hash(backbone_key, fingerprint(paths))}.safetensors"
            if not file.exists():
                content = save(_preprocess_class(backbone, name, paths, for_augment))
                with replacing(file) as draft:
                    draft.write_bytes(content)
            tensors = load_file(file)
        files[name] = [paths[index] for index in tensors["places"].tolist()]
        inputs.append(tensors["inputs"])
        missed.append(len(paths) - len(files[name]))
    return PreprocessedClasses(files, inputs, missed)


@torch.no_grad()
def embed(backbone: Backbone, inputs: Tensor) -> Tensor:
    """One class's inputs -> the embeddings of its pictures, without augmentation."""
    backbone.eval()
    return torch.cat([backbone(x.to(backbone.device)) for x in inputs[:, 0].split(_BATCH_SIZE)])


def fingerprint(paths: list[Path]) -> str:
    """Changes when any of the files does."""
    states = ((path.absolute(), path.stat()) for path in paths)
    return _hash(*((str(path), state.st_size, state.st_mtime_ns) for path, state in states))


def require_people(name: str, usable: int, total: int) -> None:
    if usable < 2:
        raise FsctError(
            f"class '{name}' shows a person in {usable} of {total} pictures; "
            "for pictures of things, use an image backbone such as --backbone resnet18"
        )


def _preprocess_class(
    backbone: Backbone, name: str, paths: list[Path], for_augment: bool
) -> dict[str, Tensor]:
    """A cache file's content: the inputs, and each one's index in `paths`."""
    inputs = backbone.preprocess(paths, for_augment=for_augment)
    usable = {index: x for index, x in enumerate(inputs) if x is not None}
    require_people(name, len(usable), len(paths))
    return {"inputs": torch.stack(list(usable.values())), "places": torch.tensor(list(usable))}


def _cache_key(backbone: Backbone, for_augment: bool) -> str:
    """All that inputs depend on, other than the pictures."""
    weights = digest(backbone.frozen_weights())
    mixed_precision = torch.is_autocast_enabled(backbone.device.type)
    return _hash(version("fsct"), repr(backbone), weights, for_augment, mixed_precision)


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
