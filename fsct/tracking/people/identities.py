"""Give each track an id that stays with its person, by their clothes and their path."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from fsct.skeleton import PIXELS, Joint
from fsct.tracking.settings import ID_MEMORY
from fsct.tracking.sighting import Sighting
from fsct.tracking.track import Frame

_OTHER_CLOTHES = 0.25  # the distance between colours in RGB, each from 0 to 1
_DISTANCE_COST = 0.25  # for each side of a region, beside the distance between colours
_APART = 0.25  # of a side; anyone nearer may hide the person
_COLOUR_MEMORY = 1.0  # seconds
_VELOCITY_MEMORY = 0.3  # seconds
_COASTING = 1.5  # seconds for which a person who is out of sight is taken to walk on

_SHOULDERS = Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER
_HIPS = Joint.LEFT_HIP, Joint.RIGHT_HIP
_KNEES = Joint.LEFT_KNEE, Joint.RIGHT_KNEE
_ANKLES = Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE
_ALONG = np.linspace(0.2, 0.8, 4)[:, None, None, None]


def colours_of(seen: Sighting, pixels: np.ndarray) -> np.ndarray:
    """The median colours (3, 3) of the torso, the thighs and the shins, from 0 to 1."""
    joints = seen.body[np.array([_SHOULDERS, _HIPS, _KNEES, _ANKLES]), PIXELS]
    # The shoulders are at the torso's edge, so the lines from them are drawn further in.
    joints[0] = (joints[0] + joints[0].mean(0)) / 2
    points = joints[:-1] + _ALONG * (joints[1:] - joints[:-1])
    x, y = points.clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int).T
    return np.sort(pixels[y, x].swapaxes(0, 1).reshape(3, -1, 3), 1)[:, len(_ALONG)] / 255


class _Identity:
    def __init__(self, seen: Sighting, colours: np.ndarray, now: float) -> None:
        self.seen_at = now
        self._colours, self._place, self._velocity = colours, seen.next_roi[:2], np.zeros(2)

    def distance(self, seen: Sighting, now: float) -> float:
        """From where this person should be by now, as a share of `seen`'s side."""
        expected = self._place + self._velocity * min(now - self.seen_at, _COASTING)
        return math.dist(expected, seen.next_roi[:2]) / seen.side

    def cost(self, seen: Sighting, colours: np.ndarray, now: float) -> float:
        """Of taking `seen` for this person. It is infinite where that must be someone else."""
        away = now - self.seen_at
        distance = self.distance(seen, now) / (1 + away)
        clothes = float(np.linalg.norm(colours - self._colours, axis=1).mean())
        # Someone who turns round or steps into the light changes colour, but not place.
        continues = distance < _APART and away < _COLOUR_MEMORY
        if continues or clothes < _OTHER_CLOTHES:
            return clothes + _DISTANCE_COST * distance
        return math.inf

    def update(self, seen: Sighting, colours: np.ndarray, now: float, *, apart: bool) -> None:
        """Close to another person, a track may be on either, so it teaches nothing about them."""
        passed, place = now - self.seen_at, seen.next_roi[:2]
        if apart:
            velocity = (place - self._place) / passed
            self._velocity += _share(passed, _VELOCITY_MEMORY) * (velocity - self._velocity)
            self._colours += _share(passed, _COLOUR_MEMORY) * (colours - self._colours)
        self._place, self.seen_at = place, now


def _share(passed: float, memory: float) -> float:
    return 1 - math.exp(-passed / memory)


class Identities:
    def __init__(self, ids: Iterator[int]) -> None:
        self._known: dict[int, _Identity] = {}
        self._ids = ids

    def keep(self, ids: Iterable[int], now: float) -> None:
        """These people are in view, and have not moved."""
        for key in ids:
            self._known[key].seen_at = now

    def assign(self, frame: Frame, people: list[Sighting]) -> list[int]:
        """An id for each. Tracks can swap bodies as they cross, so every frame is matched anew."""
        now = frame.seconds
        self._known = {
            k: known for k, known in self._known.items() if now - known.seen_at < ID_MEMORY
        }
        colours = [colours_of(seen, frame.pixels) for seen in people]
        matches = sorted(
            (known.cost(seen, colours[place], now), place, key)
            for place, seen in enumerate(people)
            for key, known in self._known.items()
        )
        ids: dict[int, int] = {}
        for cost, place, key in matches:
            if cost < math.inf and place not in ids and key not in ids.values():
                ids[place] = key
        for place, seen in enumerate(people):
            if place in ids:
                others = (known for key, known in self._known.items() if key != ids[place])
                apart = all(other.distance(seen, now) > _APART for other in others)
                self._known[ids[place]].update(seen, colours[place], now, apart=apart)
            else:
                ids[place] = next(self._ids)
                self._known[ids[place]] = _Identity(seen, colours[place], now)
        return [ids[place] for place in range(len(people))]
