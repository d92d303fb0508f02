"""Copy a bundle, without its poses and without what a target added, and trim the copy."""

import shutil
from dataclasses import replace
from pathlib import Path

from fsct.bundle import checks
from fsct.bundle.checks import CHECKS
from fsct.bundle.graphs import NOTICE, read_manifest
from fsct.bundle.manifest import MANIFEST


def bundle_files(folder: Path) -> list[str]:
    names = [MANIFEST, CHECKS, NOTICE, *read_manifest(folder).graphs.values()]
    return [name for name in names if (folder / name).is_file()]


def copy_bundle(source: Path, folder: Path) -> None:
    for name in bundle_files(source):
        shutil.copyfile(source / name, folder / name)
    # Hosts in other languages need the keys that an older bundle leaves to their defaults.
    read_manifest(source).write(folder)


def remove_graph(folder: Path, graph: str) -> None:
    """Take an optional graph out. The fingerprint stays, since the embeddings do."""
    manifest = read_manifest(folder)
    if graph not in manifest.graphs:
        return
    graphs = dict(manifest.graphs)
    (folder / graphs.pop(graph)).unlink()
    replace(manifest, graphs=graphs).write(folder)
    cases = checks.read(folder)
    for case in cases:
        case.outputs.pop(graph, None)
    checks.write(cases, folder)
