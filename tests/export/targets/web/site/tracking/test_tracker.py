"""The site's tracker makes the same graph calls as Python's, and gives the same results.

Python follows a drawn video with the real graphs, whose answers are then played back to the site.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fsct.bundle.manifest import Manifest
from tests.export.targets.web.site.tracking.recording import FAULTS, STEP, TAUGHT, Recording
from tests.stored import SAMPLES

HERE = Path(__file__).parent
SCRIPT = HERE / "replay.js"
CASES = json.loads((HERE / "cases.json").read_bytes())
# Grey levels. Pillow rounds in its own way where it reduces a picture.
MARGINS = {("detect", "image"): 0.5, ("embed", "image"): 0.05}


@pytest.fixture(scope="module")
def rows(model, shots):
    return {
        pose: model.bundle.run("prototype", embeddings=shot.vector[None])["prototypes"]
        for pose, shot in shots.items()
    }


@pytest.fixture(scope="module")
def manifests(model, tmp_path_factory):
    """Today's, and that of release 0.3.0, which has no `motion` graph and another search."""
    folder = tmp_path_factory.mktemp("manifest")
    (folder / "bundle.json").write_bytes((SAMPLES / "0.3.0/pose-bundle/bundle.json").read_bytes())
    for file in model.manifest.graphs.values():
        (folder / file).touch()
    return {"today": model.manifest, "0.3.0": Manifest.read(folder)}


def assert_the_site_agrees(javascript, recording):
    replayed = javascript("replay", recording.document())
    for number, (frame, result) in enumerate(zip(recording.frames, recording.results, strict=True)):
        site, where = replayed[number], f"frame {number}"
        assert [c["graph"] for c in site["calls"]] == [c["graph"] for c in frame["calls"]], where
        for found, call in zip(site["calls"], frame["calls"], strict=True):
            for name, expected in call["inputs"].items():
                margin = MARGINS.get((call["graph"], name), 0.002)
                assert found["inputs"][name] == pytest.approx(expected, abs=margin), (where, name)
        assert site.get("error") is None
        shown = site["result"]
        assert (shown["status"], shown["label"]) == (result.status, result.label), where
        assert shown["person"] == result.person, where
        if result.scores:
            assert shown["match"] == pytest.approx(result.match, abs=1e-5), where
        if result.body is not None:
            np.testing.assert_allclose(shown["body"], result.body, atol=0.02, err_msg=where)


@pytest.mark.parametrize("case", CASES, ids=[case["about"] for case in CASES])
def test_the_table(javascript, model, manifests, rows, case):
    """A scene `ends` with a label or status and a person's id, and `runs` those graphs alone."""
    manifest = manifests[case.get("bundle", "today")]
    recording, end = Recording(model.bundle, manifest, rows, case["scenes"]), 0
    assert_the_site_agrees(javascript, recording)
    for scene in case["scenes"]:
        start, end = end, end + scene["frames"]
        last = recording.results[end - 1]
        if "ends" in scene:
            assert [last.label or last.status, last.person] == scene["ends"], scene
        if "runs" in scene:
            graphs = {c["graph"] for frame in recording.frames[start:end] for c in frame["calls"]}
            assert graphs == set(scene["runs"]), scene


def random_scenes(random):
    """Figures come, go, change their pose and walk about, and now and then something goes wrong."""

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def stranger(clothes):
        pose, x = pick("tree", "warrior", "star"), random.uniform(0.15, 0.85)
        return {"pose": pose, "x": x, "clothes": clothes, "scale": pick(0.3, 0.38, 0.46)}

    figures = {0: stranger(0)}
    for _ in range(10):
        for clothes in range(3):
            figure = figures.pop(clothes, None)
            if figure is None and random.random() < 0.25:
                figures[clothes] = stranger(clothes)
            elif figure and random.random() < 0.85:
                x = figure.get("to", figure["x"])
                change = pick({}, {}, {"pose": pick(*TAUGHT)}, {"to": random.uniform(0.15, 0.85)})
                figures[clothes] = figure | {"x": x, "to": x, "alive": pick(True, False)} | change
        oddities = [{"fault": pick(*FAULTS)}, {"pans": 1}, {"dark": True}, {"taught": ["star"]}]
        scene = {"frames": int(random.integers(2, 10)), "figures": list(figures.values())}
        yield scene | {"step": pick(0, STEP, STEP, 0.14, 0.3)} | pick({}, {}, {}, *oddities)


@pytest.mark.parametrize("seed", range(6))
def test_random_videos(javascript, model, manifests, rows, seed):
    manifest = manifests["today" if seed else "0.3.0"]
    scenes = random_scenes(np.random.default_rng(seed))
    assert_the_site_agrees(javascript, Recording(model.bundle, manifest, rows, scenes))


def test_an_image_bundle_classifies_the_middle_of_each_frame(javascript, model, rows):
    graphs = {name: model.manifest.graphs[name] for name in ("frame", "embed", "score")}
    manifest = replace(model.manifest, graphs=graphs, search=None)
    scenes = [{"frames": 5, "figures": [{"pose": pose, "x": 0.5}]} for pose in TAUGHT]
    assert_the_site_agrees(javascript, Recording(model.bundle, manifest, rows, scenes))
