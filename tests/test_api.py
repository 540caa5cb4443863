import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from laconic import api
from laconic.core.entropy import png_bytes
from tests.toys import Hue, noise

HUE = api.load_classifier(Hue(), ["red", "green", "blue"])
PHOTO = noise((40, 30))


def test_a_file_an_image_and_an_array_give_the_same_result(tmp_path):
    PHOTO.save(file := tmp_path / "photo.png")
    forms = PHOTO, np.asarray(PHOTO), file, str(file), io.BytesIO(file.read_bytes())
    first, *others = (api.minimise(form, " Red", HUE, "Color") for form in forms)
    assert all(other == first for other in others)
    assert (first.label, first.model, first.reduction) == ("red", "Hue", "colour")
    assert first.minimal.image == api.reduce(PHOTO, first.minimal.setting)
    assert first.minimal.ratio == png_bytes(first.minimal.image) / png_bytes(PHOTO)


def test_results_come_in_order_and_show_as_pictures_even_without_an_image():
    results = list(api.minimise_many([(PHOTO, "red"), (PHOTO, "blue")], HUE, ["combined", "colour"]))
    assert [(each.label, each.reduction, bool(each.minimal)) for each in results] == [
        ("red", "combined", True),
        ("red", "colour", True),
        ("blue", "combined", False),
        ("blue", "colour", False),
    ]
    found, wrong = (Image.open(io.BytesIO(each._repr_png_())) for each in results[::2])
    last_panel = found.width - 132, 132
    assert found.getpixel(last_panel) != wrong.getpixel(last_panel) == (128, 128, 128)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PHOTO, "mauve", HUE), "mauve"),
        ((PHOTO, "red", HUE, "smudge"), "no reduction called"),
        ((np.zeros((9, 9, 3)), "red", HUE), "uint8"),
        ((np.zeros((3, 9, 9), np.uint8), "red", HUE), "shape"),
        (("missing.jpg", "red", HUE), "missing.jpg"),
        ((Image.new("RGB", (0, 0)), "red", HUE), "no pixels"),
        ((PHOTO, "red", len), "not a classifier"),
    ],
)
def test_bad_arguments_say_why(arguments, message):
    with pytest.raises(api.LaconicError, match=message):
        api.minimise(*arguments)


def test_a_photo_that_cannot_be_read_costs_none_of_the_results_before_it():
    results = api.minimise_many([(PHOTO, "red")] * 5 + [("missing.jpg", "red")], HUE, "colour")
    assert [next(results).label for _ in range(5)] == ["red"] * 5
    with pytest.raises(api.LaconicError, match=r"missing\.jpg"):
        next(results)


def test_an_image_cut_short_and_a_missing_class_table_say_why():
    PHOTO.save(file := io.BytesIO(), "PNG")
    with pytest.raises(api.LaconicError, match="truncated"):
        api.reduce(Image.open(io.BytesIO(file.getvalue()[:500])))
    with pytest.raises(api.LaconicError, match=r"nowhere\.tsv cannot be read"):
        api.load_classifier(Hue(), "nowhere.tsv")


def test_importing_leaves_pillows_limit_alone():
    code = "from PIL import Image as I; was = I.MAX_IMAGE_PIXELS; import laconic.api; assert I.MAX_IMAGE_PIXELS == was"
    subprocess.run([sys.executable, "-c", code], check=True)
