"""Choose where to look for someone who is not being followed: where the picture has changed."""

import numpy as np

from fsct.skeleton import PIXELS
from fsct.tracking.people.tiles import tiles_of
from fsct.tracking.sighting import Sighting

_CELLS = 96  # along the picture's longer side
_CHANGED = 24  # grey levels
_LEAST_SHARE = 0.02  # of a tile; a person who can be found in it covers more
_MARGIN = 0.08  # of a known person's side, around their landmarks


class ChangedTiles:
    """Remembers each tile as it was when it was last searched."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._step = max(max(pixels.shape[:2]) // _CELLS, 1)
        self._tiles = tiles_of(pixels)
        self._searched = [self._grey(pixels)] * len(self._tiles)

    def take(self, pixels: np.ndarray, known: list[Sighting]) -> np.ndarray | None:
        """The tile that has changed most, apart from the known people. It counts as searched."""
        grey = self._grey(pixels)
        free = np.ones(grey.shape, bool)
        for seen in known:
            points, margin = seen.body[:, PIXELS], _MARGIN * seen.side
            free[self._cells(points.min(0) - margin, points.max(0) + margin)] = False
        shares = [
            ((np.abs(grey - before) > _CHANGED) & free)[self._cells_of(tile)].mean()
            for tile, before in zip(self._tiles, self._searched, strict=True)
        ]
        if shares[best := int(np.argmax(shares))] < _LEAST_SHARE:
            return None
        self._searched[best] = grey
        return self._tiles[best]

    def forget(self, lost: Sighting) -> None:
        """Search the tiles around a person who was lost, even if they have not changed."""
        for place, tile in enumerate(self._tiles):
            if np.abs(lost.next_roi[:2] - tile[:2]).max() < tile[2] / 2:
                self._searched[place] = np.full_like(self._searched[place], -255)

    def _grey(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[:: self._step, :: self._step, 1].astype(np.int16)

    def _cells_of(self, tile: np.ndarray) -> tuple[slice, slice]:
        return self._cells(tile[:2] - tile[2] / 2, tile[:2] + tile[2] / 2)

    def _cells(self, start: np.ndarray, end: np.ndarray) -> tuple[slice, slice]:
        left, top, right, bottom = (np.maximum([*start, *end], 0) // self._step).astype(int)
        return slice(top, bottom + 1), slice(left, right + 1)
