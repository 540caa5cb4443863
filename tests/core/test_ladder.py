from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from laconic.core import steering
from laconic.core.ladder import ladder, void
from laconic.core.reductions import AXES, REDUCTIONS, is_valid, original, render

sizes = st.tuples(st.integers(1, 90), st.integers(1, 90))
reductions = st.sampled_from(REDUCTIONS)


def noise(size):
    return Image.fromarray(np.random.default_rng(1).integers(0, 256, (size[1], size[0], 3), dtype=np.uint8))


def shows_no_less(after, before):
    return after.left <= before.left and after.top <= before.top and all(map(int.__ge__, after[2:], before[2:]))


@given(sizes, reductions, st.integers(1, 30))
def test_a_ladder_climbs_from_void_to_original_and_each_frame_is_new(size, reduction, steps):
    source = noise(size)
    settings = ladder(source, reduction, steps)
    assert render(source, settings[0]) == render(source, void(size, reduction))
    assert settings[-1] == original(size)
    assert len(settings) <= steps + 1
    for before, after in pairwise(settings):
        assert is_valid(size, after)
        assert shows_no_less(after, before)
        assert render(source, after) != render(source, before)
        assert {axis for axis in before._fields if getattr(before, axis) != getattr(after, axis)} <= {*AXES[reduction]}


@pytest.mark.parametrize("reduction", ["crop", "resolution", "combined"])
def test_a_photo_gets_all_twenty_steps_from_one_pixel(reduction):
    source = noise((512, 384))
    settings = ladder(source, reduction)
    assert len(settings) == 21
    assert render(source, settings[0]).size == (1, 1)


def test_colour_has_its_own_short_ladder():
    assert [setting.levels for setting in ladder(noise((40, 30)), "colour")] == [1, 2, 3, 4, 5, 6, 8, 12, 16, 32, 256]


@given(sizes, reductions, st.integers(1, 30), st.randoms(use_true_random=False))
def test_steering_in_any_order_reaches_the_original(size, reduction, steps, luck):
    setting, moves_made = void(size, reduction), 0
    while moves := steering.open_moves(size, setting):
        before, setting = setting, steering.steer(size, reduction, steps, setting, luck.choice(moves))
        moves_made += 1
        assert setting != before
        assert is_valid(size, setting)
        assert shows_no_less(setting, before)
    assert setting == original(size)
    assert moves_made <= steering.most_moves(size, reduction, steps)


def test_steering_finds_a_subject_at_the_edge():
    size = (512, 384)
    setting = void(size, "crop")
    while "left" in steering.open_moves(size, setting):
        setting = steering.steer(size, "crop", 20, setting, "left")
    assert setting.left == 0
    assert setting.right < 280
    assert 10 < setting.bottom - setting.top < 40
