"""Every imported package is declared, in an extra that its importer is installed with."""

import ast
import sys
from functools import cache
from importlib.metadata import packages_distributions

import pytest
import tomllib
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
OWN = {"fsct", "fsct_app", "fsct_core", "fsct_export", "benchmarks", "tests", "tools"}
# Folder -> the extras that it may import from, beside the base install.
EXTRAS = {
    "fsct": ["heif", "video", "tensorrt", "tensorrt-rtx"],
    "app": ["app"],
    "core": ["text"],
    "export": ["train"],
    "examples": ["app"],
    "benchmarks": ["dev"],
    "tools": ["dev"],
    "tests": ["dev"],
    "tests/fsct": ["test"],
}
# Modules that have no wheel for some systems, so that their metadata may be missing.
OPTIONAL = {
    "cuda": ["cuda-bindings"],
    "tensorrt": ["tensorrt"],
    "tensorrt_rtx": ["tensorrt-rtx-cu13"],
}


def declared(lines):
    for requirement in map(Requirement, lines):
        if requirement.name == PROJECT["name"]:
            for extra in requirement.extras:
                yield from declared(PROJECT["optional-dependencies"][extra])
        else:
            yield canonicalize_name(requirement.name)


def imported(path):
    """The top-level modules that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


@cache
def distributions():
    return packages_distributions() | OPTIONAL


@pytest.mark.parametrize("folder", EXTRAS)
def test_every_imported_package_is_declared(folder):
    allowed = {*declared([*PROJECT["dependencies"], f"fsct[{','.join(EXTRAS[folder])}]"])}
    undeclared = {
        module: path.relative_to(ROOT).as_posix()
        for path in (ROOT / folder).rglob("*.py")
        if not path.name.startswith("hook-")  # only PyInstaller itself runs a hook
        for module in {*imported(path)} - sys.stdlib_module_names - OWN
        if allowed.isdisjoint(map(canonicalize_name, distributions().get(module, ())))
    }
    assert undeclared == {}


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("fsct", OWN - {"fsct"}),
        ("core", OWN - {"fsct", "fsct_core"}),
        ("export/fsct_export", {"fsct_app", "benchmarks", "tests", "tools"}),
        ("app", {"benchmarks", "tests", "tools"}),
        ("benchmarks", {"tests"}),
        ("tools", {"tests"}),
    ],
    ids=["fsct", "core", "export", "app", "benchmarks", "tools"],
)
def test_imports_run_one_way(folder, forbidden):
    files = (ROOT / folder).rglob("*.py")
    assert [path for path in files if forbidden.intersection(imported(path))] == []
