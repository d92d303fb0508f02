import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import fsct
from fsct import images
from tests.support import jpeg, picture

T = Image.Transpose
# What a camera stores for each EXIF orientation.
STORED = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


def encoded(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize("orientation", STORED)
def test_photos_are_read_upright(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = encoded(
        Image.fromarray(picture("tree")).transpose(STORED[orientation]), "JPEG", exif=exif
    )
    for source in (data, Image.open(io.BytesIO(data))):
        assert difference(images.read(source).pixels, picture("tree")) < 2


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("RGBA", "PNG"), ("RGB", "WEBP"), ("RGB", "AVIF"), ("RGB", "GIF")],
)
def test_every_mode_becomes_rgb(mode, kind):
    data = encoded(Image.fromarray(picture("tree")).convert(mode), kind)
    assert difference(images.read(data).pixels, picture("tree")) < 3


def test_sixteen_bit_grey_is_scaled_not_clipped():
    grey = np.asarray(Image.fromarray(picture("tree")).convert("L"))
    pixels = images.read(encoded(Image.fromarray(grey.astype(np.uint16) * 257), "PNG")).pixels
    assert np.array_equal(pixels, np.dstack([grey] * 3))


def test_transparent_counts_as_white():
    assert (images.read(np.zeros((4, 4, 4), np.uint8)).pixels == 255).all()


def test_a_large_jpeg_gives_landmarks_in_its_own_pixels(model):
    large = encoded(Image.fromarray(picture("tree")).resize((5120, 3840)), "JPEG")
    assert images.read(large).scale > 1
    small, found = (model.embed(source).body[:, :2] for source in (picture("tree"), large))
    assert np.abs(found / 8 - small).mean() < 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html></html>", "not a picture"),
        (jpeg(picture("tree"))[:3000], "truncated"),
        (None, "No such file"),
    ],
    ids=["empty", "web page", "cut short", "missing"],
)
def test_a_broken_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "photo.jpg").write_bytes(content)
    with pytest.raises(fsct.ImageError, match=rf"photo\.jpg.*{cause}"):
        images.read(tmp_path / "photo.jpg")


def test_too_many_pixels_are_refused_and_pillows_limit_is_left_alone():
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(fsct.ImageError, match="300 megapixels"):
        images.read(b"P5 20000 20000 255 ")
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    "array",
    [np.zeros((9, 9, 3)), np.zeros((3, 9, 9), "u1"), np.zeros((0, 9, 3), "u1"), np.zeros(9, "u1")],
)
def test_a_wrong_array_is_told_the_expected_form(array):
    with pytest.raises(fsct.ImageError, match=r"\(height, width, 3\)"):
        images.read(array)


@given(st.integers(1, 900), st.integers(1, 900))
def test_a_blank_picture_of_any_size_has_nobody_in_it(model, height, width):
    embedding = model.embed(np.full((height, width, 3), 127, np.uint8))
    assert embedding.vector is None
    assert max(Image.open(io.BytesIO(embedding.picture)).size) <= 512
