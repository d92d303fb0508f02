"""A body as the directions of its limbs, and the ways in which two bodies are compared."""

from collections.abc import Sequence

import numpy as np

from fsct.skeleton import PIXELS, SWAPPED, VISIBILITY, Joint

# Upper arm, forearm, thigh and shin on the left; the same on the right; then the torso.
_LEFT = [(11, 13), (13, 15), (23, 25), (25, 27)]
ENDS = np.array([*_LEFT, *((SWAPPED[a], SWAPPED[b]) for a, b in _LEFT)])
UPPER_ARM, FOREARM, THIGH, SHIN = range(4)
RIGHT = 4  # add it to a left limb's index for the right one
TORSO = 8
SHOULDERS = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
HIPS = [Joint.LEFT_HIP, Joint.RIGHT_HIP]


def vectors(body: np.ndarray, columns: slice = PIXELS) -> np.ndarray:
    """(9, 2), or (9, 3) in metres: each limb away from the torso, and the torso from the hips."""
    points = body[:, columns]
    torso = points[SHOULDERS].mean(0) - points[HIPS].mean(0)
    return np.vstack([points[ENDS[:, 1]] - points[ENDS[:, 0]], torso])


def lengths(body: np.ndarray) -> np.ndarray:
    return np.linalg.norm(vectors(body), axis=1) + 1e-6


def directions(body: np.ndarray) -> np.ndarray:
    """(9,) degrees on screen: 0 is down, 90 is right."""
    return np.degrees(np.arctan2(*vectors(body).T))


def visibility(body: np.ndarray) -> np.ndarray:
    """(9,) how surely both ends of each limb are seen."""
    seen = body[:, VISIBILITY]
    return np.append(seen[ENDS].min(1), min(seen[SHOULDERS].max(), seen[HIPS].max()))


def wrap(degrees: np.ndarray) -> np.ndarray:
    return (degrees + 180) % 360 - 180


def distance(a: np.ndarray, b: np.ndarray) -> float:
    """The mean angle between two bodies' limbs, in degrees. Hidden limbs count for little."""
    weights = np.minimum(visibility(a), visibility(b)) + 0.05
    return float(np.average(np.abs(wrap(directions(a) - directions(b))), weights=weights))


def views(body: np.ndarray) -> list[np.ndarray]:
    """As it is, from behind, mirrored, and both. The last two are the pose's other side."""
    flip = np.array([-1, 1, 1, -1, 1, 1], np.float32)
    back = np.array([1, 1, 1, 1, 1, -1], np.float32)
    return [body, body * flip * back, body[SWAPPED] * flip, body[SWAPPED] * back]


def varied(bodies: Sequence[np.ndarray], count: int) -> list[int]:
    """The indices of the most typical body, then of those least like the ones already chosen."""
    gaps = np.array([[distance(a, b) for b in bodies] for a in bodies])
    chosen = [int(gaps.sum(1).argmin())]
    while len(chosen) < min(count, len(bodies)):
        away = gaps[chosen].min(0)
        away[chosen] = -1
        chosen.append(int(away.argmax()))
    return chosen
