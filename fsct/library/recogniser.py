"""What a library and a file of exported poses have in common: they name poses."""

import numpy as np

from fsct.library.prototypes import Prototypes
from fsct.media import images
from fsct.model import Embedding, Model
from fsct.result import Result
from fsct.tracking.tracker import Tracker

Shot = images.Source | Embedding


class Recogniser:
    model: Model

    def prototypes(self) -> Prototypes:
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
