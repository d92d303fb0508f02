"""Read presets, TOML files and `--set` flags, and lay them over the default settings."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from pydantic import TypeAdapter, ValidationError
from tomlkit.exceptions import TOMLKitError

from fsct import FsctError
from fsct.system.paths import expanded
from fsct_core import backbones, methods
from fsct_core.data.text_files import read_text
from fsct_core.settings import PRETRAINING_RECIPE, Architecture, DataSettings, Recipe, RunSettings

Config = dict[str, dict[str, Any]]  # table -> key -> value, for only the settings that are given
T = TypeVar("T")

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.toml"))}
_PRESET_WITHOUT_PEOPLE = "dinov2"
_PATH_KEYS = ("weights", "knowledge")
# What a setting must be, by the first word or the whole of pydantic's error type.
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "literal": "{expected}",
    "greater_than_equal": "{ge:g} or more",
    "less_than_equal": "{le} or less",
    "less_than": "less than {lt}",
    "too_short": "one or more numbers",
}


def preset(name: str) -> Config:
    if (path := PRESETS.get(name.strip().lower())) is None:
        raise FsctError(f"there is no preset '{name}'; choose from {', '.join(PRESETS)}")
    return read(path)


def read(path: Path) -> Config:
    """A TOML file, laid over the preset that it names."""
    path = expanded(path)
    text = read_text(path)
    try:
        tables = _lower_keys(tomlkit.loads(text).unwrap())
    except TOMLKitError as error:
        advice = "; put a path with backslashes in single quotes" if "\\" in text else ""
        raise FsctError(f"{path} is not valid TOML: {error}{advice}") from error
    base = preset(str(tables.pop("preset"))) if "preset" in tables else {}
    for key, value in tables.items():
        if not isinstance(value, dict):
            raise FsctError(f"{path}: {key} belongs under a table, such as [training]")
    return merge(base, tables)


def assignment(text: str) -> Config:
    """`table.key=value`, as `--set` takes it."""
    name, equals, value = text.partition("=")
    table, dot, key = name.strip().lower().partition(".")
    if not (equals and dot):
        raise FsctError(f"--set takes TABLE.KEY=VALUE, such as training.queries=8, not '{text}'")
    return {table: {key: value.strip()}}


def merge(*layers: Config) -> Config:
    """Later layers win. None leaves a setting as it was."""
    merged: Config = {}
    for layer in layers:
        for table, values in layer.items():
            given = {k: _lower_choice(k, value) for k, value in values.items() if value is not None}
            merged.setdefault(table, {}).update(given)
    return merged


def data_settings(config: Config) -> DataSettings:
    """The `[data]` table alone, which is needed to see the pictures that choose the backbone."""
    return _validate(DataSettings, config.get("data", {}), "data.")


def complete(config: Config, shows_people: Callable[[], bool]) -> RunSettings:
    """Give every setting that `config` leaves out its default."""
    if misplaced := config.get("model", {}).keys() & {"ways", "shots"}:
        raise FsctError(f"{min(misplaced)} is a setting of [training], not of [model]")
    config = merge(_backbone_layer(config, shows_people), config)
    backbone = backbones.find(str(config["model"]["backbone"]))
    method = str(config["model"].get("method", backbone.default_method))
    defaults: Config = {
        "model": {"method": method},
        "data": {},
        "training": asdict(_default_recipe(backbone, method)),
    }
    if "pretraining" in config:
        seed = config.get("training", {}).get("seed")
        defaults["pretraining"] = asdict(PRETRAINING_RECIPE) | {"seed": seed}
    settings = _validate(RunSettings, merge(defaults, config))
    if settings.pretraining and not settings.pretraining.epochs:
        return replace(settings, pretraining=None)
    return settings


def to_toml(settings: RunSettings) -> str:
    """Every setting, in a form that `read` takes."""
    tables = merge({table: values for table, values in asdict(settings).items() if values})
    del tables["model"]["ways"], tables["model"]["shots"]
    return tomlkit.dumps(tables)


def _backbone_layer(config: Config, shows_people: Callable[[], bool]) -> Config:
    """The backbone has the same defaults whether it was named or the pictures chose it."""
    without_people = preset(_PRESET_WITHOUT_PEOPLE)
    named = config.get("model", {}).get("backbone")
    if named is None and shows_people():
        return {"model": {"backbone": Architecture.backbone}}
    return without_people if named in (None, without_people["model"]["backbone"]) else {}


def _default_recipe(backbone: type[backbones.Backbone], method: str) -> Recipe:
    """It depends on the backbone and the method, and on no other setting."""
    recipe, (_, scorer) = backbone.default_recipe, methods.find(method)
    if scorer.learning_rate is None:
        return recipe
    if recipe.metric_loss:  # the backbone has a loss of its own, so it keeps its own rate too
        ratio = recipe.learning_rate / scorer.learning_rate
        recipe = replace(recipe, encoder_rate=recipe.encoder_rate * ratio)
    return replace(recipe, learning_rate=scorer.learning_rate)


def _lower_choice(key: str, value: Any) -> Any:
    """Choices take any letter case. Files and a model hub's names keep theirs."""
    is_choice = isinstance(value, str) and key not in _PATH_KEYS and "/" not in value
    return value.strip().lower() if is_choice else value


def _lower_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    return {k.lower(): _lower_keys(v) if isinstance(v, dict) else v for k, v in table.items()}


def _validate(kind: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    try:
        return TypeAdapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
    name, fault = prefix + ".".join(map(str, first["loc"][:2])), first["type"]
    if fault == "unexpected_keyword_argument":
        raise FsctError(f"there is no setting {name}; docs/training.md lists them")
    expected = _EXPECTED.get(fault) or _EXPECTED.get(fault.split("_")[0], "something else")
    given = str(first["input"]).strip() or "empty"
    raise FsctError(f"{name} must be {expected.format(**first.get('ctx', {}))}, not {given}")
