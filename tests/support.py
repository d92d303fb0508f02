"""Drawn pictures and clips, and the command as a user runs it."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from fsct import mannequin
from fsct.mannequin import STANCES, Person, Scene
from fsct.result import Result
from fsct_app.cli import program as fsct_command
from tools.drawn import clip as clip
from tools.drawn import film as film
from tools.drawn import jpeg as jpeg
from tools.drawn import save as save

ROOT = Path(__file__).parents[1]
FSCT = [sys.executable, "-m", "fsct_app"]
THINGS = ("apple", "bus", "cat", "dog", "oak", "pear", "rose", "truck")
STRANGER = Person("#8d5a3b", "#14100c", "#c2412d", "#3b3b3b", legs=0.95, girth=1.15)
FAR = Scene(scale=0.32, centre=0.44, wall="#cfdbe6")

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")


@cache
def picture(pose, person=None, scene=None):
    """None is an empty room."""
    return mannequin.draw(STANCES.get(pose), person, scene)


def stranger(pose):
    return picture(pose, STRANGER, FAR)


def seen(label, stance=None):
    """A result as the tracker would give it; the label "" is an empty room, None no known pose."""
    if label == "":
        return Result("no_person")
    body = mannequin.body(stance or STANCES.get(label, STANCES["mountain"]))
    return Result("ok" if label else "unknown", label, {label or "other": 1.0}, 0.9, body)


def fsct(*arguments, status=0, **options):
    done = subprocess.run([*FSCT, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def invoke(*arguments):
    """The command in this process, which spares it importing torch again."""
    words = [*map(str, arguments)]
    done = CliRunner().invoke(fsct_command, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


@contextmanager
def doomed(command):
    """A process that is killed with all of its own, without warning, when the block ends."""
    process = psutil.Popen(command)
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            victims = [*process.children(recursive=True), process]
            for victim in victims:
                victim.kill()
            psutil.wait_procs(victims, timeout=1)


def absent(name):
    """CI on Linux must have what the tests need of the system; elsewhere a test skips."""
    required = os.environ.get("CI") and sys.platform == "linux"
    (pytest.fail if required else pytest.skip)(f"{name} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or absent(names[0])
