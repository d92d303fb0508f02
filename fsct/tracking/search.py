"""Find a person: the short loops that a host runs around a bundle's graphs."""

import math
from dataclasses import dataclass

import numpy as np

from fsct.bundle.graphs import Bundle
from fsct.bundle.manifest import Search
from fsct.skeleton import PIXELS
from fsct.tracking import regions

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


class _Findings:
    """The looks of one search, the best first."""

    def __init__(self, search: Search, longest_side: int) -> None:
        self._search, self._longest_side = search, longest_side
        self.looks: list[Sighting] = []
        self.slack = 0.0

    def add(self, seen: Sighting) -> None:
        self.looks.append(seen)
        self.looks.sort(key=lambda look: self._search.doubt_weight * look.doubt - look.presence)

    def tempted_by(self, confidence: float) -> bool:
        lead = self.looks[0].presence if self.looks else 0
        return confidence >= max(self._search.confidence, self._search.rival * lead)

    def suffice(self) -> bool:
        if not self.looks:
            return False
        best, search = self.looks[0], self._search
        # The smaller the person, the rougher the start, and the more another look gains.
        size = min(max(best.next_roi[2] / self._longest_side, 0.5), 1)
        sure, doubt = search.sure - self.slack, size * (search.doubt + self.slack)
        return best.presence >= sure and best.doubt <= doubt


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
        """Try one start after another until a person leaves little doubt, or else keep the best.

        `only` tries just one start, counted round and round. Each look at a start gives the next
        its region, up to `studies` times.
        """
        if not (search := self._search):
            return self.study(pixels, regions.square(pixels))
        # The detector needs a face, and not a tiny one.
        turned = [regions.whole(pixels, math.radians(angle)) for angle in search.degrees]
        closer = [regions.window(pixels, place, search.zoom) for place in search.windows]
        starts = [(self._detect, roi) for roi in turned[:1] + closer[:1] + turned[1:] + closer[1:]]
        starts[2:2] = [(self._guess, roi) for roi in turned]
        turns = [np.array([0, 0, 0, roi[3]], np.float32) for roi in turned[1:]]
        if only is not None:
            starts, turns = [starts[only % len(starts)]], []
        found = _Findings(search, max(pixels.shape[:2]))
        while starts and not found.suffice():
            start, where = starts.pop(0)
            roi, confidence = start(pixels, where, search)
            for _ in range(studies or search.studies):
                if found.suffice() or not found.tempted_by(confidence):
                    break
                found.add(seen := self.study(pixels, roi))
                roi, confidence = seen.next_roi, seen.presence
            if turns and found.looks:  # a poor look often has the right place, but the wrong way up
                starts[:0] = [(self._guess, found.looks[0].next_roi + turn) for turn in turns]
                turns = []
            found.slack += search.easing
        return next(filter(self.is_person, found.looks), None)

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
