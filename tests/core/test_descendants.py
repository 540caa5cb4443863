from math import prod

import numpy as np
import pytest
from PIL import Image

from laconic.core.descendants import DESCENDANTS, descendant_origin, descendants, split_origin
from laconic.core.reductions import Grade, Setting, is_blank, is_valid, original, render, rendered_size

SIZE = (200, 100)


def test_four_corners_keep_four_fifths_of_each_side_and_the_fifth_has_four_fifths_of_the_resolution():
    assert descendants(SIZE, Setting(10, 20, 60, 50, 100, 4)) == {
        "top-left": (10, 20, 50, 44, 100, 4),
        "top-right": (20, 20, 60, 44, 100, 4),
        "bottom-left": (10, 26, 50, 50, 100, 4),
        "bottom-right": (20, 26, 60, 50, 100, 4),
        "lower-resolution": (10, 20, 60, 50, 80, 4),
    }


def test_a_crop_is_that_corner_of_the_image():
    source = Image.fromarray(np.random.default_rng(1).integers(256, size=(100, 200, 3), dtype=np.uint8))
    image = Setting(10, 20, 60, 50, 200, 4)
    pixels, five = np.asarray(render(source, image)), descendants(SIZE, image)
    assert np.array_equal(render(source, five["top-right"]), pixels[:24, 10:])
    assert np.array_equal(render(source, five["bottom-left"]), pixels[6:, :40])


@pytest.mark.parametrize(
    "image",
    [
        Setting(0, 0, 2, 50, 200, 256),  # its left and right crops would be the same
        Setting(0, 0, 200, 100, 2, 256),  # two pixels, which four fifths rounds back to
        Setting(0, 0, 100, 100, 3, 256),  # 2 × 2, with descendants of one pixel
        Setting(0, 0, 200, 100, 200, 1),
        Grade("blur", 8),
    ],
)
def test_some_images_have_none(image):
    assert descendants(SIZE, image) == {}


def test_the_smallest_crop_with_descendants_is_three_pixels_a_side():
    assert len(descendants(SIZE, Setting(5, 5, 8, 8, 200, 256))) == 5


def test_any_image_has_five_sound_descendants_or_none():
    luck, counts = np.random.default_rng(2), []
    for _ in range(2000):
        (left, right), (top, bottom) = (sorted(luck.choice(side + 1, 2, replace=False).tolist()) for side in SIZE)
        image = Setting(left, top, right, bottom, int(200 ** luck.random()), int(luck.integers(1, 9)))
        five = descendants(SIZE, image).values()
        counts.append(len(set(five)))
        for each in five:
            assert is_valid(SIZE, each) and not is_blank(SIZE, each)
            assert left <= each.left and top <= each.top and each.right <= right and each.bottom <= bottom
            assert prod(rendered_size(SIZE, each)) < prod(rendered_size(SIZE, image))
    assert set(counts) == {0, 5}
    assert tuple(descendants(SIZE, original(SIZE))) == DESCENDANTS


def test_an_origin_splits_only_at_a_descendants_name():
    assert split_origin(descendant_origin("a > b (confident)", "top-left")) == ("a > b (confident)", "top-left")
    assert split_origin("a > b") == ("a > b", "")
    assert split_origin("top-left") == ("top-left", "")
