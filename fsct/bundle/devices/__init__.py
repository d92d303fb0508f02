"""Where graphs run. A device that cannot be used is an error, never a silent fallback."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fsct.bundle.devices import providers
from fsct.bundle.devices.providers import Runner
from fsct.bundle.manifest import Manifest
from fsct.errors import DeviceError

_AUTOMATIC = ("cuda", "dml")  # the GPUs that need no engine built, best first


def start(
    folder: Path, manifest: Manifest, device: str, threads: int | None
) -> tuple[str, Callable[[str], Runner]]:
    """The name of the device in use, and what loads a graph there."""
    if device.lower() == "auto":
        for name in _AUTOMATIC:
            with suppress(DeviceError):
                return start(folder, manifest, name, threads)
        device = "cpu"
    if device.lower() == "tensorrt":
        from fsct.bundle.devices import tensorrt

        return "tensorrt", tensorrt.start(folder, manifest).__getitem__
    provider = providers.Provider(device, folder, manifest, threads)
    return provider.name, provider.load


def candidates() -> list[str]:
    """Every device that is installed, whether or not it will start."""
    from fsct.bundle.devices import engines

    names = [providers.name_of(provider) for provider in providers.available()]
    return sorted(names, key="cpu".__ne__) + ["tensorrt"] * bool(engines.installed())
