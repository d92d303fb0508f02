"""A loaded bundle: pictures to embeddings, embeddings to prototypes and scores."""

import os
from dataclasses import dataclass, field

import numpy as np

from fsct.bundle.devices.engines import MAX_SCORED
from fsct.bundle.graphs import Bundle
from fsct.media import images
from fsct.skeleton import PIXELS
from fsct.system.paths import expanded
from fsct.system.resources import asset
from fsct.tracking import regions
from fsct.tracking.networks import Networks
from fsct.tracking.people.tiles import find_people, require_count
from fsct.tracking.search import find_person
from fsct.tracking.sighting import Sighting


@dataclass(frozen=True, eq=False)
class Embedding:
    """One picture as a model sees it. `vector` is None where nobody is in it.

    `body` (see `fsct.skeleton`) and `picture` (a small JPEG) let another model embed it again.
    """

    fingerprint: str
    vector: np.ndarray | None = field(repr=False)
    body: np.ndarray | None = field(repr=False)
    picture: bytes | None = field(repr=False)


class Model:
    """Made by `fsct.load`. Libraries, threads and processes can share one: it keeps no state."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.manifest = bundle.manifest
        self.device = bundle.device  # the one in use, where "auto" was asked for
        self.networks = Networks(bundle)

    def __reduce__(self) -> tuple[type["Model"], tuple[Bundle]]:
        return Model, (self.bundle,)

    def embed(self, image: images.Source | Embedding, *, picture: bool = True) -> Embedding:
        """The costly step, once per picture. With `picture=False` no thumbnail is kept."""
        if isinstance(image, Embedding):
            if image.fingerprint == self.manifest.fingerprint:
                return image
            return self.recall(image.body, image.picture)
        pixels, scale = images.read(image)
        thumbnail = images.thumbnail(pixels) if picture else None
        if not self.manifest.finds_people:
            vector = self.networks.full(pixels, regions.square(pixels)).embedding
            return Embedding(self.manifest.fingerprint, vector, None, thumbnail)
        if (seen := find_person(self.networks, pixels)) is None:
            return Embedding(self.manifest.fingerprint, None, None, thumbnail)
        return self._embedding_of(seen, scale, thumbnail)

    def embed_all(self, image: images.Source | Embedding, people: int) -> list[Embedding]:
        """Up to so many people of a picture, the most prominent first, and without thumbnails."""
        require_count(people)
        if people == 1 or isinstance(image, Embedding) or not self.manifest.finds_people:
            only = self.embed(image, picture=False)
            return [] if only.vector is None else [only]
        pixels, scale = images.read(image)
        found = find_people(self.networks, pixels, people)
        return [self._embedding_of(seen, scale, None) for seen in found]

    def _embedding_of(self, seen: Sighting, scale: float, thumbnail: bytes | None) -> Embedding:
        seen.body[:, PIXELS] *= scale
        return Embedding(self.manifest.fingerprint, seen.embedding, seen.body, thumbnail)

    def recall(self, body: np.ndarray | None, picture: bytes | None = None) -> Embedding:
        """Embed a stored example again: from its picture, or else from its landmarks."""
        vector = None
        if picture is not None:
            seen = self.embed(picture, picture=False)
            vector, body = seen.vector, seen.body if body is None else body
        if vector is None and body is not None and "describe" in self.manifest.graphs:
            vector = self.bundle.run("describe", landmarks=body)["embedding"]
        return Embedding(self.manifest.fingerprint, vector, body, picture)

    def prototype(self, vectors: np.ndarray) -> np.ndarray:
        """Embeddings of one pose (shots, width) -> its prototype rows (rows, width)."""
        return self.bundle.run("prototype", embeddings=vectors)["prototypes"]

    def score(self, vectors: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Embeddings (N, width) -> probabilities of the rows (N, rows), and the match (N,)."""
        batches = [
            self.bundle.run("score", embeddings=vectors[i : i + MAX_SCORED], prototypes=rows)
            for i in range(0, len(vectors), MAX_SCORED)
        ]
        scores, match = (np.concatenate([b[key] for b in batches]) for key in ("scores", "match"))
        return scores, match


def load(
    bundle: str | os.PathLike[str] | None = None, *, device: str = "cpu", threads: int | None = None
) -> Model:
    """Load an exported bundle, or the default one.

    `device` is "cpu", "cuda", "tensorrt", "auto" or an onnxruntime provider's name.
    `threads` limits the CPU cores.
    """
    folder = asset("bundle") if bundle is None else expanded(bundle)
    return Model(Bundle(folder, device, threads))
