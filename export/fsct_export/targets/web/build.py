"""A static, installable site around a bundle."""

import hashlib
import json
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from PIL import Image

import fsct
from fsct import mannequin
from fsct.coaching import starters
from fsct.coaching.routines.routine import Routine, library_of
from fsct.library import exported
from fsct.skeleton import BONES
from fsct_export import folders

RUNTIME = "onnxruntime-web@1.31.1"
_WASM = ("ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm")
_WEBGPU = ("ort.webgpu.bundle.min.mjs", "ort-wasm-simd-threaded.asyncify.wasm")
_ICONS = (192, 512)
_HERE = Path(__file__).parent


def add_site(model: fsct.Model, routines: list[Routine], runtime: Path | None) -> list[str]:
    folder, bodies = model.bundle.folder, model.manifest.finds_people
    if routines and not bodies:
        raise fsct.FsctError("routines are landmarks, which this model cannot use")
    _add_runtime(folder / "ort", runtime)
    for source, place in (("site", folder), ("shared", folder / "shared")):
        place.mkdir(exist_ok=True)
        for file in (_HERE / source).iterdir():
            shutil.copyfile(file, place / file.name)
    for size in _ICONS:
        _icon(size).save(folder / f"icon-{size}.png")

    poses = exported.POSES if (folder / exported.POSES).exists() else None
    standins = "starters.json" if bodies and not poses else None
    if standins:
        exported.write(library_of(model, starters.poses()), folder / standins)
    offered = [routine.document() for routine in routines + [starters.routine()] * bodies]
    about = {"bones": BONES, "poses": poses, "starters": standins, "routines": offered}
    (folder / "site.json").write_text(json.dumps(about), "utf-8")

    # Any change to a file changes the service worker, which is what makes browsers update.
    sums, left_out = folders.sums(folder), {*map(_served, _WEBGPU), "offline.js"}
    release = {
        "version": hashlib.sha256(json.dumps(sums).encode()).hexdigest()[:16],
        "files": [name for name in sums if Path(name).name not in left_out],
    }
    script = folder / "offline.js"
    script.write_text(
        f"const RELEASE = {json.dumps(release)};\n{script.read_text('utf-8')}", "utf-8"
    )
    return ["serve it over HTTPS from anywhere, or try it there with: python -m http.server"]


def _icon(size: int) -> Image.Image:
    figure = mannequin.portrait(mannequin.body(mannequin.STANCES["warrior"]), size)
    return Image.alpha_composite(Image.new("RGBA", figure.size, "#ccfbf1"), figure)


def _served(name: str) -> str:
    return name.replace(".mjs", ".js")  # nginx and others give .mjs a type that browsers refuse


def _add_runtime(place: Path, source: Path | None) -> None:
    place.mkdir()
    if source is None:
        with tempfile.TemporaryDirectory() as scratch, tarfile.open(_fetch(scratch)) as package:
            for member in package:
                name = member.name.removeprefix("package/dist/")
                if name in _WASM + _WEBGPU and (file := package.extractfile(member)):
                    (place / _served(name)).write_bytes(file.read())
        return
    for name in _WASM + _WEBGPU:
        # The package, its dist folder, or an earlier site's ort folder.
        options = (source / "dist" / name, source / name, source / _served(name))
        if (found := next(filter(Path.is_file, options), None)) is None:
            raise fsct.FsctError(f"{source} has no {name}; it should hold {RUNTIME}")
        shutil.copyfile(found, place / _served(name))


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
