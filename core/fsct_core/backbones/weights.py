"""Start a network from a file of weights. No code in the file is run."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from torch import Tensor, nn

from fsct import FsctError

# What our checkpoints, and others' training scripts, put before a network's own names.
_PREFIXES = ("", "backbone.encoder.", "backbone.embedding.", "encoder.", "backbone.", "feature.")


def load_into(network: nn.Module, path: Path) -> None:
    """Weights that the network has no place for, such as a classifier's, are left out."""
    from timm.models import load_state_dict

    if not path.is_file():
        raise FsctError(f"{path}: there is no such file of weights")
    try:
        given = load_state_dict(str(path), use_ema=False, weights_only=True)
    except Exception:  # unpickling a stray file can raise anything
        raise FsctError(f"{path} is not a safetensors or PyTorch file of plain weights") from None
    own = {k: v for k, v in network.state_dict().items() if not k.endswith("num_batches_tracked")}
    prefix = max(_PREFIXES, key=lambda prefix: sum(prefix + name in given for name in own))
    for name, tensor in own.items():
        if prefix + name not in given:
            raise FsctError(f"{path} does not fit this backbone: it has no {name}")
        if (found := given[prefix + name].shape) != tensor.shape:
            raise FsctError(
                f"{path} does not fit this backbone: {name} has size {_size(found)}, "
                f"not {_size(tensor.shape)}"
            )
    network.load_state_dict({name: given[prefix + name] for name in own}, strict=False)


def _size(shape: Iterable[int]) -> str:
    return " x ".join(map(str, shape))


def digest(weights: Iterable[Tensor]) -> str:
    """The SHA-256 of weights as float16, which is how they are stored."""
    total = hashlib.sha256()
    for tensor in weights:
        total.update(tensor.detach().half().cpu().numpy().tobytes())
    return total.hexdigest()
