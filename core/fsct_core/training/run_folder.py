"""A run's folder. Nothing in it is overwritten, other than by the same run going on."""

import shutil
from pathlib import Path

from fsct import FsctError
from fsct.files import replacing
from fsct_core.data import spreadsheets
from fsct_core.settings import Plan
from fsct_core.training import config
from fsct_core.training.loop import STATE

BEST, RECORD, PRETRAINING, CACHE = "best.safetensors", "run.toml", "pretraining", ".fsct-cache"
_ADVICE = "choose another --out, or delete it first"


def is_finished(folder: Path) -> bool:
    return (folder / BEST).exists() and not (folder / STATE).exists()


def require_room(folder: Path, plan: Plan) -> None:
    if is_finished(folder):
        raise FsctError(f"{folder / BEST} exists; {_ADVICE}")
    if (folder / RECORD).exists():
        if spreadsheets.text(folder / RECORD) != config.to_toml(plan):
            raise FsctError(f"{folder} holds a run with other settings; {_ADVICE}")
    elif taken := [name for name in (BEST, STATE, PRETRAINING) if (folder / name).exists()]:
        raise FsctError(f"{folder / taken[0]} exists; {_ADVICE}")


def begin(folder: Path, plan: Plan) -> None:
    require_room(folder, plan)  # reading the pictures takes long enough for another run to begin
    with replacing(folder / RECORD) as draft:
        draft.write_text(config.to_toml(plan), encoding="utf-8")


def finish(folder: Path) -> None:
    shutil.rmtree(folder / CACHE, ignore_errors=True)  # Windows keeps files that are mapped
    (folder / STATE).unlink(missing_ok=True)
