"""The wording of cues, and the check that holds back a cue that could cause an injury."""

from dataclasses import dataclass

import numpy as np

from fsct.coaching import limbs
from fsct.coaching.limbs import FOREARM, RIGHT, SHIN, SHOULDERS, THIGH, TORSO, UPPER_ARM, wrap
from fsct.skeleton import METRES, PIXELS, Joint

_JOINTS = {UPPER_ARM: "shoulder", FOREARM: "elbow", THIGH: "hip", SHIN: "knee"}
_THIGHS = [THIGH, RIGHT + THIGH]
_SPLIT_LEGS = 110.0  # degrees between the whole legs that make a split
_SPLIT_THIGHS = 150.0  # degrees between the thighs that make a split
_BACKBEND = 20.0  # degrees that a thigh lies behind the torso's line
_PROFILE = 0.6  # the sine of the least turn from the camera at which an arch shows
_TOO_DEEP = 10.0  # degrees past the taught backbend, from which easing off is cued


@dataclass(frozen=True)
class Cue:
    """`side` is the user's own. `action` is bend, straighten, raise, lower, in or out."""

    joint: str
    side: str | None
    action: str
    text: str


def cue_for(limb: int, directions: np.ndarray, error: float) -> Cue:
    """The cue that turns `limb` back by `error` degrees."""
    now = directions[limb]
    side, part = "right" if limb >= RIGHT else "left", limb % RIGHT
    if limb == TORSO:
        if abs(wrap(now - error)) > abs(now):
            return Cue("torso", None, "raise", "Bring your upper body up")
        return Cue("torso", None, "lower", "Bring your upper body down")
    joint = _JOINTS[part]
    if part in (FOREARM, SHIN):
        if _away_from(now - directions[limb - 1], error):
            return Cue(joint, side, "bend", f"Bend your {side} {joint} more")
        return Cue(joint, side, "straighten", f"Straighten your {side} {joint}")
    name = "arm" if part == UPPER_ARM else "thigh"
    rise = abs(wrap(now - error)) - abs(now)
    if abs(rise) > abs(error) / 2:
        action = "raise" if rise > 0 else "lower"
        return Cue(joint, side, action, f"{action.title()} your {side} {name}")
    # The limb swings through the vertical, so up and down are ambiguous: refer to the other one.
    if _away_from(now - directions[(limb + RIGHT) % TORSO], error):
        return Cue(joint, side, "out", f"Move your {side} {name} away from the other")
    return Cue(joint, side, "in", f"Move your {side} {name} towards the other")


def _away_from(angle: np.ndarray, error: float) -> bool:
    """Whether taking `error` off `angle` opens it."""
    angle = wrap(angle)
    return bool(abs(wrap(angle - error)) > abs(angle))


def is_safe(limb: int, body: np.ndarray, taught: np.ndarray, error: float) -> bool:
    """False for a cue that would deepen a split or a backbend. The neck is never cued."""
    now, part = limbs.directions(body), limb % RIGHT
    goal = now.copy()
    goal[limb] -= error
    bends = part in (FOREARM, SHIN) and _away_from(now[limb] - now[limb - 1], error)
    if _is_split(taught) and (_thigh_gap(goal) > _thigh_gap(now) or (part == SHIN and not bends)):
        return False
    arches = _arches(taught)
    if arches.max() < _BACKBEND:
        return True
    if limb == TORSO or part == THIGH:
        too_deep = _arches(body).max() > arches.max() + _TOO_DEEP
        return bool(too_deep and _fold(goal) < _fold(now))
    if _holds_a_foot(taught):
        return False
    # Straight arms, arms swept back and a back foot drawn in all deepen an arch.
    if part == SHIN:
        return bool(not bends or arches[limb // RIGHT] < 0)
    return bends


def _holds_a_foot(body: np.ndarray) -> bool:
    """As in bow: there, every elbow and knee pulls on the spine."""
    wrists = body[[Joint.LEFT_WRIST, Joint.RIGHT_WRIST], PIXELS]
    ankles = body[[Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE], PIXELS]
    gaps = np.linalg.norm(wrists[:, None] - ankles, axis=2)
    return bool(gaps.min() < 0.6 * limbs.lengths(body)[TORSO])


def _is_split(body: np.ndarray) -> bool:
    parts = limbs.vectors(body)
    whole = np.degrees(np.arctan2(*(parts[_THIGHS] + parts[[SHIN, RIGHT + SHIN]]).T))
    wide_legs = abs(wrap(whole[0] - whole[1])) >= _SPLIT_LEGS
    return bool(wide_legs or _thigh_gap(limbs.directions(body)) >= _SPLIT_THIGHS)


def _thigh_gap(directions: np.ndarray) -> float:
    return float(abs(wrap(np.subtract(*directions[_THIGHS]))))


def _fold(directions: np.ndarray) -> float:
    """How far the thighs are from the torso's line, forwards or backwards."""
    return float(np.abs(wrap(directions[_THIGHS] - directions[TORSO] - 180)).sum())


def _arches(body: np.ndarray) -> np.ndarray:
    """Degrees by which each thigh lies behind the torso's line; negative in front of it."""
    solid = limbs.vectors(body, METRES)
    leftward = np.subtract(*body[SHOULDERS, METRES])
    backward = np.cross(solid[TORSO], leftward)
    backward /= np.linalg.norm(backward) + 1e-9
    down = -solid[TORSO] / (np.linalg.norm(solid[TORSO]) + 1e-9)
    # Depth is too noisy to use, so an arch is measured across the picture, and only in profile.
    behind = solid[_THIGHS, :2] @ backward[:2] * (np.linalg.norm(backward[:2]) >= _PROFILE)
    return np.degrees(np.arctan2(behind, np.maximum(solid[_THIGHS] @ down, 0.15)))
