import pytest

import fsct
from fsct.library.names import MAX_NAME, clean_name, numbered
from fsct.library.stored import StoredLibrary
from tests import stored
from tests.fsct.library.contents import stored_library, taught, teach


@pytest.mark.parametrize(
    ("name", "message"),
    [(" ", "Enter a name."), (None, "as text"), ("a\0b", "“a\\?b”"), ("x" * 101, "too long")],
)
def test_a_bad_name_is_refused_in_plain_words(name, message):
    with pytest.raises(fsct.LibraryError, match=message):
        clean_name(name)


def test_a_numbered_name_is_free_and_fits():
    assert numbered("Tree", {"Tree (2)"}.__contains__) == "Tree (3)"
    assert len(numbered("x" * MAX_NAME, lambda _: False)) == MAX_NAME


@pytest.mark.parametrize(("first", "second"), [("My tree", "my TREE"), ("Cây ĐỨNG", "cây đứng")])
def test_names_that_differ_only_in_case_are_one_pose(model, shots, library_file, first, second):
    library, other = (fsct.Library(model, library_file) for _ in range(2))
    other.add("star", shots["star"])
    library.add(first, shots["tree"])
    other.add(second, shots["warrior"])
    assert library.poses == {"star": 1, first: 2}
    assert len(library.examples(second)) == len(library.bodies(second)) == 2
    with pytest.raises(fsct.LibraryError, match=f"already a pose “{first}”"):
        library.rename("star", second)
    library.rename(first, second)
    assert other.classify(shots["tree"]).label == second
    assert len(other.remove(first)) == 2


def test_a_name_from_an_edit_that_was_rolled_back_is_forgotten():
    def fail():
        with library.transaction():
            teach(library, "Tree", "a")
            library.remove("nothing")

    library = stored_library()
    with pytest.raises(fsct.LibraryError):
        fail()
    teach(library, "tree", "b")
    assert taught(library) == {"tree": "b"}


def test_poses_that_were_stored_in_two_cases_come_back_apart(tmp_path):
    library = StoredLibrary(stored.copy("0.3.0/library.db", tmp_path))
    before = library.poses
    assert {"My tree", "my tree"} <= before.keys()
    for edit in (library.remove, lambda pose: library.rename(pose, "star")):
        with library.change():
            edit("my tree")
        library.undo()
        assert library.poses == before
    library.restore(library.remove("my tree"))
    library.backup(tmp_path / "backup.db")
    assert library.poses == StoredLibrary(tmp_path / "backup.db").poses == before


def test_an_edit_does_not_guess_between_poses_that_were_stored_in_two_cases(tmp_path):
    library = StoredLibrary(stored.copy("0.3.0/library.db", tmp_path))
    before = library.poses
    for edit in (library.remove, lambda pose: library.rename(pose, "star")):
        with pytest.raises(fsct.LibraryError, match="“My tree” and “my tree”"):
            edit("MY TREE")
    assert library.poses == before
