"""Run a bundle's graphs on a region of a picture of any size."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsct.bundle.checks import Arrays
from fsct.bundle.graphs import Bundle
from fsct.skeleton import COLUMNS, PIXELS
from fsct.tracking import regions
from fsct.tracking.settings import Search
from fsct.tracking.sighting import Sighting


class Motion(NamedTuple):
    """The outputs of the `motion` graph; docs/bundles.md explains them."""

    thumbnail: np.ndarray
    next_roi: np.ndarray
    movement: float
    where: np.ndarray
    replaced: float


class Networks:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._manifest = bundle, bundle.manifest
        self.search = bundle.manifest.search or Search()
        self._any_row = np.ones((1, bundle.manifest.width), np.float32)

    def fast(self, pixels: np.ndarray, roi: np.ndarray, rows: np.ndarray | None = None) -> Sighting:
        """Run the fast network on a region, and score it against prototype rows."""
        # The fast pose network takes single pixels, so averaging them first would be wasted.
        part = self._cut(pixels, roi, rough=self._manifest.finds_people)
        rows = self._any_row if rows is None else rows
        seen = self._bundle.run("frame", image=part.pixels, roi=part.inward(roi), prototypes=rows)
        return _sighting(seen, part)

    def fast_all(
        self, pixels: np.ndarray, rois: list[np.ndarray], rows: np.ndarray
    ) -> list[Sighting]:
        """`fast` on several regions, as one batch where the bundle has a graph for that."""
        if len(rois) < 2 or "frames" not in self._manifest.graphs:
            return [self.fast(pixels, roi, rows) for roi in rois]
        part = regions.cut_all(pixels, rois, self._manifest.image_size)
        inner = np.stack([part.inward(roi) for roi in rois])
        seen = self._bundle.run("frames", image=part.pixels, rois=inner, prototypes=rows)
        return [_sighting({k: v[i] for k, v in seen.items()}, part) for i in range(len(rois))]

    def full(self, pixels: np.ndarray, roi: np.ndarray) -> Sighting:
        """Run the full network, which is slower and better, on a region."""
        part = self._cut(pixels, roi)
        return _sighting(self._bundle.run("embed", image=part.pixels, roi=part.inward(roi)), part)

    def detect(self, pixels: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, float]:
        """The region of the most prominent person in a window, and the detector's confidence."""
        part = regions.cut(pixels, np.append(window[:3], 0), self.search.size)
        found = self._bundle.run("detect", image=part.pixels, angle=np.array(window[3]))
        return part.outward(found["roi"]), float(found["confidence"])

    def motion(self, pixels: np.ndarray, roi: np.ndarray, reference: np.ndarray) -> Motion | None:
        """Compare a region with an earlier thumbnail. None if the bundle has no graph for that."""
        if "motion" not in self._manifest.graphs:
            return None
        part = self._cut(pixels, roi, rough=True)
        inner = part.inward(roi)
        seen = self._bundle.run("motion", image=part.pixels, roi=inner, reference=reference)
        # As a change to `roi`, so that a region that has not moved stays exactly as it was.
        next_roi = roi + (seen["next_roi"] - inner) * np.array(
            [part.factor, part.factor, 0, 1], "f"
        )
        where = seen["where"] * part.factor + part.origin
        movement, replaced = float(seen["movement"]), float(seen["replaced"])
        return Motion(seen["thumbnail"], next_roi, movement, where, replaced)

    def scored(self, seen: Sighting, rows: np.ndarray) -> Sighting:
        answer = self._bundle.run("score", embeddings=seen.embedding[None], prototypes=rows)
        return replace(seen, scores=answer["scores"][0], match=answer["match"].item())

    def is_person(self, seen: Sighting, leniency: float = 1) -> bool:
        return seen.presence >= leniency * self.search.presence

    def _cut(self, pixels: np.ndarray, roi: np.ndarray, *, rough: bool = False) -> regions.Cutout:
        return regions.cut(pixels, roi, self._manifest.image_size, rough=rough)


def _sighting(seen: Arrays, part: regions.Cutout) -> Sighting:
    body = seen.get("landmarks", np.empty((0, COLUMNS), np.float32))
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
