"""Classes of pictures, prepared for a backbone once and cached on disk."""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from fsct import FsctError
from fsct.files import replacing
from fsct_core.backbones import Backbone
from fsct_core.backbones.weights import digest
from fsct_core.data.splits import Classes
from fsct_core.progress import progress

_BATCH = 256


@dataclass(frozen=True)
class Prepared:
    """`inputs[c]` is (pictures, variants, ...), for class `c`'s pictures that show somebody."""

    found: Classes  # those pictures
    inputs: list[Tensor]
    missed: list[int]


def prepare(
    backbone: Backbone, classes: Classes, *, varied: bool = False, cache: Path | None = None
) -> Prepared:
    """Cached inputs are mapped from their files, so a dataset may be larger than memory."""
    found, inputs, missed = {}, [], []
    signature = _signature(backbone, varied) if cache else ""
    for name, paths in progress(classes.items(), "Reading pictures"):
        if cache is None:
            tensors = _prepare_class(backbone, name, paths, varied)
        else:
            file = cache / f"{_digest(signature, fingerprint(paths))}.safetensors"
            if not file.exists():
                content = save(_prepare_class(backbone, name, paths, varied))
                with replacing(file) as draft:
                    draft.write_bytes(content)
            tensors = load_file(file)
        found[name] = [paths[place] for place in tensors["places"].tolist()]
        inputs.append(tensors["inputs"])
        missed.append(len(paths) - len(found[name]))
    return Prepared(found, inputs, missed)


@torch.no_grad()
def embed(backbone: Backbone, inputs: Tensor) -> Tensor:
    """One class's prepared inputs -> the embeddings of its pictures as they are."""
    backbone.eval()
    return torch.cat([backbone(x.to(backbone.device)) for x in inputs[:, 0].split(_BATCH)])


def fingerprint(paths: list[Path]) -> str:
    """Changes when any of the files does."""
    states = ((path.absolute(), path.stat()) for path in paths)
    return _digest(*((str(path), state.st_size, state.st_mtime_ns) for path, state in states))


def require_people(name: str, usable: int, total: int) -> None:
    if usable < 2:
        raise FsctError(
            f"class {name!r} shows a person in {usable} of {total} pictures; "
            "for pictures of things, use an image backbone such as --backbone resnet18"
        )


def _prepare_class(
    backbone: Backbone, name: str, paths: list[Path], varied: bool
) -> dict[str, Tensor]:
    seen = {
        i: x for i, x in enumerate(backbone.preprocess(paths, for_augment=varied)) if x is not None
    }
    require_people(name, len(seen), len(paths))
    return {"inputs": torch.stack(list(seen.values())), "places": torch.tensor(list(seen))}


def _signature(backbone: Backbone, varied: bool) -> str:
    """All that prepared inputs depend on, other than the files."""
    weights = digest(backbone.frozen_weights())
    mixed = torch.is_autocast_enabled(backbone.device.type)
    return _digest(version("fsct"), repr(backbone), weights, varied, mixed)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
