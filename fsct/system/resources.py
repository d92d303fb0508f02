"""The files that ship with fsct: the default checkpoint and bundle, the starters, the demo."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel has them inside the package, and a checkout beside it.
ASSETS = _PACKAGE / "assets" if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent / "assets"


def asset(name: str) -> Path:
    return ASSETS / name
