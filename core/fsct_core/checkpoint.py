"""Checkpoints: safetensors files that describe themselves. See docs/training.md."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from fsct import FsctError
from fsct.files import replacing
from fsct.resources import asset
from fsct_core.model import FewShotModel
from fsct_core.settings import Architecture

FORMAT = 1
_PRETRAINED = "backbone.pretrained."
# Releases before 0.3 hashed the same networks together with BlazePose's lite one.
_WITH_LITE = "f406216908218098b22cdc99051b019be77862699ed9525b5a47d3d025197040"


@dataclass(frozen=True)
class Checkpoint:
    model: FewShotModel
    provenance: dict[str, Any]  # how it was trained

    def save(self, path: Path) -> None:
        """Matrices are stored as float16, which halves the file and every bundle made from it."""
        tensors = {
            name: _stored(tensor).cpu().contiguous()
            for name, tensor in self.model.state_dict().items()
            if not name.startswith(_PRETRAINED)
        }
        about = {
            "format": FORMAT,
            "architecture": asdict(self.model.architecture),
            "pretrained": self.model.backbone.pretrained_digest(),
            "provenance": self.provenance,
        }
        with replacing(path) as draft:
            draft.write_bytes(save(tensors, {"fsct": json.dumps(about)}))

    @classmethod
    def load(cls, path: Path | str, blazepose: Path | None = None) -> "Checkpoint":
        """`path` may be "default". `blazepose` is a folder to import those weights from."""
        path = asset("default.safetensors") if str(path) == "default" else Path(path)
        if not path.is_file():
            raise FsctError(f"{path}: there is no such checkpoint file")
        try:
            with safe_open(path, "pt") as file:
                about = json.loads((file.metadata() or {})["fsct"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if about["format"] != FORMAT:
                raise FsctError(f"{path} has checkpoint format {about['format']}; upgrade fsct")
            architecture = TypeAdapter(Architecture).validate_python(about["architecture"])
            model = build(architecture, blazepose)
            if about["pretrained"] not in (model.backbone.pretrained_digest(), _WITH_LITE):
                raise FsctError(f"{path} was trained on other pretrained weights than these")
            shipped = {k: v for k, v in model.state_dict().items() if k.startswith(_PRETRAINED)}
            model.load_state_dict(tensors | shipped)
        except (SafetensorError, OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
            cause = " ".join(repr(error).split())[:200]
            raise FsctError(f"{path} is not an fsct checkpoint ({cause})") from error
        return cls(model.eval(), about["provenance"])


def build(architecture: Architecture, blazepose: Path | None = None) -> FewShotModel:
    """A model whose shipped weights are in place."""
    model = FewShotModel(architecture)
    model.backbone.load_pretrained(blazepose)
    return model


def _stored(tensor: Tensor) -> Tensor:
    if tensor.ndim > 1 and tensor.is_floating_point() and (half := tensor.half()).isfinite().all():
        return half
    return tensor
