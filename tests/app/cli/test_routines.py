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
