import pytest

import fsct
from fsct_core.training import config, run_folder


def test_a_run_does_not_begin_where_another_has_begun_meanwhile(tmp_path):
    first, second = (
        config.complete({"model": {"backbone": name}}, lambda: False) for name in ("conv4", "conv6")
    )
    run_folder.require_available(tmp_path, second)
    run_folder.begin(tmp_path, first)
    with pytest.raises(fsct.FsctError, match=r"other settings \(model.backbone\)"):
        run_folder.begin(tmp_path, second)
    assert "conv4" in (tmp_path / run_folder.SETTINGS).read_text()


@pytest.mark.parametrize(
    "name", [run_folder.BEST, run_folder.RESUME_STATE, run_folder.SETTINGS, run_folder.PRETRAINING]
)
def test_a_run_leaves_files_that_it_did_not_make(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(fsct.FsctError, match="choose another --out"):
        run_folder.begin(tmp_path, config.complete({"model": {"backbone": "conv4"}}, lambda: False))
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_recorded_settings_are_compared_by_value_and_resume_a_run(tmp_path):
    settings = config.complete({"training": {"encoder_rate": 1}}, lambda: True)
    path = tmp_path / run_folder.SETTINGS
    path.write_text("# my note\n" + config.to_toml(settings).replace(" = ", "="), newline="\r\n")
    run_folder.require_available(tmp_path, settings)
    run_folder.require_available(tmp_path, config.complete(config.read(path), bool))
    with pytest.raises(fsct.FsctError, match=r"\(training.encoder_rate\).*--config .*run.toml"):
        run_folder.require_available(tmp_path, config.complete({}, lambda: True))
