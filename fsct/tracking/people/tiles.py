"""Find everyone in a picture: search it tile by tile, painting over those who have been found."""

import math
from numbers import Integral

import numpy as np

from fsct.errors import FsctError
from fsct.tracking import regions
from fsct.tracking.networks import Networks
from fsct.tracking.search import PersonSearch, Start, find_person, is_sure
from fsct.tracking.settings import MAX_PEOPLE
from fsct.tracking.sighting import Sighting

_SIZES = (1.0, 0.6)  # of a tile, as shares of the picture's shorter side
_OVERLAP = 0.45  # the least share of a tile that its neighbour covers too
_MOST_ACROSS = 9  # tiles of one size, which bounds the work on a panorama


def require_count(people: int) -> None:
    if not isinstance(people, Integral) or people not in range(1, MAX_PEOPLE + 1):
        raise FsctError(
            f"The number of people must be a whole number from 1 to {MAX_PEOPLE}, not {people}."
        )


def tiles_of(pixels: np.ndarray) -> list[np.ndarray]:
    """Upright regions that cover the picture, the largest first."""
    height, width = pixels.shape[:2]
    return [
        np.array([x, y, side, 0], np.float32)
        for side in np.multiply(_SIZES, min(height, width))
        for y in _centres(height, side)
        for x in _centres(width, side)
    ]


def _centres(length: int, side: float) -> np.ndarray:
    count = 1 + math.ceil((length - side) / ((1 - _OVERLAP) * side))
    return np.linspace(side / 2, length - side / 2, min(count, _MOST_ACROSS))


def starts_in(tile: np.ndarray, degrees: tuple[float, ...]) -> list[Start]:
    turned = [regions.turned(tile, angle) for angle in degrees]
    return [Start(tile, detector=True), *(Start(region, detector=False) for region in turned)]


def find_people(networks: Networks, pixels: np.ndarray, most: int) -> list[Sighting]:
    """The most prominent first."""
    people: list[Sighting] = []
    unsure: list[Sighting] = []

    def keep(seen: Sighting | None) -> bool:
        """An unsure sighting may span two people, so it waits until the sure ones are known."""
        if seen is None:
            return False
        sure = is_sure(seen, pixels, networks.search)
        (people if sure else unsure).append(seen)
        return sure

    keep(find_person(networks, pixels))
    for tile in tiles_of(pixels):
        starts = starts_in(tile, networks.search.degrees)
        while len(people) < 2 * MAX_PEOPLE:
            if not keep(PersonSearch(networks, pixels, known=people, full_runs=3).run(starts)):
                break
    for seen in sorted(unsure, key=lambda seen: seen.doubt - seen.presence):
        if not any(map(seen.overlaps, people)):
            people.append(seen)
    return sorted(people, key=lambda seen: -seen.scale * seen.presence)[:most]
