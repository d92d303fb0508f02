import json
import shutil
from dataclasses import asdict

from fsct.system.resources import asset
from fsct.tracking.settings import Search, Tracking
from fsct_export import pipeline
from tests import stored


def test_an_earlier_manifest_is_exported_with_every_key_that_hosts_read(tmp_path):
    source = shutil.copytree(asset("bundle"), tmp_path / "earlier")
    about = json.loads((source / "bundle.json").read_bytes())
    del about["search"]["windows"], about["tracking"]
    (source / "bundle.json").write_text(json.dumps(about))
    (source / "SHA256SUMS").unlink()
    pipeline.export(source, tmp_path / "out")
    copy = json.loads((tmp_path / "out/bundle.json").read_bytes())
    assert (copy["search"].keys(), copy["tracking"]) == (
        asdict(Search()).keys(),
        asdict(Tracking()),
    )


def test_a_copy_keeps_its_format_and_the_keys_of_a_newer_version(tmp_path):
    source = stored.bundle(tmp_path)
    about = json.loads((source / "bundle.json").read_bytes()) | {"title": "Birds"}
    (source / "bundle.json").write_text(json.dumps(about))
    (source / "SHA256SUMS").unlink()
    pipeline.export(source, tmp_path / "out")
    copy = json.loads((tmp_path / "out/bundle.json").read_bytes())
    assert (copy["title"], copy["format"], copy["graphs"]) == ("Birds", 1, about["graphs"])
