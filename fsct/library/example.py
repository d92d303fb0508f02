"""One taught picture of a pose."""

import hashlib
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Example:
    """One taught picture: its landmarks (`fsct.skeleton`) and a small JPEG, where it has them."""

    id: int
    pose: str
    digest: str
    body: np.ndarray | None = field(repr=False)
    picture: bytes | None = field(repr=False)
    vectors: dict[str, np.ndarray] = field(repr=False)  # embeddings, by bundle fingerprint


def digest_of(body: np.ndarray | None, picture: bytes | None, vector: np.ndarray) -> str:
    """The same whenever the same picture is taught, so that it is kept once."""
    numbers = vector if body is None else body
    return hashlib.sha256(picture or numbers.astype("<f4").tobytes()).hexdigest()


def lacks_its_picture(example: Example) -> bool:
    """Whether it was taught from a picture that it no longer has. A starter never had one."""
    if example.picture:
        return False
    numbers = example.vectors.values() if example.body is None else [example.body]
    return all(example.digest != digest_of(None, None, array) for array in numbers)
