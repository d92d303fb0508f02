import pytest

import fsct
from fsct_core.checkpoint import build
from fsct_core.settings import Recipe
from fsct_core.training import config


def plan(*layers):
    return config.complete(config.merge(*layers), lambda: True)


@pytest.mark.parametrize("name", config.PRESETS)
def test_a_preset_builds_and_its_record_gives_the_same_plan(name, tmp_path):
    first = plan(config.preset(name), {"model": {"image_size": 56}})
    (tmp_path / "run.toml").write_text(config.to_toml(first))
    assert plan(config.read(tmp_path / "run.toml")) == first
    assert build(first.model).backbone.image_size == 56


def test_the_papers_preset_is_its_recipe():
    expected = Recipe(50, 200, 5, shots=(1,), queries=16, encoder_rate=0.05, match_loss=0)
    assert plan(config.preset("fsct-resnet18")).training == expected
    assert (expected.learning_rate, expected.weight_decay, expected.augment) == (1e-3, 1e-5, False)


def test_flags_win_over_a_file_and_that_over_its_preset(tmp_path):
    text = 'Preset = "bt-conv4"\r\n[Training]\r\nEpochs = 3\r\nqueries = 4\r\noptimiser = "SGD"'
    (tmp_path / "mine.toml").write_bytes(text.encode("utf-8-sig"))
    changes = ["training.queries=7", "training.shots=1,3", "training.seed=4"]
    made = plan(config.read(tmp_path / "mine.toml"), *map(config.assignment, changes))
    recipe = made.training
    assert (recipe.optimiser, recipe.epochs, recipe.queries, recipe.shots) == ("sgd", 3, 7, (1, 3))
    assert made.pretraining.seed == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[training]\nepoch = 3", "no setting training.epoch"),
        ("[train]\nepochs = 3", "no setting train"),
        ("[training]\nways = 1", "training.ways is 1: input should be greater"),
        ("[training]\nlearning_rate = 'fast'", "learning_rate is 'fast'"),
        ("epochs = 3", "belongs under a table"),
        ("preset = 'best'", "choose from bt-conv4"),
        ("[training", "not valid TOML"),
        ('[data]\nweights = "C:\\models\\a"', "in single quotes"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(fsct.FsctError, match=message):
        plan(config.read(tmp_path / "mine.toml"))


def test_the_pose_embedding_keeps_its_pace_unless_a_rate_is_given():
    for given, expected in (({}, 2e-3), ({"learning_rate": 5e-4}, 5e-4)):
        recipe = config.complete({"training": given}, lambda: True).training
        assert recipe.learning_rate * recipe.encoder_rate == pytest.approx(expected)
