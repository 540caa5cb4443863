import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from laconic.core.reductions import box_filter
from laconic.core.reductions.graded import random_bytes

sides = st.integers(1, 90).flatmap(lambda side: st.tuples(st.just(side), st.integers(1, side)))


def picture(width, height):
    return Image.frombytes("RGB", (width, height), random_bytes(1, width * height * 3).tobytes())


@given(sides)
def test_our_arithmetic_is_pillows(side):
    before, after = side
    for image, size in ((picture(before, 3), (after, 3)), (picture(3, before), (3, after))):
        assert box_filter._by_hand(image, size) == image.resize(size, Image.Resampling.BOX)


@pytest.mark.parametrize("pillow_has_changed", [False, True])
def test_the_pixels_are_those_of_release_0_1_0_whatever_pillow_does(monkeypatch, request, pillow_has_changed):
    request.addfinalizer(box_filter.pillow_agrees.cache_clear)
    box_filter.pillow_agrees.cache_clear()
    if pillow_has_changed:
        resize = Image.Image.resize
        monkeypatch.setattr(Image.Image, "resize", lambda image, size, _: resize(image, size, Image.Resampling.HAMMING))
    shrunk = box_filter.shrink(picture(90, 60), (21, 14)), box_filter.shrink(picture(30, 90), (7, 21))
    assert hashlib.sha256(b"".join(image.tobytes() for image in shrunk)).hexdigest()[:16] == "7ef8620731f8b6c6"
    assert box_filter.pillow_agrees() != pillow_has_changed
