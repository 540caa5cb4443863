"""What every reduction must do. A new one is tested here as soon as it is in BUILT_IN."""

import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.domain.design.starter import FOLDER
from laconic.core.entropy import png_bytes
from laconic.core.reductions import (
    BUILT_IN,
    Graded,
    is_blank,
    is_valid,
    parse_setting,
    plugins,
    rendered_size,
    setting_from,
)
from laconic.core.reductions.measures import Frame
from laconic.core.reductions.settings import is_name
from laconic.core.source import load_source
from tests import toy_reductions
from tests.toys import noise

PLUG_INS = [plugins.Plugin(make.__name__.lower(), make, "") for make in (toy_reductions.Fog, toy_reductions.Speckle)]
sizes = st.tuples(st.integers(1, 60), st.integers(1, 60))
pytestmark = pytest.mark.parametrize("reduction", [*BUILT_IN.values(), *PLUG_INS], ids=lambda each: each.name)


@pytest.fixture(scope="module")
def photo():
    return load_source(FOLDER / "bear" / "polar_bear_tundra.jpg").reduce(2)


def test_it_says_what_it_is(reduction):
    assert is_name(reduction.name)
    assert reduction.description and reduction.measures
    assert bool(reduction.unit) == isinstance(reduction, Graded) != bool(reduction.axes)


@settings(max_examples=15)
@given(sizes, st.integers(1, 30))
def test_its_ladder_climbs_from_a_blank_to_the_original_and_each_frame_is_new(reduction, size, steps):
    source = noise(size)
    frames = reduction.frames(source, steps)
    ladder, images = list(frames), list(frames.values())
    assert len(ladder) <= steps + 1
    assert is_blank(size, reduction.void(size))
    assert images[0] == reduction.render(source, reduction.void(size))
    assert (ladder[-1], images[-1]) == (reduction.original(size), source)
    assert all(before != after for before, after in pairwise(images))
    for setting, image in frames.items():
        assert is_valid(size, setting)
        assert (image.mode, image.size) == ("RGB", rendered_size(size, setting))
        assert reduction.render(source, setting) == image
    assert source == noise(size)


def test_its_settings_survive_text_and_json(reduction):
    for setting in [reduction.void((512, 512)), *reduction.rungs((512, 512), 50)]:
        assert parse_setting(str(setting)) == setting == setting_from(json.loads(json.dumps(setting)))
        assert len(str(setting)) <= 30  # the database's columns
        assert reduction.describe((512, 512), setting)


def test_unit_steps_lead_from_the_original_to_a_blank(reduction):
    size = (9, 7)
    path = [reduction.original(size)]
    while steps := reduction.unit_steps(size, path[-1]):
        assert all(is_valid(size, step) and step not in path for step in steps)
        path.append(steps[0])
    assert is_blank(size, path[-1])


def test_its_measures_rise_along_the_ladder_of_a_real_photo(reduction, photo):
    whole = png_bytes(photo)
    frames = [Frame(photo.size, at, png_bytes(image), whole) for at, image in reduction.frames(photo).items()]
    for measure in reduction.measures:
        amounts = np.array([measure.of(frame) for frame in frames[1:]])
        assert amounts.min() > 0  # geometric means are taken
        assert (np.diff(amounts) > 0).mean() >= 0.85, measure.name  # bytes dip here and there
        assert amounts[-1] > 2 * amounts[0]
