"""What a library and a file of exported poses have in common: they name poses."""

import os

import numpy as np

from fsct.errors import LibraryError
from fsct.library.prototypes import Prototypes
from fsct.media import images
from fsct.model import Embedding, Model
from fsct.result import Result
from fsct.tracking.settings import MAX_PEOPLE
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
        """One person of a picture, usually the most prominent."""
        seen = self.model.embed(image, picture=False)
        return next(iter(self._results([seen])), Result("no_person"))

    def classify_all(self, image: Shot, people: int = MAX_PEOPLE) -> list[Result]:
        """A result for each person of a picture, up to `people`, the most prominent first."""
        return self._results(self.model.embed_all(image, people))

    def tracker(self, study_every: float | None = None, *, people: int = 1) -> Tracker:
        """A recogniser for one stream. The full network checks it every `study_every` seconds."""
        return Tracker(self.model, self.prototypes, study_every, people)

    def _results(self, people: list[Embedding]) -> list[Result]:
        if not (vectors := [seen.vector for seen in people if seen.vector is not None]):
            return []
        table, threshold = self.prototypes(), self.model.manifest.match_threshold
        scores, matches = self.model.score(np.stack(vectors), table.rows)
        return [
            table.result(table.by_pose(own), float(match), threshold, seen.body)
            for seen, own, match in zip(people, scores, matches, strict=True)
        ]
