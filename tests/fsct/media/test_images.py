import io
import json
import re
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFile

import fsct
from fsct.media import images
from tests import forms
from tests.forms import encoded
from tests.support import picture

PHOTO = Image.fromarray(picture("triangle")).reduce(4)


def difference(a, b):
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIC"])
def test_photos_are_read_upright(kind):
    for orientation in forms.STORED:
        data = forms.turned(PHOTO, kind, orientation)
        assert difference(images.read(data).pixels, PHOTO) < 3
        opened = Image.open(io.BytesIO(data))
        for _ in range(2):  # the caller's image stays as it was
            assert difference(images.read(opened).pixels, PHOTO) < 3


def test_a_tag_of_the_wrong_type_does_not_hide_the_orientation():
    (exif := Image.Exif()).update({0x0112: 6, 0x010F: "Phone"})
    maker, resolution = struct.pack(">HH", 0x010F, 2), struct.pack(">HH", 0x011A, 2)
    odd = exif.tobytes().replace(maker, resolution)
    assert resolution in odd
    data = encoded(PHOTO.transpose(forms.STORED[6]), "PNG", exif=odd)
    assert difference(images.read(data).pixels, PHOTO) == 0


def test_every_form_gives_the_same_label_and_joints(library, tmp_path):
    paths = forms.write(tmp_path, forms.same())
    clean = library.classify(paths[0]).landmarks
    for path in paths:
        images.check(path)
        result, (scale, drop) = library.classify(path), forms.MOVED.get(path.name, (1, 0))
        assert result.label == "tree", path.name
        assert np.abs(result.landmarks / scale - (0, drop) - clean).mean() < 4, path.name


def test_an_avif_file_under_the_general_brand_is_not_taken_for_heic():
    data = encoded(PHOTO, "AVIF")
    assert difference(images.read(data[:8] + b"mif1" + data[12:]).pixels, PHOTO) < 3


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [("PNG", "u2", 65535), ("PNG", "u2", 4095), ("TIFF", "i4", 255), ("TIFF", "f4", 1)],
)
def test_deep_grey_is_scaled_not_clipped(kind, dtype, white):
    grey = np.asarray(PHOTO.convert("L"))
    data = encoded(Image.fromarray((grey * (white / 255)).astype(dtype)), kind)
    assert np.array_equal(images.read(data).pixels, np.dstack([grey] * 3))


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P", "L", "RGB", "I;16"])
def test_transparent_counts_as_white(mode):
    key = {} if "A" in mode else {"transparency": (0, 0, 0) if mode == "RGB" else 0}
    assert (images.read(encoded(Image.new(mode, (4, 4)), "PNG", **key)).pixels == 255).all()


@pytest.mark.parametrize("reader", [images.read, images.check])
def test_a_broken_file_is_named_with_its_cause(tmp_path, reader):
    forms.write(tmp_path, forms.broken())
    for name, (_, cause) in (forms.broken() | {"lost.jpg": (None, "No such file")}).items():
        with pytest.raises(fsct.ImageError, match=f"{name}: .*{cause}"):
            reader(tmp_path / name)


def test_a_pil_image_whose_file_is_closed_is_explained(tmp_path):
    PHOTO.save(tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as opened:
        pass
    with pytest.raises(fsct.ImageError, match="closed"):
        images.read(opened)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP"])
@given(st.dictionaries(st.integers(0, 199), st.integers(0, 255), min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(kind, damage):
    data = bytearray(forms.turned(PHOTO, kind, 6))
    for place, byte in damage.items():
        data[place] = byte
    try:
        pixels = images.read(bytes(data), 10**6).pixels
    except fsct.ImageError:
        return
    assert (pixels.dtype, pixels.shape[2:]) == (np.uint8, (3,))


def test_checking_a_whole_jpeg_or_png_decodes_nothing(tmp_path, monkeypatch):
    paths = forms.write(tmp_path, {kind: encoded(PHOTO, kind) for kind in ("JPEG", "PNG")})
    decoded = []
    monkeypatch.setattr(ImageFile.ImageFile, "load", decoded.append)
    for path in paths:
        images.check(path)
    assert decoded == []


CAPPED = """
import json, resource, sys
import psutil
from fsct import ImageError
from fsct.media import images

room = psutil.Process().memory_info().vms + 100 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (room, room))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sys.argv[1:]:
    try:
        pixels, scale = images.read(path)
        print(json.dumps([*pixels.shape, scale]))
    except ImageError as error:
        print(json.dumps(str(error).rpartition(": ")[2]))
"""


def posing_as(width, height):
    """Files whose headers claim that size."""
    jpeg, png, gif, bmp = (encoded(PHOTO, kind) for kind in ("JPEG", "PNG", "GIF", "BMP"))
    at = jpeg.index(b"\xff\xc0") + 5
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return {
        f"{width}.jpg": jpeg[:at] + struct.pack(">HH", height, width) + jpeg[at + 4 :],
        f"{width}.png": png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:],
        f"{width}.gif": gif[:6] + struct.pack("<HH", width, height) + gif[10:],
        f"{width}.bmp": bmp[:18] + struct.pack("<ii", width, height) + bmp[26:],
    }


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_in_100_mb_phone_photos_are_read_and_larger_ones_refused(tmp_path):
    contents = {
        "48.jpg": encoded(Image.new("RGB", (8000, 6000)), "JPEG"),
        "200.jpg": encoded(Image.new("L", (16320, 12240)), "JPEG"),
        "200.png": posing_as(16320, 12240)["16320.png"],
    }
    paths = forms.write(tmp_path, contents | posing_as(17400, 17400) | posing_as(65000, 65000))
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert list(map(json.loads, done.stdout.splitlines())) == [
        [1500, 2000, 3, 4],
        [1530, 2040, 3, 8],
        "too large for the memory that is free",
        *["larger than 300 megapixels"] * 8,
    ], done.stderr


def test_pillows_own_limit_is_left_alone():
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(fsct.ImageError, match="300 megapixels"):
        images.read(b"P5 30000 30000 255 ")
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_low_limit_does_not_reach_other_threads_pictures(monkeypatch):
    limits, opener = [], Image.open
    monkeypatch.setattr(
        Image, "open", lambda *a, **k: limits.append(Image.MAX_IMAGE_PIXELS) or opener(*a, **k)
    )
    with pytest.raises(fsct.ImageError, match="larger than"):
        images.read(encoded(PHOTO, "PNG"), 100)
    assert limits == [Image.MAX_IMAGE_PIXELS]


def run(script, *arguments):
    return subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)


READING = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1].split()))
from fsct import ImageError
from fsct.media import images

for path in sys.argv[2:]:
    try:
        print(images.read(path).pixels.shape)
    except ImageError as error:
        print(error)
"""


def test_a_heic_with_garbled_metadata_does_not_crash_the_process(tmp_path):
    (exif := Image.Exif()).update({0x010F: "Phone"})
    whole = encoded(PHOTO, "HEIC", exif=exif.tobytes(), xmp=b"<x/>")
    garbled = {
        f"{i}.heic": whole.replace(text, text[:-1] + b"\xb5", 1)
        for i, text in enumerate([b"Exif", b"application/rdf+xml"])
    }
    for line in run(READING, "", *forms.write(tmp_path, garbled)).splitlines():
        assert line == "(120, 160, 3)" or line.endswith("damaged or cut off")


def test_without_its_extra_heic_gives_the_install_command_and_avif_is_read(tmp_path):
    avif = encoded(PHOTO, "AVIF")
    contents = {"a.jpg": encoded(PHOTO, "HEIC"), "b": avif, "c": avif[:8] + b"mif1" + avif[12:]}
    refusal, *shapes = run(READING, "pillow_heif", *forms.write(tmp_path, contents)).splitlines()
    assert re.search(r'a\.jpg: .*HEIC.*pip install "\.\[heif\]"', refusal)
    assert shapes == ["(120, 160, 3)"] * 2


JPEGS = [
    {},
    {"progressive": True},
    {"restart_marker_blocks": 4},
    {"optimize": True, "quality": 98, "subsampling": 0},
]


@pytest.mark.parametrize("options", JPEGS)
@pytest.mark.parametrize("missing", [1, 2])
def test_a_jpeg_that_lacks_only_its_end_marker_is_read(tmp_path, options, missing):
    whole = encoded(PHOTO, "JPEG", **options)
    (path,) = forms.write(tmp_path, {"a.jpg": whole[:-missing]})
    images.check(path)
    assert np.array_equal(images.read(path).pixels, images.read(whole).pixels)
    assert not ImageFile.LOAD_TRUNCATED_IMAGES


@pytest.mark.parametrize("options", JPEGS)
@given(share=st.floats(0.01, 0.98))
def test_a_jpeg_that_lacks_any_of_its_picture_is_refused(options, share):
    whole = encoded(PHOTO, "JPEG", **options)
    with pytest.raises(fsct.ImageError):
        images.read(whole[: round(share * len(whole))])


@pytest.mark.parametrize("options", JPEGS)
def test_a_jpeg_that_is_cut_between_two_of_its_parts_is_refused(options):
    whole = encoded(PHOTO, "JPEG", **options)
    for marker in re.finditer(rb"\xff[\xc4\xd0-\xd7\xda]", whole):
        with pytest.raises(fsct.ImageError):
            images.read(whole[: marker.start()])


@pytest.mark.parametrize("name", ["a.jp2", "a.j2k", "a.TGA", "a.qoi", "a.pcx"])
def test_rarer_formats_are_read(tmp_path, name):
    PHOTO.save(tmp_path / name)
    assert difference(images.read(tmp_path / name).pixels, PHOTO) == 0


def test_a_path_may_start_at_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    PHOTO.save(tmp_path / "a.png")
    assert difference(images.read("~/a.png").pixels, PHOTO) == 0


def test_grey_rgba_and_strided_arrays_give_the_same_result(library):
    rgb = picture("tree")
    clean = library.classify(rgb)
    for array in (
        rgb.mean(2).astype(np.uint8),
        np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)]),
        rgb[..., ::-1].copy()[..., ::-1],
        np.asfortranarray(rgb),
        rgb.repeat(2, 1)[:, ::2],
    ):
        for result in (library.classify(array), library.tracker().update(array, 0)):
            assert result.label == "tree"
            assert np.abs(result.landmarks - clean.landmarks).mean() < 8


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((9, 9, 3), "f4"), ((9, 9), "u2"), ((3, 9, 9), "u1"), ((1, 9, 9, 3), "u1"), ((0, 9, 3), "u1")],
)
def test_a_wrong_array_is_told_the_expected_form(shape, dtype):
    with pytest.raises(fsct.ImageError, match=r"uint8 array of shape \(height, width, 3\)"):
        images.read(np.zeros(shape, dtype))


@given(st.integers(1, 900), st.integers(1, 900))
def test_a_blank_picture_of_any_size_has_nobody_in_it(model, height, width):
    embedding = model.embed(np.full((height, width, 3), 127, np.uint8))
    assert embedding.vector is None
    assert max(Image.open(io.BytesIO(embedding.picture)).size) <= 512
