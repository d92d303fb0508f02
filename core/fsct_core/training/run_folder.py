"""The files in a run's folder. Only the same run, resumed, may overwrite them."""

import shutil
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from fsct import FsctError
from fsct.system.paths import replacing
from fsct_core.data.text_files import read_text
from fsct_core.settings import RunSettings
from fsct_core.training import config

BEST = "best.safetensors"
SETTINGS = "run.toml"
RESUME_STATE = "resume.pt"
LOGS = "tensorboard"
PRETRAINING = "pretraining"  # a run folder of its own
CACHE = ".fsct-cache"

ADVICE = "choose another --out, or delete it first"


def is_finished(folder: Path) -> bool:
    return (folder / BEST).exists() and not (folder / RESUME_STATE).exists()


def require_available(folder: Path, settings: RunSettings) -> None:
    """The folder must hold no run, or an unfinished one with these settings."""
    if is_finished(folder):
        raise FsctError(f"{folder / BEST} exists; {ADVICE}")
    if (folder / SETTINGS).exists():
        _require_same_settings(folder / SETTINGS, settings)
    elif taken := [name for name in (BEST, RESUME_STATE, PRETRAINING) if (folder / name).exists()]:
        raise FsctError(f"{folder / taken[0]} exists; {ADVICE}")


def begin(folder: Path, settings: RunSettings) -> None:
    # Checked again, as another run may have begun while this one read its pictures.
    require_available(folder, settings)
    with replacing(folder / SETTINGS) as draft:
        draft.write_text(config.to_toml(settings), encoding="utf-8")


def finish(folder: Path) -> None:
    shutil.rmtree(folder / CACHE, ignore_errors=True)  # Windows keeps files that are mapped
    (folder / RESUME_STATE).unlink(missing_ok=True)


def _require_same_settings(path: Path, settings: RunSettings) -> None:
    try:
        recorded = _by_name(read_text(path))
    except (TOMLKitError, AttributeError):
        raise FsctError(f"{path} exists and is not a run's settings; {ADVICE}") from None
    wanted = _by_name(config.to_toml(settings))
    if changed := [name for name in wanted | recorded if wanted.get(name) != recorded.get(name)]:
        named = ", ".join(changed[:3]) + (" and more" if changed[3:] else "")
        raise FsctError(
            f"{path.parent} holds a run with other settings ({named}); "
            f"to resume it, give only --config {path}; otherwise {ADVICE}"
        )


def _by_name(toml: str) -> dict[str, object]:
    tables = tomlkit.loads(toml).unwrap()
    return {f"{table}.{key}": value for table in tables for key, value in tables[table].items()}
