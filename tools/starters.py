"""Build assets/starters.json from the yoga photos, and measure it on those that it did not use.

python tools/starters.py data/yoga
"""

import csv
import json
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import typer

import fsct
from fsct import mannequin
from fsct.coaching import limbs
from fsct.coaching.routines.routine import Poses, Step, library_of, write_poses
from fsct.mannequin import STANCES, Person
from fsct.media.folders import scan

EXAMPLES = 6
_TYPICAL = (
    0.5  # the share of a class that examples come from; the rest has variants and wrong labels
)
_MOUNTAIN, _TREE, _COBRA, _CHILD = (
    STANCES[name] for name in ("mountain", "tree", "cobra", "child")
)
_HANDS_AT_HEART = replace(_TREE, left_arm=(18, -118), right_arm=(-18, 118))
DRAWN = {
    "Mountain": [
        _MOUNTAIN,
        replace(_MOUNTAIN, left_arm=(5, 3), right_arm=(-5, -3), left_leg=(0, 0)),
    ],
    "Tree": [
        _TREE,
        _HANDS_AT_HEART,
        replace(_TREE, left_arm=(168, 192), right_arm=(-168, -192), left_leg=(48, -85)),
        # With the foot on the calf.
        replace(_HANDS_AT_HEART, left_leg=(42, -50)),
        replace(_TREE, left_arm=(172, 186), right_arm=(-172, -186), left_leg=(42, -50)),
    ],
    # Elbows drawn back are what tell it from sphinx.
    "Cobra": [
        _COBRA,
        replace(_COBRA, torso=112, head=135, left_arm=(-62, 25), right_arm=(-59, 28)),
        replace(_COBRA, torso=120, head=145, left_arm=(-42, 30), right_arm=(-39, 33)),
    ],
    "Child's pose": [_CHILD, replace(_CHILD, torso=80, left_leg=(68, -88), right_leg=(70, -87))],
}
BEGINNER = [
    Step("Mountain", 15),
    Step("Chair", 15),
    *(
        Step(pose, 20, side)
        for pose in ("Warrior II", "Triangle", "Tree")
        for side in ("left", "right")
    ),
    Step("Downward dog", 20),
    Step("Sphinx", 15),
    Step("Child's pose", 30, timed=True),
    Step("Rest", 60, timed=True),
]


def from_photos(model: fsct.Model, photos: list[Path]) -> list[np.ndarray]:
    seen = [
        e for e in (model.embed(photo, picture=False) for photo in photos) if e.vector is not None
    ]
    vectors = np.array([e.vector for e in seen])
    typical = np.argsort(-model.score(vectors, model.prototype(vectors))[1], kind="stable")
    bodies = [
        body for i in typical[: round(_TYPICAL * len(seen))] if (body := seen[i].body) is not None
    ]
    alike = [
        min(limbs.views(body), key=lambda view: limbs.distance(view, bodies[0])) for body in bodies
    ]
    return [bodies[i] for i in limbs.varied(alike, EXAMPLES)]


def from_drawings(model: fsct.Model, stances: list[mannequin.Stance]) -> list[np.ndarray]:
    """The true joints, then what the network makes of them where it finds them well."""
    bodies = []
    for stance in stances:
        bodies.append(true := mannequin.body(stance))
        seen = model.embed(mannequin.draw(stance, Person(girth=1.1))).body
        if seen is not None and limbs.distance(seen, true) < 10:
            bodies.append(seen)
    return bodies


def main(photos: Path) -> None:
    model, root = fsct.load(), Path(__file__).parent
    with (root / "starters.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    folders = {folder.name: folder for folder in photos.glob("*/*")}
    poses: Poses = {}
    unused = []
    for row in rows:
        if name := row["folder"]:
            found = scan(folders[name]).files
            poses[row["english"]] = from_photos(model, found[::2])
            unused += [(folders[name].parent.name, row["english"], photo) for photo in found[1::2]]
        else:
            poses[row["english"]] = from_drawings(model, DRAWN[row["english"]])
    document = {
        "about": {
            r["english"]: {"sanskrit": r["sanskrit"], "advanced": bool(r["level"])} for r in rows
        },
        "beginner": [asdict(step) for step in BEGINNER],
        "poses": write_poses(poses),
    }
    (root.parent / "assets/starters.json").write_text(
        json.dumps(document, separators=(",", ":")) + "\n"
    )
    measure(library_of(model, poses), unused)


def measure(library: fsct.Library, photos: list[tuple[str, str, Path]]) -> None:
    totals: dict[str, Counter[str]] = {}
    mistakes: Counter[tuple[str, str | None]] = Counter()
    for split, pose, photo in photos:
        result = library.classify(photo)
        best = next(iter(result.scores), None)
        mistakes[pose, best] += best != pose
        for group in (split, "all"):
            totals.setdefault(group, Counter()).update(
                photos=1, first=best == pose, named=result.label == pose
            )
    print(f"{len(library.poses)} starters")
    for group, n in totals.items():
        first, named = n["first"] / n["photos"], n["named"] / n["photos"]
        print(f"{group}: {n['photos']} photos, {first:.1%} ranked first, {named:.1%} named")
    print("most confused:", mistakes.most_common(6))


if __name__ == "__main__":
    typer.run(main)
