from dataclasses import asdict, replace

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct_core.checkpoint import build
from fsct_core.settings import Recipe
from fsct_core.training import config


def complete(*layers):
    return config.complete(config.merge(*layers), lambda: True)


@pytest.mark.parametrize("name", config.PRESETS)
def test_a_preset_builds_and_its_record_gives_the_same_settings(name, tmp_path):
    first = complete(config.preset(name), {"model": {"image_size": 56}})
    (tmp_path / "run.toml").write_text(config.to_toml(first))
    assert complete(config.read(tmp_path / "run.toml")) == first
    assert build(first.model).backbone.image_size == 56


def test_the_papers_preset_is_its_recipe():
    expected = Recipe(50, 200, 5, shots=(1,), queries=16, encoder_rate=0.05, match_loss=0)
    assert complete(config.preset("fsct-resnet18")).training == expected
    assert (expected.learning_rate, expected.weight_decay, expected.augment) == (1e-3, 1e-5, False)


def test_flags_win_over_a_file_and_that_over_its_preset(tmp_path):
    text = 'Preset = "bt-conv4"\r\n[Training]\r\nEpochs = 3\r\nqueries = 4\r\noptimiser = "SGD"'
    (tmp_path / "mine.toml").write_bytes(text.encode("utf-8-sig"))
    changes = ["training.queries=7", "training.shots=1,3", "training.seed=4"]
    made = complete(config.read(tmp_path / "mine.toml"), *map(config.assignment, changes))
    recipe = made.training
    assert (recipe.optimiser, recipe.epochs, recipe.queries, recipe.shots) == ("sgd", 3, 7, (1, 3))
    assert made.pretraining.seed == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nepoch = 3", "no setting training.epoch"),
        ("[train]\nepochs = 3", "no setting train"),
        ("[training]\nways = 1", "training.ways must be 2 or more, not 1$"),
        ("[training]\nlearning_rate = 'fast'", "learning_rate must be a number, not fast$"),
        ("[training]\nlearning_rate = -1", "learning_rate must be 0 or more, not -1$"),
        ("[training]\nlearning_rate = inf", "learning_rate must be a number, not inf$"),
        ("[training]\nepochs = 1.5", "epochs must be a whole number, not 1.5$"),
        ("[training]\nepochs = ''", "epochs must be a whole number, not empty$"),
        ("[training]\nshots = []", "shots must be one or more numbers"),
        ("[training]\nshots = [1, 0]", "shots must be 1 or more, not 0$"),
        ("[training]\nseed = 5_000_000_000", "seed must be less than 4294967296"),
        ("[training]\naugment = 'maybe'", "augment must be true or false, not maybe$"),
        ("[training]\noptimiser = 'adam'", "optimiser must be 'adamw' or 'sgd', not adam$"),
        ("[model]\nimage_size = 2000", "image_size must be 1024 or less, not 2000$"),
        ("[data]\nweights = 3", "weights must be text in quotes, not 3$"),
        ("[model]\nbackbone = [1]", "there is no backbone"),
        ("epochs = 3", "belongs under a table"),
        ("preset = 'best'", "choose from bt-conv4"),
        ("[training", "not valid TOML"),
        ('[data]\nweights = "C:\\models\\a"', "in single quotes"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(fsct.FsctError, match=message):
        complete(config.read(tmp_path / "mine.toml"))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({}, (2e-4, 10)),
        ({"learning_rate": 5e-4}, (5e-4, 10)),
        ({"encoder_rate": 3}, (2e-4, 3)),
    ],
)
def test_the_pose_models_two_rates_are_independent(given, expected):
    recipe = complete({"training": given}).training
    assert (recipe.learning_rate, recipe.encoder_rate) == pytest.approx(expected)


STARTS = {
    "people": ({}, True),
    "things": ({}, False),
    "conv4": ({"model": {"backbone": "conv4"}}, False),
    "resnet18": ({"model": {"backbone": "resnet18"}}, False),
    "pretrained pose": ({"pretraining": {"epochs": 1}}, True),
    **{name: (config.preset(name), False) for name in config.PRESETS},
}


@pytest.mark.parametrize(("start", "people"), STARTS.values(), ids=STARTS)
def test_spelling_out_a_default_changes_nothing(start, people):
    expected = config.complete(start, lambda: people)
    for table, values in tomlkit.loads(config.to_toml(expected)).unwrap().items():
        for key, value in values.items():
            spelt_out = config.merge(start, {table: {key: value}})
            assert config.complete(spelt_out, lambda: people) == expected, f"{table}.{key}"


def another(value):
    if isinstance(value, str):
        return {"adamw": "sgd", "sgd": "adamw"}[value]
    if isinstance(value, bool):
        return not value
    return (*value, 7) if isinstance(value, tuple) else value + 1


@given(st.sampled_from([*STARTS.values()]), st.sets(st.sampled_from([*asdict(Recipe())])))
def test_training_settings_change_only_themselves(case, keys):
    start, people = case
    before = config.complete(start, lambda: people).training
    changes = {key: another(getattr(before, key)) for key in keys}
    after = config.complete(config.merge(start, {"training": changes}), lambda: people).training
    assert after == replace(before, **changes)
