"""A routine with its poses, and the file in which it travels. See docs/libraries.md."""

import json
import uuid
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from fsct.errors import FsctError
from fsct.library.library import Library
from fsct.library.names import clean_name, look_up
from fsct.model import Model
from fsct.skeleton import COLUMNS, LANDMARKS
from fsct.system.paths import replacing

FORMAT = 1
MAX_BYTES = 50 * 2**20
MAX_STEPS, MAX_SECONDS = 500, 3600
SIDES = ("left", "right")

Poses = dict[str, list[np.ndarray]]


@dataclass(frozen=True)
class Step:
    """Hold `pose` for `seconds`. A `timed` step, such as rest, runs without looking."""

    pose: str
    seconds: float
    side: str | None = None
    timed: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "pose", clean_name(self.pose))
        object.__setattr__(self, "side", (self.side or "").strip().lower() or None)
        if not isinstance(self.seconds, int | float) or not 1 <= self.seconds <= MAX_SECONDS:
            raise FsctError(f"{self.pose!r} needs 1 to {MAX_SECONDS} seconds, not {self.seconds!r}")
        if not isinstance(self.timed, bool):
            raise FsctError(f"timed is true or false, not {self.timed!r}")
        if self.side not in (None, *SIDES):
            raise FsctError(f"the side of {self.pose!r} is left, right or none, not {self.side!r}")

    @property
    def title(self) -> str:
        return f"{self.pose}, {self.side} side" if self.side else self.pose


@dataclass(frozen=True, eq=False)
class Routine:
    """`poses` are landmarks alone. `id` stays the same when a routine is revised."""

    name: str
    steps: list[Step]
    poses: Poses
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", clean_name(self.name))
        if not 1 <= len(self.steps) <= MAX_STEPS:
            raise FsctError(f"a routine needs 1 to {MAX_STEPS} steps, not {len(self.steps)}")
        steps = [replace(s, pose=look_up(s.pose, self.poses) or s.pose) for s in self.steps]
        object.__setattr__(self, "steps", steps)
        for step in steps:
            if not step.timed and not self.poses.get(step.pose):
                raise FsctError(
                    f"There is no example of the pose “{step.pose}”. Teach it first,"
                    " or make the step a timed one."
                )

    def document(self) -> dict[str, Any]:
        return {
            "fsct_routine": FORMAT,
            "id": self.id,
            "name": self.name,
            "steps": [asdict(step) for step in self.steps],
            "poses": write_poses(self.poses),
        }

    @classmethod
    def from_document(cls, document: Any) -> "Routine":
        document = _fields(document, "fsct_routine")
        if (version := document["fsct_routine"]) != FORMAT:
            raise FsctError(f"it has routine format {version!r}, not {FORMAT}; upgrade fsct")
        steps = [Step(**_fields(step, "pose", "seconds")) for step in document["steps"]]
        return cls(
            document["name"], steps, read_poses(document["poses"]), clean_name(document["id"])
        )

    def write(self, path: Path) -> None:
        with replacing(path) as draft:
            draft.write_text(json.dumps(self.document(), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "Routine":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise FsctError(f"it is larger than {MAX_BYTES >> 20} MB")
            return cls.from_document(json.loads(path.read_bytes()))
        except OSError as error:
            raise FsctError(f"{path}: {error.strerror}") from error
        except json.JSONDecodeError as error:
            raise FsctError(f"{path.name} is not a usable routine: bad JSON ({error})") from error
        except KeyError as error:
            raise FsctError(f"{path.name} is not a routine: it has no {error}") from error
        except (FsctError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise FsctError(f"{path.name} is not a usable routine: {error}") from error


def _fields(given: Any, *needed: str) -> dict[str, Any]:
    """An object of the file, whose keys may have been typed in any letter case."""
    found = {key.lower(): value for key, value in given.items()} if isinstance(given, dict) else {}
    if missing := [key for key in needed if key not in found]:
        raise KeyError(missing[0])
    for key in found.keys() & {"id", "name", "pose"}:
        if not isinstance(found[key], str):
            raise FsctError(f"{key!r} is text in quotes, not {json.dumps(found[key])}")
    return found


def write_poses(poses: Poses) -> dict[str, list[Any]]:
    return {pose: np.array(bodies, float).round(3).tolist() for pose, bodies in poses.items()}


def read_poses(document: dict[str, Any]) -> Poses:
    poses = {}
    for pose, examples in document.items():
        bodies = np.array(examples, np.float32)
        if bodies.shape[1:] != (LANDMARKS, COLUMNS) or not (np.abs(bodies) < 1e6).all():
            raise FsctError(
                f"the examples of {pose!r} are not {LANDMARKS} x {COLUMNS} numbers each"
            )
        poses[clean_name(pose)] = list(bodies)
    return poses


def library_of(model: Model, poses: Poses) -> Library:
    """A library in memory, apart from the user's own."""
    if poses and not model.manifest.finds_people:
        raise FsctError("starter poses and routines are landmarks, which this bundle cannot use")
    library = Library(model)
    library.restore(
        library.example_from(pose, model.recall(body)) for pose in poses for body in poses[pose]
    )
    return library
