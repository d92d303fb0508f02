"""`bundle.json`: what a host needs to know of a bundle. See docs/bundles.md."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from fsct.errors import BundleError

FORMAT = 1
MANIFEST = "bundle.json"
Precision = Literal["fp32", "fp16", "int8"]
_REQUIRED = {"frame", "embed", "prototype", "score"}


def fingerprint_of(folder: Path, files: Iterable[str]) -> str:
    return hashlib.sha256(b"".join((folder / name).read_bytes() for name in files)).hexdigest()[:16]


@dataclass(frozen=True)
class Search:
    """How a host finds a person. docs/results.md says how the defaults were measured."""

    size: int = 128  # the side of the detector's input
    degrees: tuple[float, ...] = (0, 180, 90, 270)
    # Someone small is looked for in windows of this size, at these places; see `regions.window`.
    zoom: float = 0.6
    windows: tuple[tuple[float, float], ...] = ((0.5, 0.5), (0, 1), (1, 1), (0, 0), (1, 0))
    confidence: float = 0.15  # the least that any look needs to be followed up
    rival: float = 0.8  # it also needs this share of the best presence so far
    studies: int = 6  # the most looks of the better network, from one start
    presence: float = 0.5  # the least that counts as a person
    sure: float = 0.68  # at this presence or more, and this doubt or less, the search stops
    doubt: float = 0.05  # down to half of it, as the region is smaller than the picture
    easing: float = 0.005  # each start that has been tried moves those two bounds this far
    doubt_weight: float = 1.0  # the best look is that with most presence - weight x doubt


@dataclass(frozen=True)
class Tracking:
    """How a host follows a person through a video, and steadies the label. Times are seconds."""

    search_gap: float = 0.8  # between full searches, each of which can take as long as 40 frames
    idle_gap: float = 0.06  # between single starts, while nobody is in view
    studies: int = 2  # from one start, in place of the search's own
    study_gap: float = 2.0  # between looks of the better network
    unsure_gap: float = 0.25  # the same, while the fast network's presence is under `sure`
    sure: float = 0.9
    jump: float = 0.06  # more doubt than this in one frame, and the detector looks again
    reach: float = 0.4  # whoever it finds further off, as a share of the region, is someone else
    move: float = 0.45  # an embedding that has gone this far is of another pose
    stillness: float = 0.2  # when that is held so long, the better network gives its opinion too
    leniency: float = 0.7  # someone who is being followed stays until presence falls to this share
    smoothing: float = 0.06  # with `settling`, it delays a new label by about 0.2 s
    settling: float = 0.12
    hysteresis: float = 0.7  # a label stays until its match falls to this share of the threshold


@dataclass(frozen=True)
class Manifest:
    fingerprint: str
    graphs: dict[str, str]
    image_size: int  # the side at which `embed` samples its region; `frame` needs no more
    width: int  # of an embedding and of a prototype row
    match_threshold: float
    search: Search | None  # None where the bundle classifies whole pictures
    licence: str
    provenance: dict[str, Any]
    precision: Precision = "fp32"
    tracking: Tracking = field(default_factory=Tracking)

    @property
    def finds_people(self) -> bool:
        """A pose bundle does, and gives landmarks. An image bundle classifies whole pictures."""
        return "detect" in self.graphs

    def write(self, folder: Path) -> None:
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=2)
        (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise BundleError(f"{folder} is not a bundle: {cause}")
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields.pop("format")) != FORMAT:
                raise BundleError(f"{folder} has bundle format {version}; upgrade fsct to run it")
            fields["search"] = fields["search"] and Search(**fields["search"])
            fields["tracking"] = Tracking(**fields.get("tracking", {}))
            manifest = cls(**fields)
            names = _REQUIRED | ({"detect", "describe"} if manifest.search else set())
            if names != manifest.graphs.keys():
                raise KeyError(*names ^ manifest.graphs.keys())
            graphs = [folder / file for file in manifest.graphs.values()]
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise BundleError(f"{path} does not describe a bundle ({error!r})") from error
        for graph in graphs:
            if graph.parent != folder or not graph.is_file():
                raise BundleError(f"{folder} is not a whole bundle: {graph.name} is missing")
        return manifest
