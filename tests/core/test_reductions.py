import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions import AXES, Setting, is_valid, original, parse_setting, render, rendered_size, unit_step
from laconic.core.search import strides
from tests.toys import noise


@st.composite
def sized_settings(draw):
    width, height = draw(st.integers(1, 512)), draw(st.integers(1, 512))
    left, top = draw(st.integers(0, width - 1)), draw(st.integers(0, height - 1))
    box = left, top, draw(st.integers(left + 1, width)), draw(st.integers(top + 1, height))
    return (width, height), Setting(*box, draw(st.integers(1, max(width, height))), draw(st.integers(1, 256)))


def half_up(value):
    return math.floor(value + Fraction(1, 2))


def test_the_original_changes_nothing():
    source = noise((31, 17))
    assert render(source, original(source.size)) == source


@given(sized_settings())
def test_sides_are_rounded_half_up(case):
    size, setting = case
    sides = setting.right - setting.left, setting.bottom - setting.top
    expected = tuple(max(1, half_up(Fraction(side * setting.scale, max(size)))) for side in sides)
    assert render(Image.new("RGB", size), setting).size == expected
    assert tuple(strides.sizes(np.array([setting]), max(size))[0]) == expected


@given(st.integers(2, 256))
def test_each_value_goes_to_the_nearest_level(levels):
    ramp = Image.fromarray(np.arange(256, dtype=np.uint8)[None]).convert("RGB")
    gap = Fraction(255, levels - 1)
    expected = [[half_up(half_up(value / gap) * gap)] * 3 for value in range(256)]
    assert np.asarray(render(ramp, Setting(0, 0, 256, 1, 256, levels)))[0].tolist() == expected


def test_cropping_comes_before_resolution_and_that_before_colour():
    source = Image.fromarray(np.uint8([[255, 0, 200, 255]])).convert("RGB")
    # The mean of 0 and 200 comes first: with two levels, the other order would give grey.
    assert render(source, Setting(1, 0, 3, 1, 2, 2)).getcolors() == [(1, (0, 0, 0))]
    assert render(source, Setting(0, 0, 4, 1, 4, 1)).getcolors() == [(4, (128, 128, 128))]


@given(sized_settings(), st.sampled_from(Setting._fields))
def test_a_unit_step_is_the_nearest_setting_that_takes_something_away(case, axis):
    size, setting = case
    value = getattr(setting, axis)
    values = range(value + 1, 512) if axis in ("left", "top") else range(value - 1, 0, -1)
    valid = (each for each in (setting._replace(**{axis: v}) for v in values) if is_valid(size, each))
    smaller = (each for each in valid if axis == "levels" or rendered_size(size, each) != rendered_size(size, setting))
    assert unit_step(size, setting, axis) == next(smaller, None)


@given(sized_settings(), st.sampled_from(list(AXES.values())), st.sampled_from(strides.Reach))
def test_every_stride_is_gradual_and_smaller(case, axes, reach):
    size, start = case
    for end in (Setting(*row) for row in strides.strides(start, max(size), axes, reach).tolist()):
        assert is_valid(size, end)
        assert {axis for axis in Setting._fields if getattr(end, axis) != getattr(start, axis)} <= set(axes)
        kept = math.prod(rendered_size(size, end)) / math.prod(rendered_size(size, start)), end.levels / start.levels
        assert 0.6 <= min(kept) < 1 >= max(kept)


@pytest.mark.parametrize("text", ["", "1,2,3", "0,0,9,9,9,x", "0,0,9,9,9,2.5", "0,0,9,9,9,9,9"])
def test_a_malformed_setting_is_refused(text):
    with pytest.raises(LaconicError, match="six whole numbers"):
        parse_setting(text)
