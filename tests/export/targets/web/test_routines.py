"""A site keeps its routines when it is exported again."""

import json
from dataclasses import replace

import pytest

import fsct
from fsct.bundle import integrity
from fsct.coaching.routines.routine import Routine, Step
from fsct.coaching.routines.saved import SavedRoutines
from fsct_export import pipeline
from fsct_export.options import Options
from fsct_export.targets.web import runtime


@pytest.fixture
def web(taught, tmp_path):
    """Options for a site. No browser opens it, so its runtime can be empty files."""
    (folder := tmp_path / "ort").mkdir()
    for name in runtime.FILES:
        (folder / name).touch()
    return Options("web", library=taught, web_runtime=folder)


def routine_file(folder, name, seconds):
    Routine(name, [Step("rest", seconds, timed=True)], {}).write(path := folder / f"{name}.json")
    return str(path)


@pytest.fixture
def site(web, tmp_path):
    given = routine_file(tmp_path, "Morning", 1), routine_file(tmp_path, "Evening", 2)
    pipeline.export(None, tmp_path / "site", replace(web, routines=given))
    return tmp_path / "site"


def offered(site):
    """Each routine's name and first step's seconds, but for the built-in one."""
    *own, built_in = json.loads((site / "site.json").read_bytes())["routines"]
    assert built_in["name"] == "Beginner flow"
    return [(routine["name"], routine["steps"][0]["seconds"]) for routine in own]


def test_routines_stay_until_one_of_their_name_is_given(site, web, tmp_path):
    before = integrity.sums(site)
    notes = pipeline.export(None, site, replace(web, library=None))
    assert "routines: “Morning”, “Evening”, “Beginner flow”" in notes
    assert integrity.sums(site) == before
    pipeline.export(None, site, replace(web, routines=(routine_file(tmp_path, "Evening", 3),)))
    assert offered(site) == [("Evening", 3), ("Morning", 1)]
    pipeline.export(site, tmp_path / "copy", web)
    assert offered(tmp_path / "copy") == offered(site)


def test_routines_that_cannot_stay_stop_the_export(site, web, image_bundle):
    before = integrity.sums(site)
    for source, options in ((None, Options()), (image_bundle, web)):
        with pytest.raises(fsct.FsctError, match=r"“Morning”, “Evening”.*--replace"):
            pipeline.export(source, site, options)
    assert integrity.sums(site) == before


def test_replace_discards_them_and_says_so(site, web):
    notes = pipeline.export(None, site, replace(web, replace=True))
    assert notes[-1] == f"routines that are no longer in {site}: “Morning”, “Evening”"
    assert offered(site) == []
    assert "no longer a site" in pipeline.export(None, site)[-1]


def test_a_routine_is_found_by_its_name_in_the_library(web, library, library_file, tmp_path):
    SavedRoutines(library).save("Mine", [Step("tree", 7)])
    options = replace(web, library=library_file, routines=("Mine",))
    pipeline.export(None, tmp_path / "site", options)
    assert offered(tmp_path / "site") == [("Mine", 7)]


def test_a_site_without_poses_says_that_the_starters_stand_in(web, tmp_path):
    notes = pipeline.export(None, tmp_path / "site", replace(web, library=None))
    assert "poses: only the starter poses, until a visitor teaches one" in notes
    assert "Tree" in json.loads((tmp_path / "site/starters.json").read_bytes())["labels"]
