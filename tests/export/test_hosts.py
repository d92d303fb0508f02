"""What exists in both Python and JavaScript answers one table of cases, and random ones alike."""

import json
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import fsct
from fsct.bundle import checks
from fsct.coaching.holds import HoldTimer
from fsct.coaching.routines.routine import Step
from fsct.coaching.routines.run import Run
from fsct.library.names import clean_name
from fsct.library.prototypes import Prototypes
from fsct.result import Result
from fsct.tracking import regions
from tests.app.web.harness import launch
from tests.support import ROOT

HERE = Path(__file__).parent
CASES = json.loads((HERE / "host_cases.json").read_bytes())
MANIFEST = fsct.load().manifest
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
    for label, seconds in given["frames"]:
        if not leader.finished:
            result = Result("no_person" if label == "" else "ok", label)
            call = leader.update(SimpleNamespace(result=result, form=None), seconds)
            calls.append([call.say, call.sound])
    return calls


def track(frames):
    now, calls = {}, []

    def graphs(graph, angle=np.inf, **_):
        calls.append(graph)
        better, roi = now.get("better", 1), [32, 24, 40, 0]
        values = {"doubt": 0, "match": 1, "scores": [1, 0, 0], "embedding": [0]} | now
        second = values.pop("second", {})
        if graph == "score":
            return {k: np.float32([v]) for k, v in (values | second).items()}
        values["presence"] = now.get("fast", 1) if graph == "frame" else better
        values["confidence"] = better * (abs(angle - now.get("turned", 0)) < 0.1)
        return {k: np.float32(v) for k, v in (values | {"roi": roi, "next_roi": roi}).items()}

    model = fsct.Model(SimpleNamespace(manifest=MANIFEST, run=graphs, device="cpu"))
    table = Prototypes({"a": np.zeros((1, 1)), "b": np.zeros((2, 1))}, 1)
    tracker = fsct.Tracker(model, lambda: table, None)
    seen = []
    for frame in frames:
        now, calls = frame, []
        result = tracker.update(PIXELS, now["t"])
        seen.append([result.label or result.status, " ".join(calls)])
    return seen


def cut(roi):
    part = regions.cut(PIXELS, np.float32(roi), 16)
    return [list(part.pixels.shape), part.inward(np.float32(roi)).tolist()]


def difference(given):
    return checks.difference(given[0], *map(np.array, given[1:3]), given[3])


PYTHON = {f.__name__: f for f in (holds, run, track, cut, difference)} | {"name": clean_name}


@pytest.fixture(scope="module")
def javascript():
    def serve(route):
        name = route.request.url.rpartition("/")[2]
        route.fulfill(
            **{"path": ROOT / "export/fsct_export/targets/web/site" / name}
            if name
            else {"body": ""}
        )

    with sync_playwright() as playwright, launch(playwright, "") as browser:
        (page := browser.new_page()).route("**", serve)
        page.goto("http://localhost/")
        page.evaluate((HERE / "hosts.js").read_text().rstrip(";\n"), asdict(MANIFEST))
        yield lambda kind, given: page.evaluate("([kind, x]) => hosts[kind](x)", [kind, given])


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
    frames = list(map(list, zip(streak("a", "b", None, ""), times, strict=True)))
    given = {"steps": steps, "frames": frames}
    assert javascript("run", given) == run(given)

    columns = {
        "t": times,
        "fast": streak(1, 1, 0.75, 0.375, 0),
        "better": streak(1, 1, 0.625, 0.375, 0),
        "doubt": streak(0, 0.125),
        "embedding": streak([0], [0.25], [0.5], [1]),
        "turned": streak(0, 0, 3.14, 9),
        "match": streak(1, 0.625, 0.375, 0),
        "scores": random.dirichlet([0.5] * 3, 60).repeat(5, 0).tolist(),
    }
    frames = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    assert javascript("track", frames) == track(frames)

    roi = np.float32(random.uniform([-9, -9, 1, -4], [70, 55, 120, 4]))
    for rough in (False, True):
        part = regions.cut(PIXELS, roi, 16, rough=rough)
        pixels, inward = javascript("pixels", [roi.tolist(), rough])
        assert np.abs(pixels - part.pixels.flatten().astype(int)).max() <= 1
        assert inward == pytest.approx(part.inward(roi), abs=1e-4)
