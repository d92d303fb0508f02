"""Find a person: the short loops that a host runs around a bundle's graphs."""

import math
from dataclasses import dataclass

import numpy as np

from fsct import regions
from fsct.bundle import Bundle
from fsct.manifest import Search
from fsct.skeleton import PIXELS

Start = tuple[np.ndarray, float]  # a region, and the confidence that someone is in it


@dataclass(frozen=True, eq=False)
class Sighting:
    """What the `frame` or `embed` graph saw, in the whole picture's pixels."""

    embedding: np.ndarray
    presence: float
    next_roi: np.ndarray
    body: np.ndarray | None
    doubt: float  # how badly the region that was given fits, as a share of its side
    scores: np.ndarray  # `frame` only, as is `match`
    match: float


class Finder:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._search = bundle.manifest.search
        self._any_row = np.ones((1, bundle.manifest.width), np.float32)

    def glance(
        self, pixels: np.ndarray, roi: np.ndarray, rows: np.ndarray | None = None
    ) -> Sighting:
        """Run the fast network on a region, and score it against prototype rows."""
        return self._look("frame", pixels, roi, prototypes=self._any_row if rows is None else rows)

    def study(self, pixels: np.ndarray, roi: np.ndarray) -> Sighting:
        """Run the slower and better network on a region."""
        return self._look("embed", pixels, roi)

    def is_person(self, sighting: Sighting, leniency: float = 1) -> bool:
        return not self._search or sighting.presence >= leniency * self._search.presence

    def search(
        self, pixels: np.ndarray, only: int | None = None, studies: int | None = None
    ) -> Sighting | None:
        """Try one start after another until a person leaves no doubt, or else keep the best.

        `only` tries just one start, counted round and round. Each look at a start gives the next
        its region, up to `studies` times.
        """
        if not (search := self._search):
            return self.study(pixels, regions.square(pixels))

        def merit(sighting: Sighting) -> float:
            return sighting.presence - search.doubt_weight * sighting.doubt

        # The detector needs a face, and not a tiny one.
        turned = [regions.whole(pixels, math.radians(angle)) for angle in search.degrees]
        closer = [regions.window(pixels, place, search.zoom) for place in search.windows]
        starts = [(self._detect, roi) for roi in turned[:1] + closer[:1] + turned[1:] + closer[1:]]
        starts += [(self._guess, roi) for roi in turned]
        found = []
        for start, where in starts if only is None else [starts[only % len(starts)]]:
            roi, confidence = start(pixels, where, search)
            for _ in range(studies or search.studies):
                if confidence < search.confidence:
                    break
                found.append(seen := self.study(pixels, roi))
                roi, confidence, best = seen.next_roi, seen.presence, max(found, key=merit)
                # The smaller the person, the rougher the start, and the more another look gains.
                size = min(max(best.next_roi[2] / max(pixels.shape[:2]), 0.5), 1)
                if best.presence >= search.sure and best.doubt <= size * search.doubt:
                    return best
        return max(filter(self.is_person, found), key=merit, default=None)

    def recover(
        self, pixels: np.ndarray, roi: np.ndarray, rows: np.ndarray, reach: float
    ) -> Sighting | None:
        """Glance afresh at whoever the detector finds, if within `reach` of `roi`."""
        assert self._search
        found, confidence = self._detect(pixels, regions.whole(pixels), self._search)
        if confidence < self._search.confidence or math.dist(found[:2], roi[:2]) > reach * roi[2]:
            return None
        seen = self.glance(pixels, found, rows)
        return seen if self.is_person(seen) else None

    def _detect(self, pixels: np.ndarray, where: np.ndarray, search: Search) -> Start:
        part = regions.cut(pixels, np.append(where[:3], 0), search.size)
        found = self._bundle.run("detect", image=part.pixels, angle=np.array(where[3]))
        return part.outward(found["roi"]), float(found["confidence"])

    def _guess(self, pixels: np.ndarray, where: np.ndarray, search: Search) -> Start:
        seen = self.glance(pixels, where)
        return seen.next_roi, seen.presence

    def _look(
        self, graph: str, pixels: np.ndarray, roi: np.ndarray, **more: np.ndarray
    ) -> Sighting:
        # The fast network takes single pixels itself, so averaging them first would be wasted.
        rough = graph == "frame" and self._search is not None
        part = regions.cut(pixels, roi, self._bundle.manifest.image_size, rough=rough)
        seen = self._bundle.run(graph, image=part.pixels, roi=part.inward(roi), **more)
        if (body := seen.get("landmarks")) is not None:
            body[:, PIXELS] = body[:, PIXELS] * part.factor + part.origin
        return Sighting(
            embedding=seen["embedding"],
            presence=float(seen["presence"]),
            next_roi=part.outward(seen["next_roi"]),
            body=body,
            doubt=float(seen.get("doubt", 0)),
            scores=seen.get("scores", np.empty(0)),
            match=float(seen.get("match", 0)),
        )
