import csv
import io
import json

import pytest

import fsct
from fsct.coaching import history, starters
from fsct.coaching.routines.routine import Routine, Step, library_of
from fsct.coaching.routines.saved import SavedRoutines
from tests.support import ROOT, picture, stranger

SAMPLE = ROOT / "tests/samples/routine-1.json"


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


def test_a_routine_travels_without_photos_and_a_revision_replaces_it(library, model, tmp_path):
    teacher, file = SavedRoutines(library), tmp_path / "routine.json"
    first = teacher.save("Morning", [Step("tree", 10), Step("Triangle", 10, "left")])
    first.write(file)
    assert set(json.loads(file.read_bytes())) == {"fsct_routine", "id", "name", "steps", "poses"}

    own = fsct.Library(model)
    own.add("tree", picture("star"))
    student, before = SavedRoutines(own), own._tables.run("SELECT * FROM examples")
    assert student.import_routine(Routine.read(file))[1] == "Imported “Morning”."
    assert (
        library_of(model, student.find("Morning").poses).classify(stranger("tree")).label == "tree"
    )

    teacher.save("Sunrise", [Step("warrior", 5)], first.id).write(file)
    _, sentence = student.import_routine(Routine.read(file))
    assert sentence == "Replaced “Morning” with its new version, “Sunrise”."
    assert list(student.names().values()) == ["Sunrise", "Beginner flow"]
    assert own._tables.run("SELECT * FROM examples") == before


def test_an_edited_copy_keeps_the_teachers_poses_and_a_deletion_can_be_undone(model):
    own = fsct.Library(model)
    own.add("tree", picture("triangle"))
    shelf, received = SavedRoutines(own), Routine.read(SAMPLE)
    shelf.import_routine(received)
    assert shelf.save("Sample", received.steps, received.id).id == received.id
    shelf.save("Sample", [Step("tree", 99)], received.id)
    assert shelf.find("Sample (copy)").document()["poses"] == received.document()["poses"]
    with own.change():
        shelf.remove("Sample")
    own.undo()
    assert shelf.find("Sample").document() == received.document()


def test_a_routine_follows_the_poses_that_it_was_built_from(library):
    SavedRoutines(library).save("Mine", [Step("tree", 5)])
    library.add("tree", stranger("tree"))
    assert len(SavedRoutines(library).find("Mine").poses["tree"]) == 2


def test_two_teachers_routines_of_one_name_are_both_kept(library):
    shelf = SavedRoutines(library)
    for _ in range(2):
        shelf.import_routine(Routine("Morning", [Step("Rest", 5, timed=True)], {}))
    with pytest.raises(fsct.FsctError, match="Several"):
        shelf.find("Morning")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_stored_sample_of_format_1_opens_however_it_was_saved(tmp_path, encoding):
    text = json.dumps(json.loads(SAMPLE.read_bytes()), indent=2)
    (tmp_path / "r.json").write_text(text, encoding, newline="\r\n")
    assert Routine.read(tmp_path / "r.json").document() == json.loads(text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fsct_routine": 2}, "upgrade"),
        ({"poses": {}}, "no example of the pose “tree”"),
        ({"poses": {"tree": [[1, 2]]}}, "33 x 6"),
        ({"steps": []}, "1 to 500 steps"),
        ({"steps": [{"pose": "tree", "seconds": -1}]}, "1 to 3600 seconds"),
        ({"steps": [{"pose": "tree", "seconds": 5, "side": "up"}]}, "left, right"),
        ({"steps": [{"pose": "tree", "seconds": 5, "timed": "false"}]}, "true or false"),
        ({"steps": 7}, "not a usable routine"),
    ],
)
def test_a_bad_routine_is_refused_with_its_cause(tmp_path, change, message):
    (tmp_path / "r.json").write_text(json.dumps(json.loads(SAMPLE.read_bytes()) | change))
    with pytest.raises(fsct.FsctError, match=message):
        Routine.read(tmp_path / "r.json")


def test_names_stay_text_in_csv():
    entries = [history.Entry(name, None, 0, 5, 5, 90, "held") for name in ("=1+1", 'cây, "tree"')]
    text = history.as_csv([history.Practice("@home", entries=entries)]).decode("utf-8-sig")
    rows = [(row["routine"], row["pose"]) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [("'@home", "'=1+1"), ("'@home", 'cây, "tree"')]
