import json
import re

import pytest

import fsct
from fsct.coaching.routines.routine import Routine
from tests.support import ROOT

SAMPLE = json.loads((ROOT / "tests/samples/routine-1.json").read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_routine_is_read_as_a_windows_editor_saves_it(tmp_path, encoding):
    text = json.dumps(SAMPLE, indent=1)
    text = re.sub('"(name|steps|pose|seconds|left)"', lambda word: word[0].title(), text)
    (tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert Routine.read(tmp_path / "a.json").document() == SAMPLE


def edited(**changes):
    return json.dumps(SAMPLE | changes).encode()


def with_step(**changes):
    return edited(steps=[{"pose": "tree", "seconds": 5} | changes])


SLIPS = {
    "mistake at line 1": edited()[:-1] + b",}",
    "not JSON text": b"\x89PNG",
    "exported as a routine": b"[]",
    "upgrade": edited(fsct_routine=2),
    "must be 1, without quotes": edited(fsct_routine="1"),
    "“name” must be text in quotes": edited(name=None),
    "Enter a name": edited(name=""),
    "“id” must have 1 to 100": edited(id=""),
    "no example of the pose “tree”": edited(poses={}),
    "“poses” must be an object": edited(poses=[]),
    "“tree” must be 33 x 6": edited(poses={"tree": [[1, 2], ["a"]]}),
    "Add a step": edited(steps=[]),
    "up to 500 steps": edited(steps=SAMPLE["steps"] * 251),
    "“steps” must be a list": edited(steps=7),
    "Step 1: “pose” is missing": edited(steps=[7]),
    "Step 1: Enter the seconds for “tree”": edited(steps=[{"pose": "tree"}]),
    "from 1 to 3600": with_step(seconds=-1),
    "left or right": with_step(side=3),
    "true or false": with_step(timed="false"),
    "“sides” is not one of": with_step(sides="left"),
}


@pytest.mark.parametrize("message", SLIPS)
def test_a_slip_in_editing_is_named(tmp_path, message):
    (tmp_path / "a.json").write_bytes(SLIPS[message])
    with pytest.raises(fsct.FsctError, match=f"a.json is not a usable routine.*{message}"):
        Routine.read(tmp_path / "a.json")


def test_a_step_names_its_pose_in_any_letter_case():
    assert Routine.from_document(json.loads(with_step(pose="TREE"))).steps[0].pose == "tree"
