import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions import (
    BUILT_IN,
    REDUCTIONS,
    Setting,
    is_valid,
    original,
    parse_setting,
    render,
    rendered_size,
    unit_step,
)
from laconic.core.reductions.axial import Axial
from laconic.core.search import strides
from tests.toys import noise


@st.composite
def sized_settings(draw):
    width, height = draw(st.integers(1, 512)), draw(st.integers(1, 512))
    left, top = draw(st.integers(0, width - 1)), draw(st.integers(0, height - 1))
    box = left, top, draw(st.integers(left + 1, width)), draw(st.integers(top + 1, height))
    return (width, height), Setting(*box, draw(st.integers(1, max(width, height))), draw(st.integers(1, 256)))


@st.composite
def sizes_with_focus(draw):
    width, height = draw(st.integers(1, 90)), draw(st.integers(1, 90))
    return (width, height), draw(st.none() | st.tuples(st.integers(0, width - 1), st.integers(0, height - 1)))


def shows_no_less(after, before):
    return after.left <= before.left and after.top <= before.top and all(map(int.__ge__, after[2:], before[2:]))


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


@given(sized_settings(), st.sampled_from([BUILT_IN[name].axes for name in REDUCTIONS]), st.sampled_from(strides.Reach))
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


@given(sizes_with_focus(), st.sampled_from(REDUCTIONS), st.integers(1, 30))
def test_a_ladder_only_adds_along_its_own_axes_and_always_holds_the_focus(case, name, steps):
    (size, focus), reduction = case, BUILT_IN[name]
    for before, after in pairwise([reduction.void(size, focus), *reduction.rungs(size, steps, focus)]):
        assert is_valid(size, after)
        assert shows_no_less(after, before)
        assert {axis for axis in before._fields if getattr(before, axis) != getattr(after, axis)} <= {*reduction.axes}
        assert not focus or (before.left <= focus[0] < before.right and before.top <= focus[1] < before.bottom)


def test_a_crop_is_centred_on_the_focus_until_it_meets_an_edge():
    rungs = BUILT_IN["crop"].rungs((512, 384), focus=(400, 100))
    assert rungs[0][:4] == (391, 94, 410, 108)
    assert (rungs[-2].right, rungs[-2].top) == (512, 0)


def test_any_two_axes_make_a_whole_ladder():
    class CropAndColour(Axial):
        window = {0: 0.5, 1: 1}
        levels = {0: 0.2, 1: 1}

    assert CropAndColour().axes == ("left", "top", "right", "bottom", "levels")
    assert len(CropAndColour().ladder(noise((512, 384)))) == 21


@pytest.mark.parametrize("reduction", ["crop", "resolution", "combined"])
def test_a_photo_gets_all_twenty_steps_from_one_pixel(reduction):
    source = noise((512, 384))
    settings = BUILT_IN[reduction].ladder(source)
    assert len(settings) == 21
    assert render(source, settings[0]).size == (1, 1)


def test_colour_has_its_own_short_ladder():
    ladder = BUILT_IN["colour"].ladder(noise((40, 30)))
    assert [setting.levels for setting in ladder] == [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 256]
