"""Optional parts of the install."""

from importlib.util import find_spec

from fsct.errors import FsctError

_MODULES = {
    "app": ("av", "cv2", "gradio", "trustme", "websockets"),
    "train": (
        *("accelerate", "matplotlib", "onnx", "onnxscript", "pydantic", "safetensors"),
        *("tensorboard", "timm", "tomlkit", "torch", "torchvision"),
    ),
    "export": ("onnx",),
    "text": ("transformers",),
}


def require(extra: str) -> None:
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        raise FsctError(
            f'{missing[0]} is not installed; in fsct\'s folder, run: pip install ".[{extra}]"'
        )
