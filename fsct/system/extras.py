"""Optional parts of the install."""

from importlib import import_module
from importlib.util import find_spec

from fsct.errors import FsctError

_MODULES = {
    "app": ("av", "cv2", "gradio", "trustme", "websockets"),
    "train": (
        *("accelerate", "matplotlib", "onnx", "onnxscript", "pydantic", "safetensors"),
        *("tensorboard", "timm", "tomlkit", "torch", "torchvision"),
    ),
    "export": ("onnx",),
    "heif": ("pillow_heif",),
    "video": ("av",),
    "text": ("transformers",),
}


def installed(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, purpose: str = "this command") -> None:
    """Raise an error with the install command, unless the extra is installed."""
    if not installed(extra):
        install = f'pip install ".[{extra}]"'
        raise FsctError(f"{purpose} needs the {extra} extra; in fsct's folder, run: {install}")


def require_opencv(purpose: str) -> None:
    """OpenCV can be installed and still fail to load, for want of a system library."""
    if find_spec("cv2") is None:
        require("app", purpose)
    try:
        import_module("cv2")
    except ImportError as error:
        raise FsctError(
            f"{purpose} needs OpenCV, which does not load; on Linux, install libgl1"
        ) from error
