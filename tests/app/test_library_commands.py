import json
import shutil

from tests.support import ROOT, fsct, save, stranger


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def listed(*options):
    return {r["pose"]: r["examples"] for r in records(fsct("poses", "list", "--json", *options))}


def test_poses_are_edited_undone_backed_up_and_merged(library, library_file, tmp_path):
    own = ("--library", library_file)
    fsct("poses", "add", "tree", save(stranger("tree"), tmp_path / "more.png"), *own)
    fsct("poses", "rename", "warrior", "hero", *own)
    fsct("poses", "undo", *own)
    fsct("poses", "delete", "tree", "--example", listed(*own)["tree"][0], *own)
    assert library.poses == {"warrior": 1, "tree": 1}
    fsct("poses", "undo", *own)
    assert library.poses == {"tree": 2, "warrior": 1}
    assert "nothing to undo" in fsct("poses", "undo", *own, status=1).stderr

    fsct("poses", "backup", tmp_path / "backup.db", *own)
    fsct("poses", "starters", "Cobra")
    fsct("poses", "merge", tmp_path / "backup.db")
    assert set(listed()) == {"Cobra", "tree", "warrior"}


def test_history_is_listed_and_exported(tmp_path):
    sample = shutil.copy(ROOT / "tests/samples/library-1.db", tmp_path)
    done = fsct("history", "--library", sample, "--csv", tmp_path / "log.csv")
    assert done.stdout.startswith("2027-01-02  0.1 min")
    assert "Sample,tree,left" in (tmp_path / "log.csv").read_text()


def test_routines_are_imported_and_exported(tmp_path):
    sample = ROOT / "tests/samples/routine-1.json"
    assert "Imported" in fsct("routines", "import", sample).stdout
    assert "Replaced" in fsct("routines", "import", sample).stdout
    fsct("routines", "export", "Sample", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == json.loads(sample.read_bytes())
    fsct("routines", "delete", "Sample")
    assert fsct("routines", "list").stdout == "Beginner flow (beginner)\n"
