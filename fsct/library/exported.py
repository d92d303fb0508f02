"""`poses.json`: labels and prototypes for one bundle, without pictures. See docs/bundles.md."""

import json
import os
from pathlib import Path

import numpy as np

from fsct.bundle.graphs import POSES
from fsct.errors import LibraryError
from fsct.library.names import clean_name
from fsct.library.prototypes import Prototypes
from fsct.library.recogniser import Recogniser
from fsct.library.tables import MAX_POSES
from fsct.model import Model
from fsct.system.paths import replacing

FORMAT = 1


class ExportedPoses(Recogniser):
    """The poses that went along with an export: those in the bundle's folder, or at `path`."""

    def __init__(self, model: Model, path: str | os.PathLike[str] | None = None) -> None:
        super().__init__(model)
        manifest = model.manifest
        path = Path(path or model.bundle.folder / POSES)
        try:
            document = json.loads(path.read_bytes())
            if (version := document["fsct_poses"]) != FORMAT:
                raise LibraryError(f"{path} has poses format {version!r}; upgrade fsct")
            if document["fingerprint"] != manifest.fingerprint:
                raise LibraryError(
                    f"{path} belongs to bundle {document['fingerprint']}, not to "
                    f"{manifest.fingerprint}; export the library again with this model"
                )
            if len({*document["labels"]}) > MAX_POSES:
                raise LibraryError(f"{path} has more than {MAX_POSES:,} poses")
            rows: dict[str, list[list[float]]] = {}
            for label, row in zip(document["labels"], document["prototypes"], strict=True):
                if np.shape(row) != (manifest.width,) or not np.isfinite(row).all():
                    raise ValueError(f"a row of {label!r} is not {manifest.width} numbers")
                rows.setdefault(clean_name(label), []).append(row)
        except OSError as error:
            raise LibraryError(f"{path}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            cause = repr(error)[:200]  # that of a decoding error holds the whole file
            raise LibraryError(f"{path} is not a file of exported poses ({cause})") from error
        self._table = Prototypes({k: np.array(v, "f") for k, v in rows.items()}, manifest.width)

    def prototypes(self, max_age: float = 0) -> Prototypes:
        return self._table


def write(poses: Recogniser, path: Path) -> None:
    table = poses.prototypes()
    document = {
        "fsct_poses": FORMAT,
        "fingerprint": poses.model.manifest.fingerprint,
        "labels": table.labels,
        "prototypes": table.rows.tolist() if table.labels else [],
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
