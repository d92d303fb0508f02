"""`fsct doctor`: providers, cameras, and wheels that clash."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

import typer

import fsct

# The wheels of each family write the same files, so the last one installed breaks the others.
_FAMILIES = {
    "onnxruntime": ("", "-gpu", "-directml", "-openvino", "-qnn", "-rocm", "-migraphx", "-webgpu"),
    "opencv": ("-python", "-python-headless", "-contrib-python", "-contrib-python-headless"),
}
_CAMERAS = 4  # the first so many are tried


class Finding(NamedTuple):
    topic: str
    text: str
    faulty: bool = False


def doctor() -> None:
    """Report the devices and cameras that work, and packages that clash."""
    faulty = False
    for finding in findings():
        typer.echo(f"{'FAULT ' * finding.faulty}{finding.topic}: {finding.text}")
        faulty |= finding.faulty
    raise typer.Exit(faulty)


def findings() -> Iterator[Finding]:
    import platform
    from importlib import metadata

    system = f"{platform.system()} {platform.machine()}"
    yield Finding(
        "fsct", f"{metadata.version('fsct')}, Python {platform.python_version()}, {system}"
    )
    yield from _wheels()
    try:
        yield from _devices()
    except (ImportError, AttributeError) as error:  # as after removing one of two clashing wheels
        fix = "pip install --force-reinstall --no-deps onnxruntime (or onnxruntime-gpu)"
        yield Finding("devices", f"onnxruntime does not load ({error}); run: {fix}", True)
    yield _cameras()


def _wheels() -> Iterator[Finding]:
    from importlib import metadata

    installed = {d.name.lower().replace("_", "-"): d.version for d in metadata.distributions()}
    for family, endings in _FAMILIES.items():
        names = [family + ending for ending in endings if family + ending in installed]
        text = ", ".join(f"{name} {installed[name]}" for name in names) or "not installed"
        if len(names) > 1:
            kept = names[-1] if family == "onnxruntime" else names[0]
            fix = f"pip uninstall -y {' '.join(names)} && pip install {kept}"
            text = f"{text} overwrite each other; run: {fix}"
        yield Finding(family, text, len(names) > 1)


def _devices() -> Iterator[Finding]:
    from fsct.bundle import devices

    for name in devices.candidates():
        try:
            fsct.load(device=name)
            yield Finding(f"device {name}", "starts")
        except fsct.FsctError as error:
            yield Finding(f"device {name}", str(error), name == "cpu")


def _cameras() -> Finding:
    if find_spec("cv2") is None:
        return Finding("cameras", 'not looked for; that needs: pip install ".[app]"')
    try:
        import cv2
    except ImportError as error:
        return Finding("cameras", f"OpenCV does not load ({error}); Linux needs libgl1", True)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    found = []
    for number in range(_CAMERAS):
        capture = cv2.VideoCapture(number)
        works, frame = capture.read()
        capture.release()
        if works:
            found.append(f"{number} ({frame.shape[1]} x {frame.shape[0]})")
    return Finding("cameras", ", ".join(found) or "none is connected, allowed and free")
