"""Are cues right on drawn figures, and rare on good form?

python -m benchmarks.accuracy.cues data/yoga/val
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

import fsct
from fsct import mannequin
from fsct.coaching import limbs
from fsct.coaching.coach import CHECK_EVERY, Coach
from fsct.coaching.cues import Cue
from fsct.coaching.form import Reference
from fsct.mannequin import STANCES, Person, Scene, Stance, stranger
from fsct.media import folders

POSES = ("mountain", "tree", "warrior", "star", "goddess", "triangle")
LIMBS = ("left_arm", "right_arm", "left_leg", "right_leg")


def faults(
    stance: Stance, random: np.random.Generator
) -> Iterator[tuple[Stance, str, str, set[str]]]:
    """One joint bent by 25 to 45 degrees: the stance, side, joint and the right actions."""
    for limb in LIMBS:
        (upper, lower), (side, kind) = getattr(stance, limb), limb.split("_")
        twin = getattr(stance, LIMBS[LIMBS.index(limb) ^ 1])[0]
        for sign in (1, -1):
            turn = sign * random.uniform(25, 45)
            more = _size(lower + turn - upper) < _size(lower - upper)
            joint = "elbow" if kind == "arm" else "knee"
            yield (
                stance.with_limbs(**{limb: (upper, lower + turn)}),
                side,
                joint,
                {"bend" if more else "straighten"},
            )
            actions = {
                "raise" if _size(upper + turn) < _size(upper) else "lower",
                "out" if _size(upper + turn - twin) < _size(upper - twin) else "in",
            }
            joint = "shoulder" if kind == "arm" else "hip"
            yield stance.with_limbs(**{limb: (upper + turn, lower + turn)}), side, joint, actions


def _size(degrees: float) -> float:
    return abs(float(limbs.wrap(np.array(degrees))))


def first_cue(library: fsct.Library, stance: Stance, person: Person, scene: Scene) -> Cue | None:
    """Through the live path, over two seconds."""
    tracker, coach, frame = (
        library.tracker(CHECK_EVERY),
        Coach(library),
        mannequin.draw(stance, person, scene),
    )
    for seconds in np.arange(0, 2, 0.1).tolist():
        if cue := coach.update(tracker.update(frame, seconds), seconds).cue:
            return cue
    return None


def drawn(model: fsct.Model, seed: int) -> None:
    random, outcomes = np.random.default_rng(seed), Counter[str]()
    for pose in POSES:
        library = fsct.Library(model)
        library.add(pose, mannequin.draw(STANCES[pose]))
        for stance in (STANCES[pose], STANCES[pose].mirrored()):
            for _ in range(10):
                outcomes[
                    "cued" if first_cue(library, stance, *stranger(random)) else "left alone"
                ] += 1
            for bent, side, joint, actions in faults(stance, random):
                cue = first_cue(library, bent, *stranger(random))
                right = cue and (cue.side, cue.joint) == (side, joint) and cue.action in actions
                outcomes["right" if right else "wrong" if cue else "silent"] += 1
    bent_cases = outcomes["right"] + outcomes["wrong"] + outcomes["silent"]
    print(f"one joint bent: {outcomes['right'] / bent_cases:.1%} right; {dict(outcomes)}")


def photos(model: fsct.Model, folder: Path, seed: int) -> None:
    """Every photo is judged, whether or not it would be recognised."""
    random = np.random.default_rng(seed)
    classes = [
        [body for path in paths if (body := model.embed(path, picture=False).body) is not None]
        for paths in folders.classes(folder).values()
    ]
    for shots in (1, 5):
        cued = []
        for bodies in classes * 20:
            order = [bodies[i] for i in random.permutation(len(bodies))]
            reference = Reference(order[:shots])
            cued += [reference.assess(body).cue is not None for body in order[shots : shots + 20]]
        print(f"other people's photos, taught from {shots}: {np.mean(cued):.1%} get a cue")


def main(folder: Path, seed: int = 0) -> None:
    model = fsct.load()
    drawn(model, seed)
    photos(model, folder, seed)


if __name__ == "__main__":
    typer.run(main)
