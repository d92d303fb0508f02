"""Build a static, installable site around a bundle."""

import hashlib
import json
import shutil
from pathlib import Path

from PIL import Image

import fsct
from fsct import mannequin
from fsct.bundle import integrity
from fsct.bundle.graphs import POSES
from fsct.coaching import starters
from fsct.coaching.routines.routine import library_of
from fsct.library import exported
from fsct.skeleton import BONES
from fsct_export.poses import listing
from fsct_export.targets.web import runtime
from fsct_export.targets.web.routines import SITE_FILE, Document, with_built_in

_HERE = Path(__file__).parent
_ICON_SIZES = (192, 512)  # pixels
_STARTERS = "starters.json"
_SERVICE_WORKER = "offline.js"


def add_site(model: fsct.Model, routines: list[Document], web_runtime: Path | None) -> list[str]:
    """Add the site's files to the model's folder. Returns notes for the user."""
    folder = model.bundle.folder
    offered = with_built_in(routines, model.manifest)
    runtime.add_runtime(folder / "ort", web_runtime)
    _copy_files(_HERE / "site", folder)
    _copy_files(_HERE / "shared", folder / "shared")
    for size in _ICON_SIZES:
        _icon(size).save(folder / f"icon-{size}.png")

    has_poses = (folder / POSES).exists()
    has_starters = model.manifest.finds_people and not has_poses
    if has_starters:
        exported.write(library_of(model, starters.poses()), folder / _STARTERS)
    site = {
        "bones": BONES,
        "poses": POSES if has_poses else None,
        "starters": _STARTERS if has_starters else None,
        "routines": offered,
    }
    (folder / SITE_FILE).write_text(json.dumps(site), "utf-8")
    _stamp_service_worker(folder)

    notes = [f"routines: {listing([routine['name'] for routine in offered])}"] if offered else []
    return [*notes, "serve it over HTTPS, or try it in that folder with: python -m http.server"]


def _copy_files(source: Path, destination: Path) -> None:
    """Unlike `shutil.copytree`, it does not pass on the permissions of a read-only install."""
    for file in filter(Path.is_file, source.rglob("*")):
        copy = destination / file.relative_to(source)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)


def _stamp_service_worker(folder: Path) -> None:
    """Any change to a file must change the service worker, which is what makes browsers update."""
    sums = integrity.sums(folder)
    not_cached = {*runtime.webgpu_files(), _SERVICE_WORKER}
    release = {
        "version": hashlib.sha256(json.dumps(sums).encode()).hexdigest()[:16],
        "files": [name for name in sums if Path(name).name not in not_cached],
    }
    script = folder / _SERVICE_WORKER
    text = f"const RELEASE = {json.dumps(release)};\n{script.read_text('utf-8')}"
    script.write_text(text, "utf-8")


def _icon(size: int) -> Image.Image:
    figure = mannequin.portrait(mannequin.body(mannequin.STANCES["warrior"]), size)
    return Image.alpha_composite(Image.new("RGBA", figure.size, "#ccfbf1"), figure)
