"""`bundle.json`: older ones get defaults, newer optional keys are ignored, damage is named."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fsct
from fsct.bundle.manifest import FORMATS, MANIFEST, Manifest
from fsct.tracking.settings import Tracking
from tests import stored

SAMPLE = (stored.SAMPLES / "pose-bundle-1.json").read_bytes()
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    for file in json.loads(SAMPLE)["graphs"].values():
        (folder / file).touch()
    return folder


def read(document, folder):
    (folder / MANIFEST).write_text(json.dumps(document))
    return Manifest.read(folder)


def rewritten(document, folder):
    read(document, folder).write(folder)
    return json.loads((folder / MANIFEST).read_bytes())


def test_a_format_1_manifest_keeps_every_value(folder):
    document = json.loads(SAMPLE)
    copy = rewritten(document, folder)
    for section in ("search", "tracking"):
        assert copy.pop(section).items() > document.pop(section).items()
    assert copy == document


def test_optional_keys_have_defaults(folder):
    document = json.loads(SAMPLE)
    del document["precision"], document["tracking"]
    manifest = read(document, folder)
    assert (manifest.precision, manifest.tracking) == ("fp32", Tracking())


@given(st.sampled_from([None, "search", "tracking"]), st.sampled_from(["new", "original"]), VALUES)
def test_an_unknown_key_is_ignored_and_kept_in_a_copy(folder, section, key, value):
    document = json.loads(SAMPLE)
    expected = read(document, folder)
    document.get(section, document)[key] = value
    assert read(document, folder) == expected
    copy = rewritten(document, folder)
    assert copy.get(section, copy)[key] == value


def test_an_unknown_graph_is_ignored(folder):
    document = json.loads(SAMPLE)
    expected = read(document, folder)
    document["graphs"]["segment"] = "segment.onnx"
    assert read(document, folder) == expected


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": max(FORMATS) + 1}, "upgrade fsct"),
        ({"format": "1"}, "no format number"),
        ({"width": "74"}, '"width" is not valid'),
        ({"precision": "fp8"}, '"precision" is not valid'),
        ({"graphs": {"frame": "frame.onnx"}}, 'names no "describe" graph'),
        ({"search": None}, 'no "search"'),
        ({"search": {"sure": "0.8"}}, '"search.sure" is not valid'),
        ({"search": {"studies": 1.5}}, '"search.studies" is not valid'),
        ({"search": {"degrees": []}}, '"search.degrees" is not valid'),
        ({"search": {"windows": [[0.5]]}}, '"search.windows" is not valid'),
        ({"tracking": {"smoothing": 0}}, '"tracking.smoothing" is not valid'),
        ({"tracking": {"study_gap": float("nan")}}, '"tracking.study_gap" is not valid'),
    ],
)
def test_a_newer_or_wrong_manifest_is_refused_with_the_cause(folder, change, message):
    with pytest.raises(fsct.BundleError, match=message):
        read(json.loads(SAMPLE) | change, folder)


@given(st.sampled_from(sorted(json.loads(SAMPLE))), VALUES, st.booleans())
def test_any_damage_gives_a_manifest_or_a_plain_error(folder, key, value, removed):
    document = json.loads(SAMPLE) | {key: value}
    if removed:
        del document[key]
    try:
        outcome = read(document, folder).graphs["embed"]
    except fsct.BundleError as error:
        outcome = str(error)
    assert outcome == "embed.onnx" or outcome.startswith(str(folder))
