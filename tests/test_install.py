"""fsct as pip installs it, in a new environment and beside a user's own project."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests import stored
from tests.support import ROOT, picture, save, stranger

# A folder of the checkout -> its place in the wheel.
SHIPPED = {
    "fsct": "fsct",
    "assets": "fsct/assets",
    "app/fsct_app": "fsct_app",
    "core/fsct_core": "fsct_core",
    "export/fsct_export": "fsct_export",
}
# The checkout's other folders. An editable install puts them all on the path.
NAMES = ("app", "core", "export", "assets", "benchmarks", "docs", "examples", "tests", "tools")
# The forms that a user's `app` can take: its files, and the module to import.
FORMS = {
    "module": (["{}.py"], "{}"),
    "package": (["{}/__init__.py", "{}/main.py"], "{}.main"),
    "plain folder": (["{}/main.py"], "{}.main"),
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {file.filename: file.CRC for file in archive.infolist()}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, in which a user has left a photo."""
    copy = tmp_path_factory.mktemp("checkout") / "fsct"
    leftovers = shutil.ignore_patterns(".*", "runs", "build", "dist", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, copy, ignore=leftovers)
    shutil.copy(ROOT / ".gitignore", copy)
    save(picture("tree"), copy / "my-poses/tree/a.jpg")
    return copy


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    out = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", out, checkout)
    return next(out.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    """The scripts folder of a new environment, with the base install's dependencies but no fsct."""
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", folder)
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": folder}))
    run(scripts / "pip", "install", "--no-compile", wheel)
    run(scripts / "pip", "uninstall", "--yes", "fsct")
    return scripts


@pytest.fixture(scope="class", params=["wheel", "editable"])
def scripts(request, environment, wheel, checkout):
    """That environment's scripts folder, with fsct installed."""
    package = [wheel] if request.param == "wheel" else ["--editable", checkout]
    run(environment / "pip", "install", "--no-deps", *package)
    yield environment
    run(environment / "pip", "uninstall", "--yes", "fsct")


def test_the_wheel_has_every_source_and_data_file_and_takes_only_its_own_names(wheel, checkout):
    expected = {
        f"{place}/{path.relative_to(checkout / folder).as_posix()}"
        for folder, place in SHIPPED.items()
        for path in (checkout / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    found = {name for name in contents(wheel) if ".dist-info/" not in name}
    assert found == expected | {"export/__main__.py"}


def test_the_sdist_builds_the_same_wheel_and_has_no_file_of_the_users(wheel, checkout, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, checkout)
    assert contents(tmp_path / wheel.name) == contents(wheel)
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), tmp_path, filter="data")
    assert [*tmp_path.glob("*/pyproject.toml")]
    assert not [*tmp_path.glob("*/my-poses")]


def test_the_base_install_is_light(environment):
    installed = run(environment / "pip", "list").lower()
    assert [name for name in ("torch", "gradio", "opencv") if name in installed] == []


def test_the_export_module_runs_in_a_checkout_that_is_not_installed(
    environment, checkout, tmp_path
):
    run(environment / "python", "-m", "export", "--out", tmp_path / "bundle", cwd=checkout)
    assert (tmp_path / "bundle/bundle.json").is_file()


def test_the_wheels_export_module_takes_a_checkpoint(wheel, tmp_path):
    """The wheel comes first on the path, and this environment gives it torch."""
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    checkpoint = stored.unpack("0.3.0/checkpoints", tmp_path) / "nearest.safetensors"
    variables = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    run(sys.executable, "-m", "export", "--ckpt", checkpoint, cwd=tmp_path, env=variables)
    assert checkpoint.with_name("bundle").joinpath("bundle.json").is_file()


class TestInstalled:
    @pytest.mark.parametrize("form", FORMS)
    def test_a_project_keeps_its_own_names_and_uses_fsct(self, scripts, tmp_path, form):
        files, module = FORMS[form]
        for name in NAMES:
            for file in files:
                (path := tmp_path / file.format(name)).parent.mkdir(exist_ok=True)
                path.write_text("OWNER = 'the user'")
        imports = "".join(
            f"from {module.format(name)} import OWNER; print(OWNER)\n" for name in NAMES
        )
        owners = ["the user"] * len(NAMES)
        # From elsewhere, as when the project is itself installed, and follows fsct on the path.
        last = f"import sys; sys.path.append({str(tmp_path)!r})\n{imports}"
        assert run(scripts / "python", "-I", "-c", last).splitlines() == owners

        save(picture("tree"), tmp_path / "poses/tree/a.jpg")
        save(stranger("tree"), tmp_path / "b.jpg")
        inside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path)}}
        run(scripts / "fsct", "teach", "poses", "--library", "poses.db", **inside)
        classify = "classify", "b.jpg", "--library", "poses.db", "--json"
        assert json.loads(run(scripts / "fsct", *classify, **inside))["label"] == "tree"
        use = "import fsct; print(fsct.Library(fsct.load(), 'poses.db').classify('b.jpg').label)"
        printed = run(scripts / "python", "-c", imports + use, **inside)
        assert printed.splitlines() == [*owners, "tree"]

    def test_the_export_module_runs(self, scripts, tmp_path):
        run(scripts / "python", "-m", "export", "--out", "bundle", cwd=tmp_path)
        assert (tmp_path / "bundle/bundle.json").is_file()

    def test_a_command_that_needs_an_extra_says_how_to_install_it(self, scripts, tmp_path):
        done = subprocess.run(
            [scripts / "fsct", "app"], capture_output=True, text=True, cwd=tmp_path
        )
        assert 'pip install ".[app]"' in done.stderr

    def test_mypy_sees_the_types_beside_a_users_app(self, scripts, tmp_path):
        (tmp_path / "app").mkdir()
        (tmp_path / "app/names.py").write_text("POSE = 'tree'")
        (tmp_path / "main.py").write_text(
            "import fsct, fsct_app, fsct_core, fsct_export\n"
            "from app.names import POSE\n"
            "reveal_type((POSE, fsct.Library(fsct.load()).classify('b.jpg').label))\n"
        )
        python = shutil.which("python", path=scripts)
        mypy = sys.executable, "-m", "mypy", "--python-executable", python
        report = run(*mypy, "main.py", cwd=tmp_path)
        assert "tuple[str, str | None]" in report.replace("builtins.", "")


def test_a_git_url_installs(environment, checkout, tmp_path):
    git = "git", "--git-dir", tmp_path / "fsct.git", "--work-tree", checkout
    identity = "-c", "user.name=test", "-c", "user.email=test@example.org"
    for step in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        run(*git, *step, cwd=checkout)
    url = f"git+{(tmp_path / 'fsct.git').as_uri()}"
    run(environment / "pip", "install", "--no-deps", "--target", tmp_path / "site", url)
    run(environment / "python", "-m", "fsct_app", "verify", cwd=tmp_path / "site")
