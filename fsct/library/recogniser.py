"""What a library and a file of exported poses have in common: they name poses."""

import os

import numpy as np

from fsct.errors import LibraryError
from fsct.library.prototypes import Prototypes
from fsct.media import images
from fsct.model import Embedding, Model
from fsct.result import Result
from fsct.tracking.tracker import Tracker

Shot = images.Source | Embedding


class Recogniser:
    def __init__(self, model: Model) -> None:
        if not isinstance(model, Model):
            given = f'"{model}"' if isinstance(model, str | os.PathLike) else "path"
            call = f"fsct.{type(self).__name__}(fsct.load(), {given})"
            raise LibraryError(f"The model comes first, and then the file: {call}.")
        self.model = model

    def prototypes(self, max_age: float = 0) -> Prototypes:
        """The poses as they are now. Another process's edits may be `max_age` seconds late."""
        raise NotImplementedError

    def bodies(self, pose: str) -> list[np.ndarray]:
        """The landmarks of the pose's examples, where those are kept."""
        return []

    def classify(self, image: Shot) -> Result:
        seen = self.model.embed(image, picture=False)
        if seen.vector is None:
            return Result("no_person")
        table = self.prototypes()
        scores, match = self.model.score(seen.vector[None], table.rows)
        threshold = self.model.manifest.match_threshold
        return table.result(table.by_pose(scores[0]), float(match[0]), threshold, seen.body)

    def tracker(self, study_every: float | None = None) -> Tracker:
        """A recogniser for one stream. The better network looks too, every so many seconds."""
        return Tracker(self.model, self.prototypes, study_every)
