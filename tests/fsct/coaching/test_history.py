import csv
import io
import json
from dataclasses import asdict

import pytest

from fsct.coaching import history
from fsct.library.stored import StoredLibrary

ENTRY = history.Entry("tree", None, 0, 5, 5, 90, "held")
PRACTICES = [history.Practice(started=f"2027-01-0{day}T08:00", entries=[ENTRY]) for day in (1, 2)]


def with_damage(path, text):
    """A library whose first practice is `text`."""
    library = StoredLibrary(path)
    for practice in PRACTICES:
        history.save(library, practice)
    library._tables.put_document("practice", PRACTICES[0].started, text)
    return library


def altered(**changes):
    return json.dumps(asdict(PRACTICES[0]) | changes).encode()


@pytest.mark.parametrize(
    "text",
    [
        b"{",
        b"\xff{}",
        b"[]",
        b"{}",
        altered(started="yesterday"),
        altered(routine=7),
        altered(entries=[asdict(ENTRY) | {"held": "5"}]),
        altered(entries=[asdict(ENTRY) | {"form": float("nan")}]),
        altered(entries=[asdict(ENTRY) | {"pose": "\ud800"}]),
    ],
    ids=range(9),
)
def test_a_damaged_practice_is_left_out_reported_and_backed_up(library_file, tmp_path, text):
    library = with_damage(library_file, text)
    assert history.load(library) == PRACTICES[1:]
    assert "leaves out 1 damaged record" in history.damage(library)
    library.backup(tmp_path / "backup.db")
    backup = StoredLibrary(tmp_path / "backup.db")
    assert backup._tables.documents("practice") == library._tables.documents("practice")


def test_a_merge_passes_over_a_damaged_practice_and_mends_one(library_file, tmp_path):
    damaged, fresh = with_damage(library_file, b"{"), StoredLibrary(tmp_path / "fresh.db")
    assert damaged.backup(tmp_path / "backup.db") == 1
    report = fresh.merge_and_report(library_file)
    assert report.text == "Added 1 practice. Left out 1 damaged record."
    history.save(fresh, PRACTICES[0])
    assert damaged.merge_and_report(fresh.path).text == "Added 1 practice."
    assert (history.load(damaged), history.damage(damaged)) == (PRACTICES, None)


def test_names_stay_text_in_csv():
    entries = [history.Entry(name, None, 0, 5, 5, 90, "held") for name in ("=1+1", 'cây, "tree"')]
    text = history.as_csv([history.Practice("@home", entries=entries)]).decode("utf-8-sig")
    rows = [(row["routine"], row["pose"]) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [("'@home", "'=1+1"), ("'@home", 'cây, "tree"')]
