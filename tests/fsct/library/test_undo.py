from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct.library import undo
from fsct.library.documents import ROUTINE
from fsct.library.stored import StoredLibrary
from tests.fsct.library.contents import everything, stored_library, taught, teach


@pytest.fixture
def here(library_file):
    with stored_library(library_file, tree="ab", warrior="c") as library:
        yield library


@pytest.fixture
def elsewhere(here):
    """The same file, as another process has it."""
    with StoredLibrary(here.path) as library:
        yield library


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    path = tmp_path_factory.mktemp("undo") / "backup.db"
    with stored_library(path, oak="ab", star="xy") as library:
        library.put_document(ROUTINE, "one", {"version": 0})
    return path


NAMES = st.sampled_from(["tree", "Tree", "oak", "star"])
EDITS = st.tuples(
    st.sampled_from(["teach", "remove", "remove one", "rename", "merge", "save", "drop"]),
    NAMES,
    NAMES,
    st.text("abxz", min_size=1, max_size=2),
)


@given(st.lists(st.lists(EDITS, max_size=3), max_size=6))
def test_undoing_any_changes_passes_through_every_earlier_state(backup, changes):
    library, states = StoredLibrary(), []
    library.restore([fsct.Example(0, "tree", "a", None, None, {})])
    for edits in changes:
        before = everything(library)
        with library.change("Edited.") as change:
            for action, pose, other, photos in edits:
                with suppress(fsct.LibraryError):
                    edit(library, action, pose, other, photos, backup)
        assert change.undoable or everything(library) == before
        states += [before] * change.undoable
    for state in reversed(states):
        assert library.undo() == "Undone: Edited."
        assert everything(library) == state
    with pytest.raises(fsct.LibraryError, match="nothing to undo"):
        library.undo()


def edit(library, action, pose, other, photos, backup):
    match action:
        case "teach":
            teach(library, pose, photos)
        case "remove":
            library.remove(pose)
        case "remove one":
            library.remove(pose, max(library.example_ids(pose), default=0))
        case "rename":
            library.rename(pose, other)
        case "merge":
            library.merge(backup)
        case _:
            library.put_document(ROUTINE, "one", {"version": photos} if action == "save" else None)


def test_undo_after_a_merge_takes_back_the_merge_alone(here, backup):
    with here.change("Learnt."):
        teach(here, "goddess", "g")
    with here.change() as change:
        change.text = here.merge_and_report(backup).text
    assert here.undo().startswith("Undone: Added 2 examples and 1 routine.")
    assert taught(here) == {"tree": "ab", "warrior": "c", "goddess": "g"}


@pytest.mark.parametrize(
    ("action", "result", "note"),
    [
        (lambda poses: teach(poses, "tree", "z"), "oak", "“tree” has been renamed “oak” since."),
        (lambda poses: poses.remove("tree", 1), "oak", "“tree” has been renamed “oak” since."),
        (
            lambda poses: poses.rename("tree", "birch"),
            "tree",
            "It had been renamed “oak” since, and is “tree” again.",
        ),
    ],
    ids=["teach", "remove", "rename"],
)
def test_undo_follows_a_pose_that_was_renamed_elsewhere(here, elsewhere, action, result, note):
    with here.change("Edited."):
        action(here)
    elsewhere.rename(elsewhere.example(2).pose, "oak")
    assert here.undo() == f"Undone: Edited. {note}"
    assert taught(elsewhere) == {result: "ab", "warrior": "c"}


def test_a_deleted_pose_never_returns_into_another_that_took_its_name(here, elsewhere):
    with here.change("Deleted."):
        here.remove("tree")
    elsewhere.rename("warrior", "Tree")
    assert here.undo().endswith("Another pose is named “Tree” now, so this one is “tree (2)”.")
    assert taught(here) == {"tree (2)": "ab", "Tree": "c"}


def test_a_deleted_pose_joins_what_was_taught_under_its_name_since(here):
    with here.change("Deleted."):
        here.remove("tree")
    teach(here, "Tree", "bz")
    assert here.undo() == "Undone: Deleted."
    assert taught(here) == {"Tree": "abz", "warrior": "c"}


def test_a_change_of_which_nothing_is_left_says_so_and_gives_way(here, elsewhere):
    with here.change("Renamed."):
        here.rename("tree", "oak")
    with here.change("Learnt."):
        teach(here, "star", "x")
    elsewhere.remove("star")
    teach(elsewhere, "tree", "z")
    for reason in ("“star” has been deleted since", "Another pose is named “tree” now"):
        with pytest.raises(fsct.LibraryError, match=f"Nothing was undone.*{reason}"):
            here.undo()
    assert (here.changes, taught(here)) == ([], {"oak": "ab", "warrior": "c", "tree": "z"})


def test_undo_keeps_a_routine_that_was_saved_again_since(here, elsewhere, backup):
    with here.change("Merged."):
        here.merge(backup)
    elsewhere.put_document(ROUTINE, "one", {"version": 1})
    assert here.undo().startswith("Partly undone: Merged. A routine has been saved again since")
    assert ("star" in here.poses, here.document(ROUTINE, "one", dict)) == (False, {"version": 1})


def test_an_earlier_change_is_undone_by_its_id_and_only_once(here):
    with here.change("Deleted tree.") as first:
        here.remove("tree")
    with here.change("Deleted warrior.") as second:
        here.remove("warrior")
    assert here.undo(first.id) == "Undone: Deleted tree."
    with pytest.raises(fsct.LibraryError, match="undone already"):
        here.undo(first.id)
    assert (here.changes, taught(here)) == ([second], {"tree": "ab"})


def test_another_threads_edits_meanwhile_are_a_change_of_their_own(here):
    def delete():
        with here.change("Deleted."):
            here.remove("warrior")
        teach(here, "star", "y")

    with here.change("Learnt."), ThreadPoolExecutor() as threads:
        teach(here, "star", "x")
        threads.submit(delete).result(10)
        teach(here, "star", "z")
    assert [here.undo(), here.undo()] == ["Undone: Learnt.", "Undone: Deleted."]
    assert taught(here) == {"tree": "ab", "warrior": "c", "star": "y"}


def test_only_what_was_stored_in_a_change_is_recorded(here):
    def fail():
        with here.change("Cancelled."):
            teach(here, "star", "x")
            with here.transaction():
                here.remove("tree")
                here.remove("nothing")

    here.remove("warrior")
    with here.change("Nothing new."):
        teach(here, "tree", "a")
        here.rename("tree", "tree")
    assert here.changes == []
    with pytest.raises(fsct.LibraryError, match="no pose"):
        fail()
    assert taught(here) == {"tree": "ab", "star": "x"}
    assert (here.undo(), taught(here)) == ("Undone: Cancelled.", {"tree": "ab"})


@pytest.mark.parametrize("limit", ["MAX_CHANGES", "MAX_BYTES"])
def test_the_history_is_bounded(monkeypatch, limit):
    monkeypatch.setattr(undo, limit, 2)
    library = stored_library(**{letter: letter for letter in "abcde"})
    for pose in library.poses:
        with library.change(pose):
            library.remove(pose)
    assert "".join(change.text for change in library.changes) == "de"


def test_the_revision_changes_with_any_write(here, elsewhere):
    revisions = [here.revision]
    for library in (here, elsewhere):
        library.put_document(ROUTINE, "one", {"version": len(revisions)})
        revisions.append(here.revision)
    taught(here)
    assert (len(set(revisions)), here.revision) == (3, revisions[-1])
