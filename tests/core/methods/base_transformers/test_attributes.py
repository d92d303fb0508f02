import pytest

import fsct
from fsct_core.methods.base_transformers import attributes

CLASSES = {"oak": [0, 1200.5], "big cat": [1, -0.25], "Café": [0, 3], "dog": [1, 40]}
PLAIN = "class,furry,weight\noak,0,1200.5\nbig cat,1,-0.25\nCafé,0,3\nbus,0,9\ndog,1,40\n"
HEADER, *ROWS = PLAIN.splitlines()
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")


def read(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    return attributes.read(tmp_path / "table.csv", CLASSES)


FORMS = {
    "plain": PLAIN,
    "no header": "\n".join(ROWS),
    "windows": "\ufeff" + SEMICOLONS.replace("\n", "\r\n;;\r\n"),
    "title": f"Animals, and others\n\n{SEMICOLONS}",
    "units and total": "\n".join([HEADER, ",,kg", *ROWS, "Total,2,1252.25"]),
    "retyped names": PLAIN.replace("big cat", " Big\xa0Cat").replace("é", "e\u0301"),
    "margin": "\n".join(f",{row}," for row in (HEADER, *ROWS)),
    "quoted decimal commas": PLAIN.replace("1200.5", '"1200,5"').replace("-0.25", '"-0,25"'),
    "truth values": PLAIN.replace(",0,", ",FALSE,").replace(",1,", ",TRUE,"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_table_is_read_as_spreadsheets_save_it(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == list(CLASSES.values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dog", "wolf", "no row that begins with the class name 'dog'"),
        ("\noak", "\n1,oak", "no row that begins with the class name 'oak'"),
        ("\n", ",a note\n", "line 2: expected a number .* not 'a note'"),
        ("40", "n/a", "line 6: expected a number .* not 'n/a'"),
        ("1200.5", '"1,200"', "line 2: expected a number .* not '1,200'"),
        ("1200.5", "1200,5", "line 3: expected a number .* not an empty cell"),
        ("bus", "OAK", "line 5: class 'OAK' has another row"),
    ],
)
def test_what_is_missing_or_ambiguous_is_named(tmp_path, old, new, message):
    with pytest.raises(fsct.FsctError, match=message):
        read(tmp_path, PLAIN.replace(old, new))
