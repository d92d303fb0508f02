from fsct.library.stored import StoredLibrary
from tests import stored
from tests.support import fsct


def test_history_is_listed_and_exported_despite_a_damaged_record(tmp_path):
    with StoredLibrary(sample := stored.copy("library-1.db", tmp_path)) as library:
        library._tables.put_document("practice", "2027", b"{")
    done = fsct("history", "--library", sample, "--csv", tmp_path / "log.csv")
    assert done.stdout.startswith("2027-01-02  0.1 min")
    assert "Sample,tree,left" in (tmp_path / "log.csv").read_text()
    assert "1 damaged record" in done.stderr
    done = fsct("poses", "backup", tmp_path / "backup.db", "--library", sample)
    assert "1 damaged record" in done.stderr
