import pytest

from fsct_core.checkpoint import build
from fsct_core.data import preprocessing, splits, validation
from fsct_core.settings import Architecture
from tests import forms


@pytest.mark.parametrize("backbone", ["pose", "conv4"])
def test_training_takes_every_form_of_a_photo(tmp_path, backbone):
    forms.write(tmp_path / "tree", forms.same() | forms.LITTER)
    classes = splits.read(tmp_path)[splits.UNSPLIT]
    validation.require_readable(classes)
    network = build(Architecture(backbone, "nearest")).backbone
    prepared = preprocessing.preprocess(network, classes)
    inputs = dict(
        zip((path.name for path in prepared.files["tree"]), prepared.inputs[0], strict=True)
    )
    assert inputs.keys() == forms.same().keys()
    # Landmarks in metres, or crops in levels of 255.
    part, tolerance = (slice(3, 6), 0.05) if backbone == "pose" else (slice(None), 4)
    for name in ("phone.jpg", "IMG_0001.HEIC", "cmyk.jpg", "web.avif", "large.jpg"):
        gap = inputs[name].float() - inputs["clean.png"].float()
        assert gap[..., part].abs().mean() < tolerance, name
