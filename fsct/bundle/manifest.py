"""`bundle.json`: what a host needs to know of a bundle. See docs/bundles.md.

The format number rises only when a host must change to run a bundle correctly. Any other new key
is optional: it has a default here, and a reader that does not know it ignores it.
"""

import hashlib
import json
import sys
from collections.abc import Iterable
from dataclasses import MISSING, asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from fsct.errors import BundleError
from fsct.tracking.settings import Search, Tracking

MANIFEST = "bundle.json"
FORMATS = frozenset({1, 2})  # those that this version runs

# Each graph's name -> the names of its inputs. Those that no set below names are optional.
INPUTS = {
    "frame": ("image", "roi", "prototypes"),
    "embed": ("image", "roi"),
    "prototype": ("embeddings",),
    "score": ("embeddings", "prototypes"),
    "detect": ("image", "angle"),
    "describe": ("landmarks",),
    "motion": ("image", "roi", "reference"),
    "frames": ("image", "rois", "prototypes"),
}
_COMMON_GRAPHS = {"embed", "prototype", "score"}
_POSE_GRAPHS = {"detect", "describe"}
_SECTIONS = {"search": Search, "tracking": Tracking}
_ABOVE_ZERO = {"size", "zoom", "studies", "smoothing"}  # their other numbers may be zero too

Precision = Literal["fp32", "fp16", "int8"]


def fingerprint_of(folder: Path, files: Iterable[str]) -> str:
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in files)).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    fingerprint: str
    graphs: dict[str, str]  # name -> file
    image_size: int  # the side at which `embed` samples its region; `frame` needs no more
    width: int  # of an embedding and of a prototype row
    match_threshold: float
    search: Search | None  # None where the bundle classifies whole pictures
    licence: str
    provenance: dict[str, Any]
    precision: Precision = "fp32"
    tracking: Tracking = field(default_factory=Tracking)
    format: int = 1
    # The file as it was read, so that a copy keeps the keys that this version does not know.
    original: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def finds_people(self) -> bool:
        """A pose bundle does, and gives landmarks. An image bundle classifies whole pictures."""
        return "detect" in self.graphs

    def write(self, folder: Path) -> None:
        known = asdict(self)
        original = known.pop("original")
        for name in _SECTIONS:
            if known[name] is not None:
                known[name] |= _without(original.get(name, {}), known[name])
        document = {"format": self.format} | known | _without(original, known)
        (folder / MANIFEST).write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        document = _read_document(folder)
        _require_valid(document, folder / MANIFEST)
        values = _only_fields(document, cls)
        values["original"] = document
        values["graphs"] = {k: file for k, file in document["graphs"].items() if k in INPUTS}
        for name, section in _SECTIONS.items():
            if document.get(name) is not None:
                values[name] = section(**_only_fields(document[name], section))
        manifest = cls(**values)
        for graph in (folder / file for file in manifest.graphs.values()):
            if graph.parent != folder or not graph.is_file():
                raise BundleError(f"{folder} is not a whole bundle: {graph.name} is missing")
        return manifest


def _read_document(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise BundleError(f"{folder} is not a bundle: {cause}")
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise BundleError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise _invalid(path, "it is not valid JSON") from error
    if not isinstance(document, dict) or not isinstance(document.get("format"), int):
        raise _invalid(path, "it has no format number")
    if document["format"] not in FORMATS:
        raise BundleError(
            f"{folder} has bundle format {document['format']}; upgrade fsct to run it"
        )
    return document


def _require_valid(document: dict[str, Any], path: Path) -> None:
    for key in fields(Manifest):
        if key.name not in document and key.default is key.default_factory is MISSING:
            raise _invalid(path, f'it has no "{key.name}"')
    graphs, search = document["graphs"], document["search"]
    valid = {
        "graphs": isinstance(graphs, dict)
        and all(isinstance(graphs.get(name, ""), str) for name in INPUTS),
        "image_size": isinstance(document["image_size"], int),
        "width": isinstance(document["width"], int),
        "match_threshold": isinstance(document["match_threshold"], int | float),
        "provenance": isinstance(document["provenance"], dict),
        "search": isinstance(search, dict | None),
        "tracking": isinstance(document.get("tracking", {}), dict),
        "precision": document.get("precision", "fp32") in get_args(Precision),
    }
    for name, is_valid in valid.items():
        if not is_valid:
            raise _invalid(path, f'its "{name}" is not valid')
    for name, section in _SECTIONS.items():
        for setting, value in _only_fields(document.get(name) or {}, section).items():
            if not _is_valid_setting(setting, value, getattr(section, setting)):
                raise _invalid(path, f'its "{name}.{setting}" is not valid')
    # From format 2 on, an image bundle has no `frame`: that would store its encoder twice.
    needed = _COMMON_GRAPHS if search is None else {"frame", *_COMMON_GRAPHS, *_POSE_GRAPHS}
    if missing := sorted(needed - graphs.keys()):
        raise _invalid(path, f'it names no "{missing[0]}" graph')
    if search is None and _POSE_GRAPHS & graphs.keys():
        raise _invalid(path, 'it has a pose model\'s graphs, but no "search"')


def _is_valid_setting(name: str, value: Any, default: Any) -> bool:
    if name == "degrees":
        return _is_numbers(value) and len(value) > 0
    if name == "windows":
        return isinstance(value, list) and all(_is_numbers(w) and len(w) == 2 for w in value)
    if not _is_numbers([value]) or (isinstance(default, int) and not isinstance(value, int)):
        return False
    return bool(value > 0 if name in _ABOVE_ZERO else value >= 0)


def _is_numbers(values: Any) -> bool:
    """A list of finite numbers."""
    return isinstance(values, list) and all(
        type(value) in (int, float) and abs(value) <= sys.float_info.max for value in values
    )


def _invalid(path: Path, cause: str) -> BundleError:
    return BundleError(f"{path} does not describe a bundle: {cause}")


def _only_fields(values: dict[str, Any], kind: type) -> dict[str, Any]:
    return {key.name: values[key.name] for key in fields(kind) if key.name in values}


def _without(values: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}
