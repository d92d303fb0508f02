import json
import shutil
import subprocess
import sys
from itertools import pairwise, product

import numpy as np
import pytest
from PIL import Image

import fsct
from fsct import mannequin
from fsct.mannequin import STANCES, Scene
from fsct.system.resources import asset
from fsct.tracking.search import find_person
from tests.support import FAR, STRANGER, film, picture, save, stranger

POSES = ["mountain", "tree", "warrior", "star", "goddess", "triangle", "chair", "cobra"]


def test_one_picture_each_teaches_poses_that_another_person_then_shows(model):
    poses = fsct.Library(model)
    for pose in POSES:
        poses.add(pose, [picture(pose)])
    for pose in POSES:
        for image in (stranger(pose), stranger(pose)[:, ::-1]):
            result = poses.classify(image)
            assert (result.status, result.label) == ("ok", pose)
            assert sum(result.scores.values()) == pytest.approx(1)


def test_every_kind_of_picture_gives_the_same_result(library, model, tmp_path):
    pixels = stranger("tree")
    path = save(pixels, tmp_path / "a.png")
    kinds = [
        pixels,
        path,
        str(path),
        path.read_bytes(),
        Image.fromarray(pixels),
        model.embed(pixels),
    ]
    assert len({(r.label, r.match) for r in map(library.classify, kinds)}) == 1


@pytest.mark.parametrize("size", [(320, 240), (640, 480), (1920, 1080), (720, 1280)])
def test_landmarks_are_on_the_joints_at_any_size(library, size):
    scene = Scene(size, scale=0.3, centre=0.4)
    found = library.classify(picture("tree", None, scene)).landmarks
    error = np.linalg.norm(found - mannequin.body(STANCES["tree"], scene=scene)[:, :2], axis=1)
    assert found.shape == (33, 2)
    assert error[11:29].mean() < 0.02 * size[1]


def test_someone_upside_down_is_found_and_is_another_pose(library):
    result = library.classify(picture("tree")[::-1, ::-1])
    assert result.status == "unknown"
    assert result.landmarks[0, 1] > result.landmarks[23, 1]


def test_a_library_of_one_pose_knows_what_it_does_not_know(model, shots):
    poses = fsct.Library(model)
    assert (poses.classify(shots["tree"]).status, poses.classify(shots["tree"]).scores) == (
        "unknown",
        {},
    )
    poses.add("tree", shots["tree"])
    assert poses.classify(stranger("tree")).label == "tree"
    for pose in ("warrior", "mountain", "triangle", "cobra"):
        other = poses.classify(stranger(pose))
        assert (other.status, other.label, other.scores) == ("unknown", None, {"tree": 1})
    nobody = poses.classify(picture(None))
    assert (nobody.status, nobody.scores, nobody.landmarks) == ("no_person", {}, None)


def test_match_does_not_depend_on_the_other_poses(library, shots):
    before = library.classify(stranger("tree")).match
    library.add("triangle", shots["triangle"])
    assert library.classify(stranger("tree")).match == pytest.approx(before, abs=1e-5)


@pytest.mark.parametrize("pose", ["tree", "warrior", "triangle"])
def test_sides_taught_under_two_names_are_told_apart(model, pose):
    sides = {"left": STANCES[pose], "right": STANCES[pose].mirrored()}
    poses = fsct.Library(model)
    for side, stance in sides.items():
        poses.add(side, mannequin.draw(stance))
    assert [poses.classify(mannequin.draw(s, STRANGER, FAR)).label for s in sides.values()] == list(
        sides
    )
    assert poses.lookalike("left") is None


def test_a_wrong_example_is_pointed_out_once_there_are_three(model, shots):
    poses = fsct.Library(model)
    poses.add("tree", [shots["warrior"], shots["tree"]])
    assert poses.strays("tree") == []
    poses.add("tree", stranger("tree"))
    assert poses.strays("tree") == [poses.examples("tree")[0].id]
    poses.add("tree", stranger("warrior"))  # now it is a second view of the pose
    assert poses.strays("tree") == []


def test_the_tracker_changes_label_once_and_soon(library):
    tracker = library.tracker()
    frames = film(("tree", 1), ("warrior", 1), (None, 0.5), ("tree", 1), person=STRANGER)
    results = [tracker.update(frame, seconds) for frame, seconds in frames]
    labels = [result.label for result in results]
    assert set(labels[:30]) == {"tree"}
    assert set(labels[48 + 9 : 78]) == {"warrior"}  # it settles at frame 48; 9 frames are 0.3 s
    assert {result.status for result in results[80:93]} == {"no_person"}
    assert set(labels[93 + 9 :]) == {"tree"}
    assert sum(a != b for a, b in pairwise(labels[:78])) <= 2


def test_one_odd_frame_does_not_change_the_label(library):
    tracker = library.tracker()
    poses = ["tree"] * 5 + ["warrior"] + ["tree"] * 5
    assert {tracker.update(picture(pose), i / 30).label for i, pose in enumerate(poses)} == {"tree"}


def test_trackers_are_apart_and_see_new_poses_and_sizes(library, shots):
    one, other = library.tracker(), library.tracker()
    assert (one.update(picture("triangle"), 0).label, other.update(picture("tree"), 0).label) == (
        None,
        "tree",
    )
    library.add("triangle", shots["triangle"])
    assert one.update(picture("triangle", None, Scene((1280, 720))), 0.03).label == "triangle"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no such folder"),
        (lambda b: (b / "bundle.json").unlink(), "no bundle.json"),
        (lambda b: (b / "bundle.json").write_text("[1"), "does not describe"),
        (lambda b: (b / "bundle.json").write_text(json.dumps({"format": 9})), "upgrade"),
        (lambda b: (b / "frame.onnx").unlink(), "frame.onnx is missing"),
        (lambda b: (b / "embed.onnx").write_text("x"), "embed.onnx cannot be loaded"),
    ],
)
def test_a_wrong_bundle_is_refused_in_one_line(tmp_path, damage, message):
    damage(bundle := shutil.copytree(asset("bundle"), tmp_path / "bundle"))
    with pytest.raises(fsct.BundleError, match=message) as caught:
        fsct.load(bundle).embed(picture("tree"))
    assert "\n" not in str(caught.value)


def test_the_runtime_imports_none_of_the_rest():
    code = "import sys, fsct, fsct.coaching.routines.saved; fsct.load(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "gradio", "cv2", "fsct_app", "fsct_core", "fsct_export"} & set(loaded)


def with_two(near, far):
    """A large figure in one half of the picture, and a smaller one in the other."""
    large = mannequin.draw(near, None, Scene((1000, 480), centre=0.25))
    small = mannequin.draw(far, STRANGER, Scene((1000, 480), scale=0.27, centre=0.72))
    return np.concatenate([large[:, :500], small[:, 500:]], 1)


def test_a_photo_of_two_uses_the_more_prominent(library):
    photo = with_two(STANCES["tree"], STANCES["warrior"])
    assert [library.classify(view).label for view in (photo, photo[:, ::-1])] == ["tree"] * 2


def test_someone_small_in_a_corner_of_a_dim_room_is_found(library):
    """At this size about one warrior in ten is read upside down, and rounding decides which."""
    named = []
    for pose, scale, centre in product(("tree", "warrior"), (0.18, 0.2, 0.22), (0.15, 0.2, 0.8)):
        result = library.classify(picture(pose, None, Scene(scale=scale, centre=centre)) // 4)
        assert result.status == "unknown" or result.label == pose
        named.append(result.label == pose)
    assert np.mean(named) > 0.75


def test_standing_about_is_unknown(model, shots):
    poses = fsct.Library(model)
    for pose in ("tree", "warrior", "triangle", "star"):
        poses.add(pose, shots[pose])
    walking = STANCES["mountain"].with_limbs(left_leg=(18, 5), right_leg=(-15, -25), facing=1)
    for stance in (STANCES["mountain"], walking):
        assert poses.classify(mannequin.draw(stance, STRANGER)).status == "unknown"


@pytest.mark.parametrize("size", [(320, 240), (1920, 1080), (3840, 2160)])
def test_live_landmarks_are_on_the_joints_at_any_size(library, size):
    scene, tracker = Scene(size, scale=0.35, centre=0.4), library.tracker()
    frame = picture("tree", None, scene)
    found = [tracker.update(frame, i / 30) for i in range(4)][-1].landmarks
    error = np.linalg.norm(found - mannequin.body(STANCES["tree"], scene=scene)[:, :2], axis=1)
    assert error[11:29].mean() < 0.03 * size[1]


def test_a_faint_giant_is_trusted_less_but_someone_close_by_counts(model):
    whole = find_person(model.networks, picture("mountain"))
    x, y, side, angle = whole.next_roi
    top, reach = round(y - 0.42 * side), round(side / 4)
    close = picture("mountain")[top : top + 2 * reach, round(x) - reach : round(x) + reach]
    roi = np.array([reach, y - top, side, angle], np.float32)

    def presences(pixels):
        """As a giant, and of the same crop from a picture that holds all of the region."""
        padded = np.pad(pixels, ((400, 400), (400, 400), (0, 0)), "edge")
        inside = roi + np.float32([400, 400, 0, 0])
        return model.networks.full(pixels, roi).presence, model.networks.full(
            padded, inside
        ).presence

    giant, usual = presences(close)
    assert giant > 0.95 * usual > 0.5
    giant, usual = presences(close[::-1])
    assert giant == pytest.approx(0.86 * usual, rel=0.02)
