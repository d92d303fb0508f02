"""Compare a body with a taught pose: a score, a ghost to fit into, and the most useful cue.

docs/practising.md gives the method, and `benchmarks/cues.py` measures it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from fsct.coaching import limbs
from fsct.coaching.cues import Cue, cue_for, is_safe
from fsct.coaching.limbs import FOREARM, HIPS, RIGHT, SHIN, SHOULDERS, TORSO, UPPER_ARM, wrap
from fsct.skeleton import PIXELS

# A joint gets a cue only when its error passes all three of these.
_MIN_ERROR = 15.0  # degrees
_STD_FACTOR = 2.5  # times the joint's standard deviation among the examples
_TYPICAL_ERROR_FACTOR = 6.0  # times the joints' median error beyond half a standard deviation

_MAX_CAMERA_TILT = 6.0  # degrees forgiven when every limb is turned alike
_MIN_VISIBILITY = 0.6
_OTHER_ANGLE = 0.25  # a change in the shoulders' width, as a share of the torso's length
_FORESHORTENED = 1.3  # a limb this many times longer or shorter is seen from another angle
_HALF_SCORE = 25.0  # degrees past one standard deviation at which a joint scores a half
_MAX_EXAMPLES = 24

_LOWER = np.array([FOREARM, SHIN, RIGHT + FOREARM, RIGHT + SHIN])
_ARMS = np.array([UPPER_ARM, RIGHT + UPPER_ARM])


@dataclass(frozen=True, eq=False)
class Form:
    score: int  # 0 to 100
    ghost: np.ndarray  # (33, 2): the taught pose at the body's place and size
    cues: list[Cue]  # the most useful first
    other_side: bool  # whether the body shows the mirror image of the first example

    @property
    def cue(self) -> Cue | None:
        return self.cues[0] if self.cues else None


class Reference:
    """A taught pose, ready to be compared with many bodies."""

    def __init__(self, bodies: Sequence[np.ndarray]) -> None:
        bodies = bodies[:: -(-len(bodies) // _MAX_EXAMPLES)]
        self._views = np.array([limbs.views(body) for body in bodies])

        def each(measure: Callable[[np.ndarray], object]) -> np.ndarray:
            return np.array([[measure(view) for view in views] for views in self._views])

        self._directions, self._visibility = each(limbs.directions), each(limbs.visibility)
        self._lengths, self._facing = each(limbs.lengths), each(_facing)

    def assess(self, body: np.ndarray) -> Form:
        directions, seen = limbs.directions(body), limbs.visibility(body)
        # Each example in the view that is most like the body: (examples, 9) from here on.
        gaps = (np.abs(wrap(directions - self._directions)) * (seen + 0.05)).sum(2)
        pick = np.arange(len(gaps)), gaps.argmin(1)
        nearest = gaps.min(1).argmin()
        example = self._views[pick][nearest]
        visible = _with_parents(
            (seen >= _MIN_VISIBILITY) & (np.median(self._visibility[pick], 0) >= _MIN_VISIBILITY)
        )
        # Hidden limbs are the network's guesses, so they set no scale, tilt or tolerance.
        known = visible if visible.any() else ~visible

        errors = _joint_errors(wrap(directions - self._directions[pick]), known)
        error = np.median(errors, 0)
        std = np.sqrt(np.square(errors - error).mean(0))
        typical = np.median((np.abs(error) - std / 2)[known])
        tolerance = np.maximum(_STD_FACTOR * std, max(_MIN_ERROR, _TYPICAL_ERROR_FACTOR * typical))

        stretch = limbs.lengths(body) / self._lengths[pick][nearest]
        size = np.median(stretch[known])
        in_view = _with_parents(np.abs(np.log(stretch / size)) < np.log(_FORESHORTENED))
        same_angle = abs(_facing(body) - self._facing[pick][nearest]) < _OTHER_ANGLE

        excess = np.abs(error) / tolerance * (visible & in_view & same_angle)
        cues = [
            cue_for(limb, directions, error[limb])
            for limb in np.argsort(-excess).tolist()
            if excess[limb] > 1
            and all(is_safe(limb, body, view, error[limb]) for view in self._views[pick])
        ]
        own_hips, its_hips = body[HIPS, PIXELS].mean(0), example[HIPS, PIXELS].mean(0)
        ghost = (example[:, PIXELS] - its_hips) * size + own_hips
        return Form(_score(error[known], std[known]), ghost, cues, bool(pick[1][0] >= 2))


def _facing(body: np.ndarray) -> float:
    """Shoulder width over torso length: about 0.65 facing the camera, and 0 in profile."""
    return float(np.linalg.norm(np.subtract(*body[SHOULDERS, PIXELS])) / limbs.lengths(body)[TORSO])


def _joint_errors(turns: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each joint's error from its limb's turn. A raised arm is no fault of the elbow too."""
    errors = turns - np.median(turns[:, known], 1, keepdims=True).clip(
        -_MAX_CAMERA_TILT, _MAX_CAMERA_TILT
    )
    # A limb is right if its direction is right either on screen or relative to its parent.
    for children, parents in ((_LOWER, _LOWER - 1), (_ARMS, [TORSO, TORSO])):
        alone, relative = errors[:, children], wrap(turns[:, children] - turns[:, parents])
        errors[:, children] = np.where(np.abs(relative) < np.abs(alone), relative, alone)
    return errors


def _with_parents(good: np.ndarray) -> np.ndarray:
    """An elbow or knee can be judged only where both of its limbs can."""
    good[_LOWER] &= good[_LOWER - 1]
    return good


def _score(error: np.ndarray, std: np.ndarray) -> int:
    joints = 0.5 ** np.square(np.maximum(np.abs(error) - std - 3, 0) / _HALF_SCORE)
    return round(100 * (0.7 * joints.mean() + 0.3 * joints.min()))
