import pytest

import fsct
from fsct.coaching import starters
from fsct.coaching.routines.routine import library_of
from tests.support import stranger


def test_starters_are_named_and_recognise_a_stranger(model):
    assert len(starters.poses()) >= 30
    assert starters.about("Tree").sanskrit == "Vrksasana"
    assert starters.about("Handstand").advanced
    assert not any(starters.about(pose).advanced for pose in starters.routine().poses)
    assert "Child's pose" in starters.poses()
    poses = library_of(model, starters.poses())
    shown = {
        "mountain": "Mountain",
        "tree": "Tree",
        "warrior": "Warrior II",
        "triangle": "Triangle",
        "goddess": "Goddess",
    }
    assert {pose: poses.classify(stranger(pose)).label for pose in shown} == shown


def test_a_starter_is_found_in_any_letter_case():
    assert starters.find("warrior ii") == "Warrior II"
    with pytest.raises(fsct.FsctError, match="no starter pose “oak”"):
        starters.find("oak")
