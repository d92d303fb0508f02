"""Stored samples open whole. Damaged and foreign files are refused by name, and left alone."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct.coaching import history
from fsct.coaching.routines.saved import SavedRoutines
from tests import stored
from tests.stored import SAMPLES
from tests.support import stranger

LIBRARY = (SAMPLES / "library-1.db").read_bytes()
DOCUMENTS = "kind TEXT NOT NULL, key TEXT NOT NULL, json TEXT NOT NULL"  # without their key


def test_a_format_1_library(model, tmp_path):
    sample = fsct.Library(model, stored.copy("library-1.db", tmp_path))
    assert sample.poses == {"tree": 1, "warrior": 1}
    assert [sample.classify(stranger(pose)).label for pose in sample.poses] == ["tree", "warrior"]
    steps = SavedRoutines(sample).find("Sample").steps
    assert [step.title for step in steps] == ["tree, left side", "Rest"]
    assert history.load(sample)[0].held == 5


def assert_refused(path, model, message=""):
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    for attempt in (lambda: fsct.Library(model, path), lambda: fsct.Library(model).merge(path)):
        with pytest.raises(fsct.LibraryError, match=f"{path.name}.*{message}"):
            attempt()
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 99", "upgrade"),
        ("PRAGMA application_id = 1", "not a pose library"),
        ("DROP TABLE documents", "altered"),
        ("ALTER TABLE examples ADD COLUMN note", "altered"),
        ("ALTER TABLE examples RENAME COLUMN digest TO hash", "altered"),
        ("CREATE INDEX i ON examples (length(picture))", "altered"),
        ("CREATE TABLE notes (text)", "altered"),
        (f"DROP TABLE documents; CREATE TABLE documents ({DOCUMENTS})", "altered"),
        ("CREATE TRIGGER t AFTER INSERT ON embeddings BEGIN DELETE FROM examples; END", "altered"),
        ("DROP TABLE documents; CREATE VIEW documents AS SELECT 1 kind, 2 key, 3 json", "altered"),
        ("UPDATE examples SET picture = 'holiday.jpg'", "example 1 is malformed"),
        ("UPDATE examples SET body = x'00' WHERE id = 2", "example 2 is malformed"),
    ],
)
def test_a_library_that_is_newer_or_altered(model, tmp_path, script, message):
    with closing(sqlite3.connect(path := stored.copy("library-1.db", tmp_path))) as database:
        database.executescript(script)
    assert_refused(path, model, message)


def test_a_library_whose_sql_is_laid_out_otherwise_still_opens(model, tmp_path):
    with closing(sqlite3.connect(path := stored.copy("library-1.db", tmp_path))) as database:
        database.executescript(
            "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = replace(replace(replace("
            """sql, char(10), ' '), 'TEXT', 'text'), 'S examples', 'S "examples"(id)')"""
        )
    assert fsct.Library(model, path).poses == {"tree": 1, "warrior": 1}


def test_a_library_that_was_tidied_with_sqlite_still_opens(model, tmp_path):
    with closing(sqlite3.connect(path := stored.copy("library-1.db", tmp_path))) as database:
        database.executescript("ANALYZE; VACUUM")
    assert fsct.Library(model, path).poses == {"tree": 1, "warrior": 1}


@pytest.mark.parametrize(
    "content",
    [b"\n", b"my notes" * 128, LIBRARY[:-1], LIBRARY[:-512], LIBRARY[:-4096], LIBRARY[:4096]],
    ids=len,
)
def test_a_library_that_is_cut_short_or_another_kind_of_file(model, library_file, content):
    library_file.write_bytes(content)
    assert_refused(library_file, model)


@pytest.mark.parametrize("checked_whole", [0, len(LIBRARY)])
def test_a_library_with_a_lost_page_of_a_table(model, tmp_path, monkeypatch, checked_whole):
    monkeypatch.setattr("fsct.library.schema._CHECKED_WHOLE", checked_whole)
    path = stored.copy("library-1.db", tmp_path)
    with fsct.Library(model, path) as poses:
        pages = poses._tables.run("SELECT rootpage FROM sqlite_master WHERE name = tbl_name")
    for (page,) in pages:
        path.write_bytes(LIBRARY[: 4096 * (page - 1)] + b"\xff" * 4096 + LIBRARY[4096 * page :])
        assert_refused(path, model)


@given(st.integers(0, len(LIBRARY) - 1), st.binary(min_size=1, max_size=600))
def test_damage_anywhere_in_a_library_is_harmless_or_a_clear_error(
    model, tmp_path_factory, place, noise
):
    path = tmp_path_factory.mktemp("damaged") / "poses.db"
    damaged = (LIBRARY[:place] + noise + LIBRARY[place + len(noise) :])[: len(LIBRARY)]
    path.write_bytes(damaged)
    try:
        with fsct.Library(model, path) as poses:
            [poses.examples(pose) for pose in poses.poses]
            history.as_csv(history.load(poses))
            SavedRoutines(poses).names()
    except fsct.LibraryError as error:
        assert "poses.db" in str(error)  # noqa: PT017
    assert path.read_bytes() == damaged
