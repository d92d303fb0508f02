"""Teach a pose and follow one person through a clip, with onnxruntime, numpy and Pillow alone.

python track.py BUNDLE NAME PHOTO FRAME...

It prints each frame's label. BUNDLE is a pose model's export; frames are 1/30 s apart.
docs/bundles.md explains the steps, and says what fsct does besides.
"""

import json
import math
import os
import sys
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

Outputs = dict[str, np.ndarray]
STEP = 1 / 30  # seconds
MAIN_JOINTS = [0, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
SAME_PLACE = 0.12  # of a region's side; two people's hips are further apart
MOST_BYSTANDERS = 3


class Model:
    """A bundle's graphs and settings, and the poses that it has been taught."""

    def __init__(self, bundle: Path) -> None:
        about = json.loads((bundle / "bundle.json").read_bytes())
        if "motion" not in about["graphs"]:
            sys.exit(f"{bundle} has no motion graph; export a pose model's checkpoint again")
        self.search, self.tracking = about["search"], about["tracking"]
        self.match_threshold = about["match_threshold"]
        self.graphs = {
            name: onnxruntime.InferenceSession(bundle / about["graphs"][name])
            for name in ("detect", "frame", "embed", "motion", "prototype", "score")
        }
        self.labels: list[str] = []
        self.rows = np.empty((0, about["width"]), np.float32)
        if (bundle / "poses.json").exists():
            poses = json.loads((bundle / "poses.json").read_bytes())
            if poses["fingerprint"] != about["fingerprint"]:
                sys.exit("poses.json belongs to another bundle")
            self.labels, self.rows = poses["labels"], np.array(poses["prototypes"], np.float32)

    def run(self, graph: str, **inputs: np.ndarray) -> Outputs:
        names = [output.name for output in self.graphs[graph].get_outputs()]
        return dict(zip(names, self.graphs[graph].run(names, inputs), strict=True))

    def fast(self, image: np.ndarray, roi: np.ndarray) -> Outputs:
        rows = self.rows if self.labels else np.ones((1, self.rows.shape[1]), np.float32)
        return self.run("frame", image=image, roi=roi, prototypes=rows)

    def full(self, image: np.ndarray, roi: np.ndarray) -> Outputs:
        return self.run("embed", image=image, roi=roi)

    def scored(self, seen: Outputs) -> Outputs:
        answer = self.run("score", embeddings=seen["embedding"][None], prototypes=self.rows)
        return seen | {name: values[0] for name, values in answer.items()}

    def is_person(self, seen: Outputs, leniency: float = 1) -> bool:
        return bool(seen["presence"] >= leniency * self.search["presence"])

    def teach(self, name: str, seen: Outputs) -> None:
        rows = self.run("prototype", embeddings=seen["embedding"][None])["prototypes"]
        self.labels += [name] * len(rows)
        self.rows = np.concatenate([self.rows, rows])


# Finding a person in one picture.


class Start(NamedTuple):
    region: np.ndarray
    detector: bool  # without it, the fast network guesses at the person's region


def whole(image: np.ndarray, degrees: float = 0) -> np.ndarray:
    height, width, _ = image.shape
    return np.array([width / 2, height / 2, max(width, height), math.radians(degrees)], "f")


def starts_of(model: Model, image: np.ndarray) -> list[Start]:
    """The whole picture at each angle, and windows for someone small. The likeliest first."""
    size = np.array([image.shape[1], image.shape[0]])
    side = model.search["zoom"] * min(size.max(), 4 / 3 * size.min())
    centres = side / 2 + np.array(model.search["windows"]) * (size - side)
    closer = [np.array([x, y, side, 0], "f") for x, y in centres]
    turned = [whole(image, degrees) for degrees in model.search["degrees"]]
    return [
        *(Start(region, detector=True) for region in turned[:1] + closer[:1]),
        *(Start(region, detector=False) for region in turned),
        *(Start(region, detector=True) for region in turned[1:] + closer[1:]),
    ]


def detect(model: Model, image: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, float]:
    x, y, side, angle = window
    left, top = max(int(x - side / 2), 0), max(int(y - side / 2), 0)
    part = image[top : math.ceil(y + side / 2), left : math.ceil(x + side / 2)]
    found = model.run("detect", image=part, angle=np.array(angle))
    return found["roi"] + np.array([left, top, 0, 0], "f"), float(found["confidence"])


def propose(model: Model, image: np.ndarray, start: Start) -> tuple[np.ndarray, float]:
    """A region for the full network, and the confidence in it."""
    roi = start.region
    if start.detector:
        roi, confidence = detect(model, image, roi)
        if confidence >= model.search["trusted"]:
            return roi, confidence
    fast = model.fast(image, roi)
    for _ in range(model.search["refinements"] - 1):
        if fast["doubt"] > model.search["fitted"]:
            fast = model.fast(image, fast["next_roi"])
    return fast["next_roi"], float(fast["presence"]) if model.is_person(fast) else 0


def is_sure(model: Model, image: np.ndarray, seen: Outputs, slack: float = 0) -> bool:
    """Whether another try is unlikely to do better. A small person needs less doubt."""
    size = np.clip(seen["next_roi"][2] / max(image.shape), 0.5, 1)
    fits = seen["doubt"] <= size * (model.search["doubt"] + slack)
    return bool(fits and seen["presence"] >= model.search["sure"] - slack)


def find(model: Model, image: np.ndarray, starts: list[Start], studies: int) -> Outputs | None:
    """Try one start after another, until a sighting leaves little doubt."""
    search, starts, slack = model.search, starts.copy(), 0.0
    turns = [np.array([0, 0, 0, math.radians(angle)], "f") for angle in search["degrees"][1:]]
    found: list[Outputs] = []  # the best first

    def is_done() -> bool:
        return bool(found) and is_sure(model, image, found[0], slack)

    while starts and not is_done():
        roi, confidence = propose(model, image, starts.pop(0))
        for _ in range(studies):
            rival = search["rival"] * found[0]["presence"] if found else 0
            if is_done() or confidence < max(search["confidence"], rival):
                break
            found.append(seen := model.full(image, roi))
            found.sort(key=lambda s: float(search["doubt_weight"] * s["doubt"] - s["presence"]))
            roi, confidence = seen["next_roi"], float(seen["presence"])
        if found:  # The first sighting often has the right place, but the wrong way up.
            starts[:0] = [Start(found[0]["next_roi"] + turn, detector=False) for turn in turns]
            turns = []
        slack += search["easing"]
    return next(filter(model.is_person, found), None)


# Following them through a video.


def joint_distances(seen: Outputs, other: Outputs) -> np.ndarray:
    """As shares of the region's side."""
    gaps = (seen["landmarks"] - other["landmarks"])[MAIN_JOINTS, :2]
    return np.linalg.norm(gaps, axis=1) / seen["next_roi"][2]


def is_at(seen: Outputs, other: Outputs) -> bool:
    roi = seen["next_roi"]
    return bool(math.dist(roi[:2], other["next_roi"][:2]) < SAME_PLACE * roi[2])


def painted_over(image: np.ndarray, seen: Outputs) -> np.ndarray:
    points, painted = seen["landmarks"][:, :2].clip(0).astype(int), image.copy()
    (left, top), (right, bottom) = points.min(0), points.max(0)
    painted[top:bottom, left:right] = 128
    return painted


class State(Enum):
    FAST = auto()  # the networks agree, so the fast one follows
    FULL = auto()  # they disagree, so the full one follows
    LOST = auto()  # nobody is in view


class Follower:
    def __init__(self, model: Model, first_image: np.ndarray) -> None:
        self.model, self.settings = model, model.tracking
        self.state = State.LOST
        self.seen: Outputs = {}  # the person, with scores; stale while they are LOST
        self.roi = whole(first_image)  # the person's, or the whole picture while they are LOST
        self.earlier: tuple[np.ndarray, Outputs] | None = None  # the last check's image and person
        self.now = self.moved_at = self.checked_at = self.searched_at = 0.0
        self.tries = 0
        self.search(first_image)
        self.watch(first_image)

    def update(self, image: np.ndarray, now: float) -> Outputs | None:
        self.now = now
        motion = self.model.run("motion", image=image, roi=self.roi, reference=self.reference)
        if motion["movement"] >= self.settings["still"]:
            self.moved_at = now
            self.on_movement(image)
            self.watch(image)
        elif self.checked_at < self.moved_at <= now - self.settings["stillness"]:
            self.on_coming_to_rest(image)
            self.watch(image)
        elif self.state is not State.LOST:
            self.roi = motion["next_roi"]  # at most the camera has moved, so no network runs
        return None if self.state is State.LOST else self.seen

    def watch(self, image: np.ndarray) -> None:
        """Later frames are compared with this one."""
        blank = np.zeros((32, 32), np.float32)
        motion = self.model.run("motion", image=image, roi=self.roi, reference=blank)
        self.reference = motion["thumbnail"]

    def on_movement(self, image: np.ndarray) -> None:
        if self.state is State.LOST:  # one start a frame, in turn
            starts = starts_of(self.model, image)
            self.look_for_person(image, [starts[self.tries % len(starts)]])
            self.tries += 1
            return
        fast = self.model.fast(image, self.roi)
        leapt = joint_distances(fast, self.seen).max() > self.settings["leap"]
        failed = leapt or fast["doubt"] > self.settings["jump"] or not self.model.is_person(fast)
        overdue = self.now - self.checked_at >= self.settings["study_gap"]
        if failed or overdue or self.state is State.FULL:
            self.check(image, fast)
        else:
            self.seen, self.roi = fast, fast["next_roi"]

    def on_coming_to_rest(self, image: np.ndarray) -> None:
        if self.state is State.LOST:
            self.search(image)
        else:
            self.check(image, self.model.fast(image, self.roi))

    def check(self, image: np.ndarray, fast: Outputs) -> None:
        """The full network has the last word, since the fast one can lock on to furniture."""
        full = self.model.full(image, self.roi)
        if not self.model.is_person(full, self.settings["leniency"]):
            self.state, self.roi, self.tries = State.LOST, whole(image), 0
            self.search(image)
            return
        agree = joint_distances(full, fast).mean() < self.settings["agreement"]
        suspect = not agree or full["doubt"] > self.settings["jump"]
        self.accept(image, full, State.FULL if suspect else State.FAST)
        may_search = self.now - self.searched_at >= self.settings["search_gap"]
        if suspect and may_search and not is_sure(self.model, image, full):
            self.search(image)

    def search(self, image: np.ndarray) -> None:
        self.searched_at = self.checked_at = self.now
        self.look_for_person(image, starts_of(self.model, image))

    def look_for_person(self, image: np.ndarray, starts: list[Start]) -> None:
        """Bystanders are painted over, so that the next figure is the most prominent."""
        painted = image
        for _ in range(1 + MOST_BYSTANDERS):
            found = find(self.model, painted, starts, self.settings["studies"])
            if found is None:
                return
            if not self.was_bystander(found):
                self.accept(image, found, State.FAST)
                return
            painted = painted_over(painted, found)

    def was_bystander(self, found: Outputs) -> bool:
        """Whether a figure, such as a poster, was there already beside the person."""
        if self.earlier is None:
            return False
        image, person = self.earlier
        then = self.model.full(image, found["next_roi"])
        was_there = self.model.is_person(then, self.settings["leniency"]) and is_at(then, found)
        return was_there and not is_at(then, person)

    def accept(self, image: np.ndarray, full: Outputs, state: State) -> None:
        self.state, self.seen, self.roi = state, self.model.scored(full), full["next_roi"]
        self.earlier, self.checked_at = (image, full), self.now


class LabelSmoother:
    """Smooths the scores, and lets a new label settle before it shows."""

    def __init__(self, model: Model) -> None:
        self.model, self.settings = model, model.tracking
        self.label, self.confirmed_at = "no_person", 0.0
        self.scores, self.match = np.zeros(len(model.labels)), 0.0

    def update(self, seen: Outputs | None, now: float) -> str:
        if seen is None:
            self.label = "no_person"
            return self.label
        is_first = self.label == "no_person"
        share = 1 if is_first else 1 - math.exp(-STEP / self.settings["smoothing"])
        self.scores += share * (seen["scores"] - self.scores)
        self.match += share * (float(seen["match"]) - self.match)
        best = self.model.labels[self.scores.argmax()]
        leniency = self.settings["hysteresis"] if best == self.label else 1
        label = best if self.match >= leniency * self.model.match_threshold else "unknown"
        if is_first or label == self.label or now - self.confirmed_at >= self.settings["settling"]:
            self.label, self.confirmed_at = label, now
        return self.label


def read(path: str) -> np.ndarray:
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def main(bundle: str, name: str, photo: str, *frames: str) -> None:
    model, image = Model(Path(bundle)), read(photo)
    seen = find(model, image, starts_of(model, image), model.search["studies"])
    model.teach(name, seen or sys.exit(f"nobody is in {photo}"))
    follower, labels = Follower(model, read(frames[0])), LabelSmoother(model)
    for number, path in enumerate(frames):
        now = number * STEP
        print(labels.update(follower.update(read(path), now), now))


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
