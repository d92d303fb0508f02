"""A routine with its poses, and the file in which it is shared. See docs/libraries.md."""

import json
import os
import uuid
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

import numpy as np

from fsct.errors import FsctError
from fsct.library.library import Library
from fsct.library.names import MAX_NAME, clean_name, look_up
from fsct.model import Model
from fsct.skeleton import COLUMNS, LANDMARKS
from fsct.system.paths import expanded, replacing

FORMAT = 1
MAX_BYTES = 50 * 2**20
MAX_STEPS = 500
MAX_SECONDS = 3600  # of a step
SIDES = ("left", "right")
_MAX_COORDINATE = 1e6
_JSON_TYPES: dict[type, str] = {
    str: "text in quotes",
    list: "a list in [ ]",
    dict: "an object in { }",
}

Poses = dict[str, list[np.ndarray]]  # each pose's bodies


@dataclass(frozen=True)
class Step:
    """Hold `pose` for `seconds`. A `timed` step, such as rest, runs without looking."""

    pose: str
    seconds: float
    side: str | None = None
    timed: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "pose", clean_name(self.pose))
        object.__setattr__(self, "side", str(self.side or "").strip().lower() or None)
        if not isinstance(self.seconds, int | float) or not 1 <= self.seconds <= MAX_SECONDS:
            raise FsctError(
                f"Enter the seconds for “{self.pose}” as a number from 1 to {MAX_SECONDS}."
            )
        if not isinstance(self.timed, bool):
            raise FsctError(f"“timed” for “{self.pose}” must be true or false, without quotes.")
        if self.side not in (None, *SIDES):
            raise FsctError(f"The side of “{self.pose}” must be left or right, or be left out.")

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
        if not self.steps:
            raise FsctError("Add a step to the routine.")
        if len(self.steps) > MAX_STEPS:
            raise FsctError(f"A routine can have up to {MAX_STEPS} steps.")
        object.__setattr__(self, "steps", [_with_known_pose(s, self.poses) for s in self.steps])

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
        document = _with_lower_case_keys(document)
        if "fsct_routine" not in document:
            raise FsctError("Choose a file that was exported as a routine.")
        if (version := document["fsct_routine"]) != FORMAT:
            if isinstance(version, int) and version > FORMAT:
                raise FsctError("It was written by a newer fsct; upgrade fsct to open it.")
            raise FsctError(f"“fsct_routine” must be {FORMAT}, without quotes.")
        key, name = _field(document, "id", str), _field(document, "name", str)
        if not 0 < len(key.strip()) <= MAX_NAME:
            raise FsctError(f"“id” must have 1 to {MAX_NAME} characters.")
        steps = [_step(given, n) for n, given in enumerate(_field(document, "steps", list), 1)]
        return cls(name, steps, read_poses(_field(document, "poses", dict)), clean_name(key))

    def write(self, path: str | os.PathLike[str]) -> None:
        with replacing(expanded(path)) as draft:
            draft.write_text(json.dumps(self.document(), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Routine":
        path = expanded(path)
        unusable = f"{path.name} is not a usable routine."
        try:
            if path.stat().st_size > MAX_BYTES:
                raise FsctError(f"It is larger than {MAX_BYTES >> 20} MB.")
            return cls.from_document(json.loads(path.read_bytes()))
        except OSError as error:
            raise FsctError(f"Cannot read {path}: {error.strerror}.") from error
        except FsctError as error:
            raise FsctError(f"{unusable} {error}") from error
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise FsctError(f"{unusable} Its JSON has a mistake at {place}.") from error
        except (ValueError, RecursionError) as error:
            raise FsctError(f"{unusable} It is not JSON text in UTF-8.") from error


def _with_known_pose(step: Step, poses: Poses) -> Step:
    """The step, with its pose spelled as in `poses`. Only a timed step can do without one."""
    pose = look_up(step.pose, poses) or step.pose
    if not step.timed and not poses.get(pose):
        raise FsctError(
            f"There is no example of the pose “{pose}”. Teach it first,"
            " or make the step a timed one."
        )
    return replace(step, pose=pose)


def _step(given: Any, number: int) -> Step:
    given = _with_lower_case_keys(given)
    try:
        if unknown := sorted(given.keys() - {known.name for known in fields(Step)}):
            raise FsctError(f"“{unknown[0]}” is not one of pose, seconds, side and timed.")
        _field(given, "pose", str)
        return Step(**{"seconds": None} | given)
    except FsctError as error:
        raise FsctError(f"Step {number}: {error}") from error


def _with_lower_case_keys(given: Any) -> dict[str, Any]:
    return {key.lower(): value for key, value in given.items()} if isinstance(given, dict) else {}


def _field(document: dict[str, Any], key: str, kind: type) -> Any:
    if key not in document:
        raise FsctError(f"“{key}” is missing.")
    if not isinstance(document[key], kind):
        raise FsctError(f"“{key}” must be {_JSON_TYPES[kind]}.")
    return document[key]


def write_poses(poses: Poses) -> dict[str, list[Any]]:
    return {pose: np.array(bodies, float).round(3).tolist() for pose, bodies in poses.items()}


def read_poses(document: dict[str, Any]) -> Poses:
    poses: Poses = {}
    for name, examples in document.items():
        pose = clean_name(name)
        problem = f"The examples of “{pose}” must be {LANDMARKS} x {COLUMNS} numbers each."
        try:
            bodies = np.array(examples, float)
        except (ValueError, TypeError, OverflowError) as error:
            raise FsctError(problem) from error
        if bodies.shape[1:] != (LANDMARKS, COLUMNS) or not (abs(bodies) < _MAX_COORDINATE).all():
            raise FsctError(problem)
        poses.setdefault(pose, []).extend(bodies.astype(np.float32))
    return poses


def library_of(model: Model, poses: Poses) -> Library:
    """A library in memory, apart from the user's own."""
    if poses and not model.manifest.finds_people:
        raise FsctError(
            "Starter poses and routines need a bundle that finds people, such as the default one."
            " This bundle classifies whole pictures."
        )
    library = Library(model)
    library.restore(
        library.example_from(pose, model.recall(body)) for pose in poses for body in poses[pose]
    )
    return library
