import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.support import ROOT, picture, save, stranger


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def test_a_wheel_and_a_git_url_install_light_and_work_outside_the_checkout(tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": tmp_path / "venv"}))
    shutil.copytree(
        ROOT,
        source,
        ignore=shutil.ignore_patterns(".*", "runs", "build", "*.egg-info", "__pycache__"),
    )
    for step in (
        "init",
        "add .",
        "-c user.name=test -c user.email=test@example.org commit -m test",
    ):
        run("git", *step.split(), cwd=source)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source)
    run(sys.executable, "-m", "venv", scripts.parent)
    save(picture("tree"), home / "poses/tree/a.jpg")
    save(stranger("tree"), home / "b.jpg")
    (home / "app.py").write_text("raise SystemExit('the user has an app.py of their own')")

    for i, package in enumerate([*tmp_path.glob("*.whl"), f"git+{source.as_uri()}"]):
        run(scripts / "pip", "install", package)
        run(scripts / "fsct", "teach", "poses", "--library", f"{i}.db", cwd=home)
        assert (
            json.loads(
                run(
                    scripts / "fsct",
                    "classify",
                    "b.jpg",
                    "--library",
                    f"{i}.db",
                    "--json",
                    cwd=home,
                )
            )["label"]
            == "tree"
        )
        code = "import fsct; print(fsct.Library(fsct.load(), '0.db').classify('b.jpg').label)"
        assert run(scripts / "python", "-c", code, cwd=home) == "tree\n"
        refusal = subprocess.run(
            [scripts / "fsct", "app"], capture_output=True, text=True, cwd=home
        )
        assert 'pip install ".[app]"' in refusal.stderr
        installed = run(scripts / "pip", "list").lower()
        assert not any(name in installed for name in ("torch", "gradio", "opencv"))
        run(scripts / "pip", "uninstall", "--yes", "fsct")
