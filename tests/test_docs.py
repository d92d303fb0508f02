import re
import subprocess
import sys

import pytest

from tests.support import ROOT, picture, save, stranger

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SNIPPETS = [
    code
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)
]


@pytest.mark.parametrize("code", SNIPPETS, ids=range(len(SNIPPETS)))
def test_a_snippet_recognises_the_pose(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(picture("tree"), tmp_path / "tree.jpg")
    save(stranger("tree"), tmp_path / "photo.jpg")
    exec(code, names := {})
    assert names["result"].label == "tree"


def test_the_example_runs():
    output = subprocess.check_output([sys.executable, ROOT / "examples/recognise.py"], text=True)
    assert [line.split()[-1] for line in output.splitlines()][-2:] == ["warrior", "no_person"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
