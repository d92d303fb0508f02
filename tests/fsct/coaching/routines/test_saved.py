import json
from dataclasses import replace

import pytest

import fsct
from fsct.coaching import starters
from fsct.coaching.routines.routine import Routine, Step, library_of
from fsct.coaching.routines.saved import SavedRoutines
from fsct.library.stored import StoredLibrary
from tests.support import ROOT, picture, stranger

SAMPLE = ROOT / "tests/samples/routine-1.json"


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
    routines, received = SavedRoutines(own), Routine.read(SAMPLE)
    routines.import_routine(received)
    assert routines.save("Sample", received.steps, received.id).id == received.id
    routines.save("Sample", [Step("tree", 99)], received.id)
    assert routines.find("Sample (copy)").document()["poses"] == received.document()["poses"]
    with own.change():
        routines.remove("Sample")
    own.undo()
    assert routines.find("Sample").document() == received.document()


def test_a_routine_follows_the_poses_that_it_was_built_from(library):
    SavedRoutines(library).save("Mine", [Step("tree", 5)])
    library.add("tree", stranger("tree"))
    assert len(SavedRoutines(library).find("Mine").poses["tree"]) == 2


def test_two_teachers_routines_of_one_name_are_both_kept(library):
    routines = SavedRoutines(library)
    for _ in range(2):
        routines.import_routine(Routine("Morning", [Step("Rest", 5, timed=True)], {}))
    with pytest.raises(fsct.FsctError, match="Several"):
        routines.find("Morning")


def test_a_routine_named_beginner_leaves_the_built_in_one_usable(library):
    routines = SavedRoutines(library)
    own = routines.save("beginner", [Step("tree", 5)])
    assert routines.find("beginner").name == routines.find("beginner FLOW").name == "Beginner flow"
    assert routines.find(own.id).steps == own.steps
    with pytest.raises(fsct.FsctError, match=f"built in.*Your own “beginner” has the id {own.id}"):
        routines.remove("beginner")
    assert routines.remove(own.id) == "beginner"


@pytest.mark.parametrize("name", ["Mine", "Beginner flow"])
def test_an_edited_file_of_the_built_in_routine_is_kept_beside_it(name):
    routines, built_in = SavedRoutines(StoredLibrary()), starters.routine()
    assert "built in" in routines.import_routine(built_in)[1]
    for length, verb in ((2, "Imported"), (3, "Replaced")):
        edited = replace(built_in, name=name, steps=built_in.steps[:length])
        kept, sentence = routines.import_routine(edited)
        assert sentence == f"{verb} “{kept.name}”."
        assert list(routines.names().values()) == [kept.name, "Beginner flow"]
        assert len(routines.find(kept.name).steps) == length
    assert routines.find("Beginner flow").steps == built_in.steps


def test_a_copy_that_was_stored_under_the_built_in_id_shows_again():
    library, built_in = StoredLibrary(), starters.routine()
    copy = replace(built_in, name="Mine", steps=built_in.steps[:2])
    document = {"own": False, "follows": [], "routine": copy.document()}
    library.put_document("routine", "beginner", document)
    routines = SavedRoutines(library)
    assert routines.import_routine(copy)[1] == "Replaced “Mine”."
    assert [len(routines.find(key).steps) for key in routines.names()] == [2, len(built_in.steps)]
    routines.remove("Mine")
    assert routines.names() == {"beginner": "Beginner flow"}


def test_a_routine_built_after_a_deletion_has_an_id_of_its_own(library):
    routines = SavedRoutines(library)
    first = routines.save("Morning", [Step("tree", 5)])
    routines.remove(first.id)
    assert routines.save("Evening", [Step("warrior", 5)], first.id).id != first.id


def test_steps_find_own_poses_starters_and_the_revised_routines_in_any_case(library):
    routines, teachers = SavedRoutines(library), Routine.read(SAMPLE)
    steps = [Step(pose, 5) for pose in ("TREE", "cobra", "Oak")]
    with pytest.raises(fsct.FsctError, match="no example of the pose “Oak”"):
        routines.save("Mine", steps)
    routines.import_routine(
        replace(teachers, poses=teachers.poses | {"oak": library.bodies("tree")})
    )
    saved = routines.save("Mine", steps, teachers.id)
    assert [step.pose for step in saved.steps] == ["tree", "Cobra", "oak"]


def test_a_damaged_routine_is_reported_and_the_others_work(library):
    routines = SavedRoutines(library)
    kept = routines.save("Morning", [Step("tree", 5)])
    library.put_document("routine", "lost", {})
    library.put_document("routine", "broken", {"routine": {"name": "Broken"}})
    assert "leaves out 1 damaged routine" in routines.damage()
    assert routines.find("morning").id == kept.id
    with pytest.raises(fsct.FsctError, match="“Broken” is damaged"):
        routines.find("Broken")
    assert routines.remove("Broken") == "Broken"
