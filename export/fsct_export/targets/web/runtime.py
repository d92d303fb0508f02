"""Put onnxruntime-web into a site, from npm or from a folder."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

import fsct

RUNTIME = "onnxruntime-web@1.31.1"
_WASM = ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm")
_WEBGPU = ("ort.webgpu.bundle.min.mjs", "ort-wasm-simd-threaded.asyncify.wasm")
FILES = _WASM + _WEBGPU


def webgpu_files() -> set[str]:
    return set(map(_served_name, _WEBGPU))


def add_runtime(folder: Path, source: Path | None) -> None:
    """`source` is the package, its dist folder, or an earlier site's ort folder. None is npm."""
    folder.mkdir()
    if source is None:
        _unpack_from_npm(folder)
        return
    for name in FILES:
        candidates = (source / "dist" / name, source / name, source / _served_name(name))
        if (found := next(filter(Path.is_file, candidates), None)) is None:
            raise fsct.FsctError(f"{source} has no {name}; it should hold {RUNTIME}")
        shutil.copyfile(found, folder / _served_name(name))


def _unpack_from_npm(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(_fetch(scratch)) as package:
        for member in package:
            name = member.name.removeprefix("package/dist/")
            if name in FILES and (file := package.extractfile(member)):
                (folder / _served_name(name)).write_bytes(file.read())


def _fetch(folder: str) -> Path:
    advice = f"or unpack {RUNTIME} yourself and give --web-runtime FOLDER"
    if (npm := shutil.which("npm")) is None:
        raise fsct.FsctError(f"the site's runtime comes from npm; install Node.js, {advice}")
    command = [npm, "pack", "--prefer-offline", "--loglevel=error", RUNTIME]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise fsct.FsctError(f"npm could not fetch the runtime ({cause}); try again, {advice}")
    return next(Path(folder).glob("*.tgz"))


def _served_name(name: str) -> str:
    return name.replace(".mjs", ".js")  # nginx and others give .mjs a type that browsers refuse
