import json
import re

import pytest

import fsct
from fsct.coaching.routines.routine import Routine
from tests.support import ROOT

SAMPLE = json.loads((ROOT / "tests/samples/routine-1.json").read_bytes())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_routine_is_read_as_a_windows_editor_saves_it(tmp_path, encoding):
    text = json.dumps(SAMPLE, indent=1)
    text = re.sub('"(name|steps|pose|seconds|left)"', lambda word: word[0].title(), text)
    (tmp_path / "a.json").write_text(text, encoding, newline="\r\n")
    assert Routine.read(tmp_path / "a.json").document() == SAMPLE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(SAMPLE)[:-1] + ",}", "bad JSON .* line 1"),
        (json.dumps(SAMPLE | {"name": None}), "'name' is text in quotes, not null"),
        (json.dumps(SAMPLE | {"steps": [{"pose": "tree"}]}), "has no 'seconds'"),
        ("[]", "not a routine"),
    ],
    ids=["comma", "name", "step", "list"],
)
def test_a_slip_in_editing_is_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(fsct.FsctError, match=message):
        Routine.read(tmp_path / "a.json")
