import csv
import io
import itertools
import struct
import zlib
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from laconic.core.errors import LaconicError
from laconic.core.source import digest, load_source, to_source

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


def test_awkward_images_come_out_upright_and_in_the_right_colours(test_data):
    folder = test_data / "awkward-images"
    rows = list(csv.DictReader((folder / "manifest.tsv").read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 38
    for row in rows:
        source = load_source(folder / row["file"])
        size = np.array([int(row["width"]), int(row["height"])])
        pixels = np.asarray(source)
        corner = pixels[: max(1, source.height // 2), : max(1, source.width // 2)]
        assert (source.mode, source.info) == ("RGB", {}), row["file"]
        assert source.size == pytest.approx(size * min(1, 512 / size.max()), abs=0.5), row["file"]
        for part, column in [(pixels, "mean_srgb_on_white"), (corner, "top_left_quadrant_mean")]:
            expected = [float(value) for value in row[column].split(",")]
            assert part.mean(axis=(0, 1)) == pytest.approx(expected, abs=2), row["file"]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_rotation_is_applied_once(format):
    image = Image.new("RGB", (64, 32), "white")
    image.paste("black", (0, 0, 32, 32))
    exif = Image.Exif()
    exif[0x0112] = 6
    source = load_source(saved(image, format, exif=exif))
    assert source.size == (32, 64)
    assert source.getpixel((16, 8))[0] < 9 < 246 < source.getpixel((16, 56))[0]


@pytest.mark.parametrize(
    ("values", "format"),
    [
        (np.array([[0, 32896, 65535]], np.uint16), "PNG"),
        (np.array([[0, 32896, 65535]], ">u2"), "TIFF"),
        (np.array([[0, 32896, 65535]], np.uint16), "PPM"),
        (np.array([[0, 0.502, 1]], np.float32), "TIFF"),
    ],
)
def test_deep_grey_is_scaled(values, format):
    assert np.asarray(load_source(saved(Image.fromarray(values), format)))[0, :, 0].tolist() == [0, 128, 255]


def test_deep_grey_keeps_its_transparent_value():
    file = saved(Image.fromarray(np.array([[1000, 1001]], np.uint16)), transparency=1000)
    assert np.asarray(load_source(file))[0, :, 0].tolist() == [255, 4]


def test_floats_of_unknown_range_are_refused():
    with pytest.raises(LaconicError, match="white is unknown"):
        load_source(saved(Image.new("F", (2, 2), 900.0), "TIFF"))


@pytest.mark.parametrize(
    ("mode", "colour", "format", "profile"),
    [
        ("L", 90, "JPEG", SRGB),
        ("LA", (90, 255), "PNG", SRGB),
        ("CMYK", (0, 0, 0, 165), "JPEG", SRGB),
        ("RGB", (90, 90, 90), "JPEG", b"damaged"),
    ],
    ids=["grey", "grey and alpha", "cmyk", "damaged"],
)
def test_a_profile_that_does_not_fit_does_no_harm(mode, colour, format, profile):
    source = load_source(saved(Image.new(mode, (8, 8), colour), format, icc_profile=profile))
    assert source.getpixel((0, 0)) == pytest.approx((90, 90, 90), abs=1)


def test_a_callers_image_is_left_alone():
    image = Image.new("RGB", (4, 4))
    image.info["comment"] = "mine"
    assert to_source(image).info == {}
    assert image.info == {"comment": "mine"}


def test_the_digest_follows_the_pixels_not_the_file():
    image = Image.effect_mandelbrot((8, 4), (-2, -1, 1, 1), 20)
    assert digest(load_source(saved(image))) == digest(load_source(saved(image.convert("RGB"), "BMP")))
    assert digest(Image.new("RGB", (8, 4))) != digest(Image.new("RGB", (4, 8)))


@pytest.mark.parametrize("size", [(15_000, 15_000), (60_000, 60_000), (100_000, 1)])
def test_too_many_pixels_are_refused_from_the_header(size):
    png = saved(Image.new("L", (1, 1))).read()
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    with pytest.raises(LaconicError, match="too large"):
        load_source(io.BytesIO(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]))


@given(st.sampled_from(["JPEG", "PNG", "GIF", "WEBP"]), st.floats(0, 0.8))
def test_a_file_cut_short_is_refused(format, share):
    data = saved(Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 50), format).read()
    with pytest.raises(LaconicError, match="not a readable image"):
        load_source(io.BytesIO(data[: int(len(data) * share)]))


def test_awkward_metadata_and_white_at_zero(test_data):
    folder = test_data / "awkward-imports"
    assert load_source(folder / "exif-mistyped/cat/turned.jpg").size == (20, 40)
    assert load_source(folder / "tiff16-white-is-zero/cat/white.tif").getcolors() == [(81, (255, 255, 255))]


def noise(size, mode="RGBA"):
    return Image.frombytes(mode, size, np.random.default_rng(0).bytes(size[0] * size[1] * len(mode)))


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112], exif[0x011A], exif[0x010F] = orientation, 72.0, "A camera"
    return exif


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("size", [(700, 540), (900, 130)])
def test_a_large_photo_shrunk_in_strips_has_the_pixels_of_one_resize(monkeypatch, orientation, size):
    file = saved(noise(size), exif=turned(orientation), compress_level=0)
    upright = ImageOps.exif_transpose(Image.open(file))
    flat = Image.composite(upright.convert("RGB"), Image.new("RGB", upright.size, "white"), upright)
    whole = load_source(file)
    monkeypatch.setattr("laconic.core.source.LARGE_PIXELS", 1000)
    monkeypatch.setattr("laconic.core.source.STRIP_PIXELS", 40_000)
    assert load_source(file).tobytes() == whole.tobytes() == flat.resize(whole.size, Image.Resampling.LANCZOS).tobytes()


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_no_damage_to_exif_costs_the_photo(format):
    exif = turned(6).tobytes()[6:]
    data = saved(noise((8, 4), "RGB"), format, exif=turned(6)).read()
    start = data.index(exif)
    for at, value in itertools.product(range(start, start + len(exif)), (0, 1, 2, 7, 11, 255)):
        assert load_source(io.BytesIO(data[:at] + bytes([value]) + data[at + 1 :])).size in [(8, 4), (4, 8)]


@pytest.mark.parametrize("comment", ["damaged", "very long"])
def test_a_comment_that_pillow_refuses_costs_neither_the_png_nor_its_orientation(comment):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Comment", "word" * (10**6 if comment == "very long" else 1), zip=comment == "very long")
    data = saved(noise((8, 4)), pnginfo=texts, exif=turned(6)).read().replace(b"word", b"ward")
    assert digest(load_source(io.BytesIO(data))) == digest(load_source(saved(noise((8, 4)), exif=turned(6))))


def test_lack_of_memory_is_named(monkeypatch):
    file = saved(Image.new("RGB", (4, 4)))
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load", Mock(side_effect=MemoryError))
    with pytest.raises(LaconicError, match="not enough free memory"):
        load_source(file)


def test_pillows_own_limit_neither_binds_us_nor_is_left_changed(monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert load_source(saved(Image.new("RGB", (9, 9)), "TIFF")).size == (9, 9)
    assert Image.MAX_IMAGE_PIXELS == 10


@pytest.mark.parametrize(("value", "grey"), [(200, 200), (32896, 128)])
def test_wide_integers_hold_eight_or_sixteen_bits(value, grey):
    assert load_source(Image.fromarray(np.full((2, 2), value, np.int32))).getpixel((0, 0)) == (grey,) * 3
