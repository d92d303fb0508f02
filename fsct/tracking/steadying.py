"""Keep a skeleton from trembling, without making it lag."""

import numpy as np

from fsct.skeleton import PIXELS
from fsct.tracking.sighting import Sighting

# Shares of the person's side.
_TREMBLE = 0.015  # a landmark that moves less is damped
_FADE = 0.1  # a landmark that has moved this far since the last check is no longer corrected


def corrected(fast: Sighting, fast_then: Sighting, full_then: Sighting) -> np.ndarray:
    """The fast network's body, less the error that it had when the full network last checked."""
    share = 1 - _progress(fast, fast_then, _FADE)
    body = fast.body.copy()
    body[:, PIXELS] += share * (full_then.body - fast_then.body)[:, PIXELS]
    return body


def smoothed(seen: Sighting, shown: Sighting) -> np.ndarray:
    """`seen`'s body, with each landmark that has barely moved held near where it was `shown`."""
    share = 1 - _progress(seen, shown, _TREMBLE)
    body = seen.body.copy()
    body[:, PIXELS] += share * (shown.body - seen.body)[:, PIXELS]
    return body


def _progress(now: Sighting, then: Sighting, distance: float) -> np.ndarray:
    """For each landmark (33, 1): 0 if it has not moved, rising as a square to 1 at `distance`."""
    squares = np.square((now.body - then.body)[:, PIXELS]).sum(1, keepdims=True)
    return np.minimum(squares / (distance * now.side) ** 2, 1)
