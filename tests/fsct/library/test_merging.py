import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsct.library.stored import StoredLibrary
from tests.fsct.library.contents import everything, stored_library, taught


@pytest.mark.parametrize(
    ("own", "other", "merged", "text"),
    [
        ({"tree": "a"}, {"tree": "b"}, {"tree": "ab"}, "Added 1 example."),
        (
            {"oak": "ab"},
            {"tree": "ab"},
            {"oak": "ab"},
            "Nothing in that file is new. In this library, “tree” is “oak”.",
        ),
        (
            {"oak": "az", "tree": "y"},
            {"tree": "abc"},
            {"oak": "azbc", "tree": "y"},
            "Added 2 examples. In this library, “tree” is “oak”.",
        ),
        (
            {"my tree": "a"},
            {"My tree": "b"},
            {"my tree": "ab"},
            "Added 1 example. In this library, “My tree” is “my tree”.",
        ),
        (
            {"tree": "b"},
            {"tree": "a", "oak": "b"},
            {"tree": "b", "tree (2)": "a"},
            "Added 1 example. In this library, “tree” is “tree (2)” and “oak” is “tree”.",
        ),
        ({"tree": "abc"}, {"star": "axy"}, {"tree": "abc", "star": "axy"}, "Added 3 examples."),
        ({"tree": "a"}, {"oak": "a", "tree": "a"}, {"tree": "a", "oak": "a"}, "Added 1 example."),
    ],
    ids=["by name", "renamed", "name reused", "case", "name taken", "stray photo", "taught twice"],
)
def test_poses_are_matched_by_their_examples_and_then_by_name(tmp_path, own, other, merged, text):
    stored_library(tmp_path / "other.db", **other).close()
    library = stored_library(**own)
    assert library.merge_and_report(tmp_path / "other.db").text == text
    assert taught(library) == merged
    assert (library.merge(tmp_path / "other.db"), taught(library)) == (0, merged)


def test_a_merge_tells_of_the_photos_that_it_restores(tmp_path):
    original = stored_library(tmp_path / "full.db", tree="ab", star="c")
    original.backup(tmp_path / "bare.db")
    library = StoredLibrary(tmp_path / "bare.db")
    library.remove("star")
    assert taught(library) == {"tree": "AB"}
    report = library.merge_and_report(original.path)
    assert (report.text, report.poses) == ("Added 1 example. Restored 2 photos.", ["tree", "star"])
    assert taught(library) == taught(original)


@given(st.permutations(["tree", "star", "oak", "Cobra", "fish"]))
def test_a_backup_adds_nothing_after_any_renaming(tmp_path_factory, names):
    library = stored_library(tree="ab", star="c", oak="de")
    library.backup(path := tmp_path_factory.mktemp("renamed") / "backup.db")
    for pose in library.poses:
        library.rename(pose, f"old {pose}")
    for pose, name in zip(library.poses, names, strict=False):
        library.rename(pose, name)
    before = everything(library)
    assert (library.merge(path), everything(library)) == (0, before)
