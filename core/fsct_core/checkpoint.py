"""Checkpoints: safetensors files that describe themselves. See docs/training.md."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from fsct import FsctError
from fsct.system.paths import expanded, replacing
from fsct.system.resources import asset
from fsct_core.model import FewShotModel
from fsct_core.settings import Architecture

FORMAT = 1
_PRETRAINED_PREFIX = "backbone.pretrained."
# The digest that older checkpoints store for the same networks: it covers BlazePose's lite one too.
_DIGEST_WITH_LITE = "f406216908218098b22cdc99051b019be77862699ed9525b5a47d3d025197040"


@dataclass(frozen=True)
class Checkpoint:
    model: FewShotModel
    provenance: dict[str, Any]  # how it was trained

    def save(self, path: Path) -> None:
        """Matrices are stored as float16, which halves the file and every bundle made from it."""
        tensors = {
            name: _halved(tensor).cpu().contiguous()
            for name, tensor in self.model.state_dict().items()
            if not name.startswith(_PRETRAINED_PREFIX)
        }
        metadata = {
            "format": FORMAT,
            "architecture": asdict(self.model.architecture),
            "pretrained": self.model.backbone.pretrained_digest(),
            "provenance": self.provenance,
        }
        with replacing(path) as draft:
            draft.write_bytes(save(tensors, {"fsct": json.dumps(metadata)}))

    @classmethod
    def load(cls, path: Path | str, blazepose: Path | None = None) -> "Checkpoint":
        """`path` may be "default". `blazepose` is a folder to import those weights from."""
        path = asset("default.safetensors") if str(path) == "default" else expanded(path)
        if not path.is_file():
            raise FsctError(f"{path}: there is no such checkpoint file")
        if not os.access(path, os.R_OK):
            raise FsctError(f"{path}: you have no permission to read it")
        try:
            with safe_open(path, "pt") as file:
                metadata = json.loads((file.metadata() or {})["fsct"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if metadata["format"] != FORMAT:
                raise FsctError(f"a newer fsct wrote {path}; upgrade fsct to open it")
            architecture = TypeAdapter(Architecture).validate_python(metadata["architecture"])
            model = build(architecture, blazepose and expanded(blazepose))
            if metadata["pretrained"] not in (
                model.backbone.pretrained_digest(),
                _DIGEST_WITH_LITE,
            ):
                raise FsctError(f"{path} was trained with other BlazePose weights than these")
            shipped = {
                k: v for k, v in model.state_dict().items() if k.startswith(_PRETRAINED_PREFIX)
            }
            model.load_state_dict(tensors | shipped)
            provenance = metadata["provenance"]
        except (SafetensorError, OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
            raise FsctError(f"{path} is not an fsct checkpoint, or it is damaged") from error
        return cls(model.eval(), provenance)


def build(architecture: Architecture, blazepose: Path | None = None) -> FewShotModel:
    """An untrained model, with the pretrained networks that come with fsct."""
    model = FewShotModel(architecture)
    model.backbone.load_pretrained(blazepose)
    return model


def _halved(tensor: Tensor) -> Tensor:
    """A matrix as float16, unless it would overflow."""
    if tensor.ndim > 1 and tensor.is_floating_point() and (half := tensor.half()).isfinite().all():
        return half
    return tensor
