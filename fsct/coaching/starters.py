"""The poses and the routine that ship with fsct. `tools/starters.py` builds them."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

from fsct.coaching.routines.routine import Poses, Routine, Step, read_poses
from fsct.errors import FsctError
from fsct.library.names import clean_name, look_up
from fsct.system.resources import asset

ROUTINE_ID = "beginner"


@dataclass(frozen=True)
class Description:
    sanskrit: str
    advanced: bool


@cache
def _document() -> dict[str, Any]:
    return json.loads(asset("starters.json").read_bytes())


@cache
def poses() -> Poses:
    """English name -> examples, the most typical first."""
    return read_poses(_document()["poses"])


def find(name: str) -> str:
    """The starter's name as it is spelled, from that name in any letter case."""
    if pose := look_up(name := clean_name(name), poses()):
        return pose
    raise FsctError(f"There is no starter pose “{name}”.")


def about(pose: str) -> Description:
    return Description(**_document()["about"][pose])


def routine() -> Routine:
    steps = [Step(**step) for step in _document()["beginner"]]
    used = {step.pose: poses()[step.pose] for step in steps if not step.timed}
    return Routine("Beginner flow", steps, used, ROUTINE_ID)
