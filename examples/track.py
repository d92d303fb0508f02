"""Teach a pose and track a clip with onnxruntime, numpy and Pillow alone.

python track.py BUNDLE NAME PHOTO FRAME...

It prints each frame's label. BUNDLE is a pose model's export; frames are 1/30 s apart.
"""

import json
import math
import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from PIL import Image, ImageOps

Outputs = dict[str, np.ndarray]
STEP = 1 / 30

bundle = Path(sys.argv[1])
about = json.loads((bundle / "bundle.json").read_bytes())
search, tracking = about["search"], about["tracking"]
graphs = {k: onnxruntime.InferenceSession(bundle / file) for k, file in about["graphs"].items()}
labels, rows = [], np.empty((0, about["width"]), np.float32)


def run(graph: str, **inputs: np.ndarray) -> Outputs:
    names = [output.name for output in graphs[graph].get_outputs()]
    return dict(zip(names, graphs[graph].run(names, inputs), strict=True))


def read(path: str) -> np.ndarray:
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def glance(image: np.ndarray, roi: np.ndarray) -> Outputs:
    any_row = np.ones((1, about["width"]), np.float32)
    return run("frame", image=image, roi=roi, prototypes=rows if labels else any_row)


def find(image: np.ndarray, studies: int, only: int | None = None) -> Outputs | None:
    """Start from the detector, at each angle and in each window, and from the fast network."""
    height, width, _ = image.shape
    angles, whole = np.radians(search["degrees"]), max(width, height)
    side = search["zoom"] * min(whole, 4 / 3 * min(width, height))
    starts = [("detect", 0, 0, whole, angle) for angle in angles]
    for across, down in search["windows"]:
        starts.append(("detect", across * (width - side), down * (height - side), side, 0))
    starts.insert(1, starts.pop(len(angles)))
    starts[2:2] = [("frame", width / 2, height / 2, whole, angle) for angle in angles]
    turns = list(angles[1:])
    if only is not None:
        starts, turns = [starts[only % len(starts)]], []
    found: list[Outputs] = []  # the best first
    slack = 0.0

    def enough(best: Outputs) -> bool:
        doubt = (search["doubt"] + slack) * np.clip(best["next_roi"][2] / whole, 0.5, 1)
        return best["presence"] >= search["sure"] - slack and best["doubt"] <= doubt

    while starts and not (found and enough(found[0])):
        graph, x, y, size, angle = starts.pop(0)
        if graph == "detect":
            left, top = int(x), int(y)
            part = image[top : math.ceil(y + size), left : math.ceil(x + size)]
            seen = run("detect", image=part, angle=np.array(angle, "f"))
            roi, confidence = seen["roi"] + np.array([left, top, 0, 0], "f"), seen["confidence"]
        else:
            seen = glance(image, np.array([x, y, size, angle], "f"))
            roi, confidence = seen["next_roi"], seen["presence"]
        for _ in range(studies):
            rival = search["rival"] * found[0]["presence"] if found else 0
            if confidence < max(search["confidence"], rival) or (found and enough(found[0])):
                break
            found.append(seen := run("embed", image=image, roi=roi))
            found.sort(key=lambda s: float(search["doubt_weight"] * s["doubt"] - s["presence"]))
            roi, confidence = seen["next_roi"], seen["presence"]
        if found:  # Next, and only once, the best region at the other angles.
            x, y, size, angle = found[0]["next_roi"]
            starts[:0], turns = [("frame", x, y, size, angle + turn) for turn in turns], []
        slack += search["easing"]
    return next((seen for seen in found if seen["presence"] >= search["presence"]), None)


# The poses that were exported with the bundle, if any, and then one more.
if (bundle / "poses.json").exists():
    poses = json.loads((bundle / "poses.json").read_bytes())
    if poses["fingerprint"] != about["fingerprint"]:
        sys.exit("poses.json belongs to another bundle")
    labels, rows = poses["labels"], np.array(poses["prototypes"], np.float32)
shot = find(read(sys.argv[3]), search["studies"]) or sys.exit(f"nobody is in {sys.argv[3]}")
taught = run("prototype", embeddings=shot["embedding"][None])["prototypes"]
labels, rows = labels + [sys.argv[2]] * len(taught), np.concatenate([rows, taught])

roi, label, tries = None, "no_person", 0
searched = started = studied = unsettled = math.inf  # seconds since each
scores, match = np.zeros(len(rows)), 0.0
for number, path in enumerate(sys.argv[4:]):
    image, thorough = read(path), number == 0
    searched, started, studied, unsettled = (
        t + STEP for t in (searched, started, studied, unsettled)
    )
    seen = None if roi is None else glance(image, roi)
    jumped = seen and (seen["doubt"] > tracking["jump"] or seen["presence"] < search["presence"])
    if (
        jumped and roi is not None and started >= tracking["unsure_gap"]
    ):  # The detector looks again.
        start, started = run("detect", image=image, angle=np.array(0, "f")), 0
        near = math.dist(start["roi"][:2], roi[:2]) <= tracking["reach"] * roi[2]
        likely = near and start["confidence"] >= search["confidence"]
        if likely and (again := glance(image, start["roi"]))["presence"] >= search["presence"]:
            seen = again
        else:
            studied = math.inf
    if seen:  # The fast network may cling to furniture, so the better one has the last word.
        roi, sure = seen["next_roi"], seen["presence"] > tracking["sure"]
        lost = seen["presence"] < search["presence"]
        if lost or studied >= tracking["study_gap" if sure else "unsure_gap"]:
            presence, studied = run("embed", image=image, roi=roi)["presence"], 0
            if presence < tracking["leniency"] * search["presence"]:
                seen, roi, thorough = None, None, searched >= tracking["search_gap"]
    if not seen and (thorough or started >= tracking["idle_gap"]):
        # While nobody is in view, try one start at a time, mostly the first two.
        only = None if thorough else tries % 3 if tries % 3 < 2 else 2 + tries // 3
        found, started = find(image, tracking["studies"], only), 0
        searched, tries = (0, tries) if thorough else (searched, tries + 1)
        if found:
            roi, studied = found["next_roi"], tracking["unsure_gap"]
            seen = glance(image, roi)
    if not seen:
        print(label := "no_person")
        continue
    # Smooth the scores, and let a new label settle before it shows.
    share = 1 if label == "no_person" else 1 - math.exp(-STEP / tracking["smoothing"])
    scores += share * (seen["scores"] - scores)
    match += share * (float(seen["match"]) - match)
    best = labels[scores.argmax()]
    threshold = about["match_threshold"] * (tracking["hysteresis"] if best == label else 1)
    verdict = best if match >= threshold else "unknown"
    if label in (verdict, "no_person") or unsettled >= tracking["settling"]:
        label, unsettled = verdict, 0
    print(label)
