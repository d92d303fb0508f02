"""Every snippet runs on drawn figures, or else is at least parsed."""

import re
import shutil
import subprocess
import sys
from functools import cache
from urllib.parse import urlsplit

import pytest
import tomllib
import torch
from typer.core import TyperCommand
from typer.main import get_command

from fsct_app.cli import program
from fsct_app.cli.options import library_path
from fsct_core import backbones, methods
from fsct_core.checkpoint import build
from fsct_core.settings import Architecture
from fsct_core.training import config
from tests import manual
from tests.support import ROOT, clip, invoke, picture, save, stranger

ARCHITECTURE = ROOT / "docs/architecture.md"
ALL_PAGES = [*manual.PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]
# These need a camera, a dataset, a checkpoint, a GPU or the network.
CANNOT_RUN = {"app", "live", "train", "eval", "--ckpt", "tensorrt", "web"}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@cache
def calls(page):
    return [*filter(None, map(manual.arguments, manual.commands(page)))]


def runnable(page):
    return [*filter(CANNOT_RUN.isdisjoint, calls(page))]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The working folder, with the pictures that the snippets name."""
    monkeypatch.chdir(tmp_path)
    save(picture("tree"), tmp_path / "tree.jpg")
    save(picture("star"), tmp_path / "my-poses/star/1.jpg")
    save(stranger("tree"), tmp_path / "photo.jpg")
    return tmp_path


@each([page for page in manual.PAGES if manual.blocks(page, "python") and page != ARCHITECTURE])
@pytest.mark.usefixtures("home")
def test_python_snippets_recognise_the_pose(page):
    for code in manual.blocks(page, "python"):
        exec(code, names := {})
        assert names["result"].label == "tree"


def test_the_backbone_and_the_scorer_to_add_make_a_model_that_learns(monkeypatch):
    exec("\n".join(manual.blocks(ARCHITECTURE, "python")), names := {})
    monkeypatch.setitem(backbones.BACKBONES, "patches", names["Patches"])
    monkeypatch.setitem(methods.SCORERS, "manhattan", names["Manhattan"])
    model = build(Architecture("patches", "mean+manhattan"))
    embeddings = model.backbone(255 * torch.rand(3, 3, 64, 64))
    logits = model.episode(embeddings[:, None], embeddings)
    assert (logits.argmax(1).tolist(), logits.requires_grad) == ([0, 1, 2], True)


@each([*filter(runnable, manual.PAGES)])
def test_commands_run(page, home, library, library_file):
    library_path(None).parent.mkdir(parents=True)
    shutil.copy(library_file, library_path(None))
    clip(home / "flow.mp4", ("tree", 0.2))
    for words in runnable(page):
        assert invoke(*words).stdout


@each([*filter(calls, manual.PAGES)])
def test_commands_parse(page, monkeypatch):
    parsed = []
    monkeypatch.setattr(TyperCommand, "invoke", lambda _, context: parsed.append(context.params))
    for words in calls(page):
        invoke(*words)
    assert len(parsed) == len(calls(page))
    for given in parsed:
        layers = [config.assignment(change) for change in given.get("changes") or ()]
        if given.get("preset"):
            assert config.complete(config.merge(config.preset(given["preset"]), *layers), bool)


def test_settings_files_are_valid(tmp_path):
    texts = [text for page in manual.PAGES for text in manual.blocks(page, "toml")]
    assert texts
    for text in texts:
        (tmp_path / "run.toml").write_text(text)
        assert config.complete(config.read(tmp_path / "run.toml"), bool)


@each(ALL_PAGES)
def test_what_a_page_names_exists(page):
    spans = [token.content.split() for token in manual.tokens(page, "code_inline")]
    for words in filter(None, map(manual.arguments, spans)):
        command = get_command(program)
        while words and words[0] != "..." and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options

    text = page.read_text("utf-8")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert {*re.findall(r'"\.\[([\w-]+)\]"', text)} <= project["optional-dependencies"].keys()
    scripts = re.findall(r"\b(?:tools|benchmarks|tests)/[\w/-]+\.(?:py|sh)", text)
    modules = re.findall(r"python -m (benchmarks\.[\w.]*\w)", text)
    scripts += [f"{module.replace('.', '/')}.py" for module in modules]
    assert [script for script in scripts if not (ROOT / script).is_file()] == []


@each(ALL_PAGES)
def test_links_lead_somewhere(page):
    links = [t.attrs["href"] for t in manual.tokens(page, "link_open")]
    links += [t.attrs["src"] for t in manual.tokens(page, "image")]
    for link in (link for link in map(urlsplit, links) if not link.scheme):
        target = page.parent / (link.path or page.name)
        assert target.exists()
        assert not link.fragment or link.fragment in manual.anchors(target)


def test_the_example_runs():
    output = subprocess.check_output([sys.executable, ROOT / "examples/recognise.py"], text=True)
    assert [line.split()[-1] for line in output.splitlines()][-2:] == ["warrior", "no_person"]
