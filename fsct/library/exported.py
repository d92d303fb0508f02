"""`poses.json`: labels and prototypes for one bundle, without pictures. See docs/bundles.md."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from fsct.bundle.graphs import POSES
from fsct.bundle.manifest import Manifest
from fsct.errors import LibraryError
from fsct.library.documents import MALFORMED
from fsct.library.names import clean_name
from fsct.library.prototypes import Prototypes
from fsct.library.recogniser import Recogniser
from fsct.library.tables import MAX_POSES
from fsct.model import Model
from fsct.system.paths import expanded, replacing
from fsct.system.resources import asset

FORMAT = 1
# Earlier default bundles that have the present one's full network, embedding and prototype rule.
_EARLIER_DEFAULTS = ("f82355c9cd98b159",)


class ExportedPoses(Recogniser):
    """The poses that went along with an export: those in the bundle's folder, or at `path`."""

    def __init__(self, model: Model, path: str | os.PathLike[str] | None = None) -> None:
        super().__init__(model)
        path = expanded(path) if path else model.bundle.folder / POSES
        try:
            rows = _rows_by_pose(json.loads(path.read_bytes()), model.manifest)
        except OSError as error:
            raise LibraryError(f"Cannot read {path}: {error.strerror}.") from error
        except LibraryError as error:
            raise LibraryError(f"Cannot use {path}. {error}") from error
        except MALFORMED as error:
            raise LibraryError(f"{path} is damaged, or is not a file of exported poses.") from error
        self._table = Prototypes(rows, model.manifest.width)

    def prototypes(self, max_age: float = 0) -> Prototypes:
        return self._table


def fits(fingerprint: str, manifest: Manifest) -> bool:
    """Whether prototypes that were made with the bundle of `fingerprint` work with this one."""
    if fingerprint in _EARLIER_DEFAULTS:
        return manifest.fingerprint in (fingerprint, Manifest.read(asset("bundle")).fingerprint)
    return fingerprint == manifest.fingerprint


def _rows_by_pose(document: Any, manifest: Manifest) -> dict[str, np.ndarray]:
    if (version := document["fsct_poses"]) != FORMAT:
        if isinstance(version, int) and version > FORMAT:
            raise LibraryError("It was written by a newer fsct; upgrade fsct to open it.")
        raise LibraryError(f"“fsct_poses” must be {FORMAT}, without quotes.")
    if not fits(document["fingerprint"], manifest):
        raise LibraryError(
            f"It belongs to bundle {document['fingerprint']}, not to {manifest.fingerprint}."
            " Export the library again with this model."
        )
    if len(set(document["labels"])) > MAX_POSES:
        raise LibraryError(f"It has more than {MAX_POSES:,} poses.")
    rows: dict[str, list[list[float]]] = {}
    for label, row in zip(document["labels"], document["prototypes"], strict=True):
        pose = clean_name(label)
        if np.shape(row) != (manifest.width,) or not np.isfinite(row).all():
            raise ValueError(f"a prototype of {pose} is not {manifest.width} numbers")
        rows.setdefault(pose, []).append(row)
    return {pose: np.array(own, np.float32) for pose, own in rows.items()}


def write(poses: Recogniser, path: Path) -> None:
    table = poses.prototypes()
    document = {
        "fsct_poses": FORMAT,
        "fingerprint": poses.model.manifest.fingerprint,
        "labels": table.labels,
        "prototypes": table.rows.tolist() if table.labels else [],
    }
    with replacing(expanded(path)) as draft:
        draft.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
