"""A run's settings, in layers: the backbone's own, a preset, a TOML file, then flags."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from pydantic import TypeAdapter, ValidationError
from tomlkit.exceptions import TOMLKitError

from fsct import FsctError
from fsct_core import backbones, methods
from fsct_core.data import spreadsheets
from fsct_core.settings import Plan, Recipe, Sources

Settings = dict[str, dict[str, Any]]  # table -> key -> value
T = TypeVar("T")

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
FOR_THINGS = "dinov2"
_PRETRAINING = Recipe(
    shots=(1,), augment=True, optimiser="sgd", learning_rate=0.1, weight_decay=5e-4, anneal=True
)


def preset(name: str) -> Settings:
    if name not in PRESETS:
        raise FsctError(f"there is no preset {name!r}; choose from {', '.join(PRESETS)}")
    return read(PRESETS[name])


def read(path: Path) -> Settings:
    """A TOML file, laid over the preset that it names."""
    text = spreadsheets.text(path)
    try:
        found = _lower(tomlkit.loads(text).unwrap())
    except TOMLKitError as error:
        advice = "; put a path with backslashes in single quotes" if "\\" in text else ""
        raise FsctError(f"{path} is not valid TOML: {error}{advice}") from error
    base = preset(str(found.pop("preset")).strip().lower()) if "preset" in found else {}
    for key, value in found.items():
        if not isinstance(value, dict):
            raise FsctError(f"{path}: {key} belongs under a table, such as [training]")
    return merge(base, found)


def assignment(text: str) -> Settings:
    """`table.key=value`, as `--set` takes it."""
    name, equals, value = text.partition("=")
    table, dot, key = name.strip().lower().partition(".")
    if not (equals and dot):
        raise FsctError(f"--set takes TABLE.KEY=VALUE, such as training.queries=8, not {text!r}")
    return {table: {key: value.strip()}}


def merge(*layers: Settings) -> Settings:
    """Later layers win. None leaves a setting as it was."""
    merged: Settings = {}
    for layer in layers:
        for table, values in layer.items():
            given = {key: _spelt(key, value) for key, value in values.items() if value is not None}
            merged.setdefault(table, {}).update(given)
    return merged


def sources(settings: Settings) -> Sources:
    return _checked(Sources, settings.get("data", {}), "data.")


def complete(settings: Settings, shows_people: Callable[[], bool]) -> Plan:
    """Fill in whatever the settings leave open."""
    if "backbone" not in settings.get("model", {}):
        chosen = {"model": {"backbone": "pose"}} if shows_people() else preset(FOR_THINGS)
        settings = merge(chosen, settings)
    model = settings["model"]
    backbone = backbones.find(str(model["backbone"]))
    _, scorer = methods.find(method := str(model.get("method", backbone.default_method)))
    if misplaced := model.keys() & {"ways", "shots"}:
        raise FsctError(f"{min(misplaced)} is a setting of [training], not of [model]")
    own: Settings = {
        "model": {"method": method},
        "data": {},
        "training": asdict(backbone.default_recipe),
    }
    if "pretraining" in settings:
        seed = settings.get("training", {}).get("seed")
        own["pretraining"] = asdict(_PRETRAINING) | {"seed": seed}
    if (rate := scorer.learning_rate) and not settings.get("training", {}).get("learning_rate"):
        own["training"]["learning_rate"] = rate
        if backbone.default_recipe.metric_loss:
            own["training"]["encoder_rate"] = backbone.default_recipe.learning_rate / rate
    plan = _checked(Plan, merge(own, settings))
    return plan if plan.pretraining and plan.pretraining.epochs else replace(plan, pretraining=None)


def to_toml(plan: Plan) -> str:
    """Every setting, in a form that `read` takes."""
    settings = merge({table: values for table, values in asdict(plan).items() if values})
    del settings["model"]["ways"], settings["model"]["shots"]
    return tomlkit.dumps(settings)


def _spelt(key: str, value: Any) -> Any:
    """Choices take any letter case. Files and a model hub's names keep theirs."""
    is_choice = isinstance(value, str) and key not in ("weights", "knowledge") and "/" not in value
    return value.strip().lower() if is_choice else value


def _lower(table: Mapping[str, Any]) -> dict[str, Any]:
    return {k.lower(): _lower(v) if isinstance(v, dict) else v for k, v in table.items()}


def _checked(kind: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = prefix + ".".join(map(str, first["loc"][:2]))
        if first["type"] == "unexpected_keyword_argument":
            raise FsctError(f"there is no setting {name}; see docs/training.md") from None
        raise FsctError(f"setting {name} is {first['input']!r}: {first['msg'].lower()}") from None
