"""A program that embeds fsct, frozen by PyInstaller."""

import subprocess
import sys
from pkgutil import resolve_name

import tomllib

from tests.support import ROOT, picture, save, stranger

PROGRAM = """
import fsct

poses = fsct.Library(fsct.load(), "poses.db")
poses.add("tree", ["a.png"])
print(poses.classify("b.png").label)
"""
# They are installed for other tests, and freezing them would take minutes.
UNUSED = ["torch", "onnx", "cv2", "gradio", "matplotlib", "scipy", "pandas", "pytest", "setuptools"]


def test_a_frozen_program_finds_the_default_bundle(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    save(picture("tree"), tmp_path / "a.png")
    save(stranger("tree"), tmp_path / "b.png")
    # As PyInstaller would find it, had the project been installed since its last change.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    hook_dirs = resolve_name(project["entry-points"]["pyinstaller40"]["hook-dirs"])
    options = [f"--exclude-module={module}" for module in UNUSED]
    options += [f"--additional-hooks-dir={folder}" for folder in hook_dirs()]
    freeze = [sys.executable, "-m", "PyInstaller", "--log-level=ERROR", *options, "program.py"]
    subprocess.run(freeze, cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "dist/program/program"], cwd=tmp_path).split() == [
        b"tree"
    ]
