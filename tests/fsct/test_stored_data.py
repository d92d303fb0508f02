"""What release 0.3.0 stored opens whole, through the documented API and commands."""

import json
import shutil

import pytest

import fsct
from fsct.bundle import checks
from fsct.system.resources import asset
from tests import stored, support
from tests.support import picture, stranger

SAMPLES = stored.SAMPLES / "0.3.0"
WARRIOR = "Krieger – 戦士"  # noqa: RUF001
IMPORTED = "Teacher’s flow"  # noqa: RUF001
POSES = {"My tree": 2, "my tree": 1, WARRIOR: 1}
STANCES = {"My tree": "tree", "my tree": "star", WARRIOR: "warrior"}
# Name -> id, and each step's pose, seconds, side and whether it is timed.
OWN_ROUTINES = {
    "Morning": (
        "f9ee668b945c44f788db18b0436a595d",
        [("My tree", 10, "left", False), ("Rest", 3, None, True), ("my tree", 4, None, False)],
    ),
    "morning": ("55bc61b0abd344989dafe30e4c5329d6", [(WARRIOR, 30, None, False)]),
    "beginner": ("3bbb9cb9bd4848b197492284691ba5a6", [("my tree", 5, None, False)]),
}


@pytest.fixture
def old_library(library_file):
    return shutil.copy(SAMPLES / "library.db", library_file)


def run(library, *arguments):
    return support.fsct(*arguments, "--library", library).stdout


def exported_routine(library, routine):
    run(library, "routines", "export", routine, file := library.with_name(f"{routine}.json"))
    return json.loads(file.read_bytes())


def assert_is_the_teachers_routine(document):
    assert document.items() >= json.loads((SAMPLES / "routine.json").read_bytes()).items()


def assert_whole(model, library):
    with fsct.Library(model, library) as poses:
        assert poses.poses == POSES
        for pose, stance in STANCES.items():
            assert poses.classify(stranger(stance)).label == pose
            examples = poses.examples(pose)
            assert {example.body.shape for example in examples} == {(33, 6)}
            assert {bool(example.picture) for example in examples} == {pose != WARRIOR}

    for name, (key, steps) in OWN_ROUTINES.items():
        routine = exported_routine(library, key)
        assert (routine["id"], routine["name"]) == (key, name)
        assert [(s["pose"], s["seconds"], s["side"], s["timed"]) for s in routine["steps"]] == steps
        counts = {pose: len(bodies) for pose, bodies in routine["poses"].items()}
        assert counts == {pose: POSES[pose] for pose, *_, timed in steps if not timed}
    assert_is_the_teachers_routine(exported_routine(library, IMPORTED))

    run(library, "history", "--csv", table := library.with_name("history.csv"))
    assert table.read_bytes() == (SAMPLES / "history.csv").read_bytes()


def test_a_library_with_its_routines_and_history(model, old_library):
    assert_whole(model, old_library)


def test_a_library_merges_whole_into_a_new_one_and_only_once(model, tmp_path, library_file):
    source = stored.copy("0.3.0/library.db", tmp_path)
    with fsct.Library(model, library_file) as poses:
        poses.merge(source)
        poses.merge(source)
    assert_whole(model, library_file)
    assert source.read_bytes() == (SAMPLES / "library.db").read_bytes()


def test_poses_that_differ_only_in_case_are_edited_apart(model, old_library):
    with fsct.Library(model, old_library) as poses:
        poses.add("my tree", [stranger("star")])
        assert poses.poses == POSES | {"my tree": 2}
        poses.remove("my tree")
        assert poses.poses == {"My tree": 2, WARRIOR: 1}


def test_the_undo_file_of_a_deletion(model, old_library):
    shutil.copy(SAMPLES / "library.db.undo", f"{old_library}.undo")
    run(old_library, "poses", "undo")
    with fsct.Library(model, old_library) as poses:
        assert poses.poses == POSES | {"goddess": 1}
        assert poses.classify(stranger("goddess")).label == "goddess"


def test_the_undo_file_of_a_rename(model, tmp_path):
    library = stored.copy("0.3.0/renamed.db", tmp_path)
    stored.copy("0.3.0/renamed.db.undo", tmp_path)
    run(library, "poses", "undo")
    with fsct.Library(model, library) as poses:
        assert poses.poses == POSES


def test_a_routine_file(library_file):
    run(library_file, "routines", "import", SAMPLES / "routine.json")
    assert_is_the_teachers_routine(exported_routine(library_file, IMPORTED))


def test_exported_poses_still_fit_the_default_bundle(tmp_path):
    bundle = shutil.copytree(asset("bundle"), tmp_path / "bundle")
    shutil.copy(SAMPLES / "pose-bundle/poses.json", bundle)
    poses = fsct.ExportedPoses(fsct.load(bundle))
    assert [poses.classify(stranger(stance)).label for stance in STANCES.values()] == [*STANCES]


def test_a_pose_bundle_with_its_checks_and_poses(tmp_path):
    """The default model's graphs stand in for the sample's, which are too large to keep.

    Its fast network has other weights, so the checks of `frame` must fail, and all others pass.
    """
    bundle = shutil.copytree(SAMPLES / "pose-bundle", tmp_path / "bundle")
    for graph in json.loads((bundle / "bundle.json").read_bytes())["graphs"].values():
        shutil.copy(asset("bundle") / graph, bundle)
    assert "the frame graph's" in support.fsct("verify", bundle, status=1).stderr

    model, cases = fsct.load(bundle), checks.read(bundle)
    for case in cases:
        del case.outputs["frame"]
    passed = checks.replay(cases, model.bundle.run, model.manifest.precision)
    assert passed.keys() == {"embed", "prototype", "score", "detect", "describe"}

    poses = fsct.ExportedPoses(model)
    for pose, stance in STANCES.items():
        assert poses.classify(stranger(stance)).label == pose
        assert poses.tracker().update(picture(stance), 0).scores.keys() == POSES.keys()


def test_an_image_bundle_with_its_checks_poses_and_library(tmp_path):
    bundle = stored.unpack("0.3.0/image-bundle", tmp_path)
    support.fsct("verify", bundle)
    model = fsct.load(bundle)
    with fsct.Library(model, stored.copy("0.3.0/image-library.db", tmp_path)) as library:
        assert library.poses == {"tree": 1, "warrior": 1}
        for poses in (library, fsct.ExportedPoses(model)):
            for pose in ("tree", "warrior"):
                assert poses.classify(picture(pose)).label == pose
                assert poses.tracker().update(picture(pose), 0).scores[pose] > 0.5
