import json

from tests.support import ROOT, fsct


def test_routines_are_imported_and_exported(tmp_path):
    sample = ROOT / "tests/samples/routine-1.json"
    assert "Imported" in fsct("routines", "import", sample).stdout
    assert "Replaced" in fsct("routines", "import", sample).stdout
    fsct("routines", "export", "Sample", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == json.loads(sample.read_bytes())
    fsct("routines", "delete", "Sample")
    assert fsct("routines", "list").stdout == "Beginner flow (beginner)\n"


def test_an_export_replaces_no_other_file(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Stand tall.")
    said = fsct("routines", "export", "beginner", notes, status=1).stderr
    assert "notes.txt exists" in said
    assert notes.read_text() == "Stand tall."
