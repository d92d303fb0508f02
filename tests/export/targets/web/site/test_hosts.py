"""What exists in both Python and JavaScript answers one table of cases, and random ones alike.

The tracker has its own, in tracking/.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from fsct.bundle import checks
from fsct.coaching.holds import HoldTimer
from fsct.coaching.routines.routine import Step
from fsct.coaching.routines.run import Run
from fsct.library.names import clean_name
from fsct.result import Result
from fsct.tracking import regions

HERE = Path(__file__).parent
CASES = json.loads((HERE / "host_cases.json").read_bytes())
SCRIPT = HERE / "hosts.js"
PIXELS = (np.arange(48 * 64 * 4) * 7 % 251).astype(np.uint8).reshape(48, 64, 4)[..., :3]


def holds(frames):
    timer, lengths = HoldTimer(), []
    for pose, seconds in frames:
        timer.update(pose, seconds)
        lengths.append(timer.current and timer.current.seconds)
    return lengths


def run(given):
    leader = Run(SimpleNamespace(name="", steps=[Step(**step) for step in given["steps"]]))
    calls = []
    for label, seconds, *person in given["frames"]:
        if not leader.finished:
            result = Result(
                "no_person" if label == "" else "ok", label, person=next(iter(person), None)
            )
            call = leader.update(SimpleNamespace(result=result, form=None), seconds)
            calls.append([call.say, call.sound])
    return calls


def cut(roi):
    part = regions.cut(PIXELS, np.float32(roi), 16)
    return [list(part.pixels.shape), part.inward(np.float32(roi)).tolist()]


def difference(given):
    return checks.difference(given[0], *map(np.array, given[1:3]), given[3])


PYTHON = {f.__name__: f for f in (holds, run, cut, difference)} | {"name": clean_name}


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 4))


@pytest.mark.parametrize(
    ("kind", "case"),
    [pytest.param(kind, case, id=case["about"]) for kind in CASES for case in CASES[kind]],
)
def test_the_table(javascript, kind, case):
    assert rounded(PYTHON[kind](case["given"])) == rounded(case["expected"])
    assert rounded(javascript(kind, case["given"])) == rounded(case["expected"])


@pytest.mark.parametrize("seed", range(10))
def test_random_streams(javascript, seed):
    random = np.random.default_rng(seed)

    def streak(*choices):
        places = random.integers(len(choices), size=300).repeat(random.integers(1, 25, 300))
        return [choices[place] for place in places[:300]]

    times = np.cumsum(
        random.choice([0, 1, 2, 5, 40, 200], 300, p=[0.02, 0.5, 0.2, 0.2, 0.07, 0.01])
    )
    times = (times / 32).tolist()
    frames = list(map(list, zip(streak("a", "b", None), times, strict=True)))
    assert javascript("holds", frames) == holds(frames)

    steps = [{"pose": p, "seconds": 3, "timed": p == "rest"} for p in ("a", "c", "rest", "b") * 9]
    labels, ids = streak("a", "b", None, ""), streak(1, 1, 1, 2)
    people = [None if label == "" else person for label, person in zip(labels, ids, strict=True)]
    frames = list(map(list, zip(labels, times, people, strict=True)))
    given = {"steps": steps, "frames": frames}
    assert javascript("run", given) == run(given)

    roi = np.float32(random.uniform([-9, -9, 1, -4], [70, 55, 120, 4]))
    for rough in (False, True):
        part = regions.cut(PIXELS, roi, 16, rough=rough)
        pixels, inward = javascript("pixels", [roi.tolist(), rough])
        assert np.abs(pixels - part.pixels.flatten().astype(int)).max() <= 1
        assert inward == pytest.approx(part.inward(roi), abs=1e-4)
