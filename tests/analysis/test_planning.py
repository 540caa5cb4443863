"""The planner's forecasts, against known variances and the intervals that simulated studies get."""

import numpy as np
import pytest

from benchmarks.planner import true_width
from benchmarks.planner_worlds import Levels, MadeUp, Size
from laconic.analysis.planning import stand_ins
from laconic.analysis.planning.components import split
from laconic.analysis.planning.forecast import NoForecast
from laconic.core.matched import climb


def test_variance_is_split_by_its_source_in_an_unbalanced_study():
    rng = np.random.default_rng(0)
    photo, person = rng.integers(2000, size=20_000), rng.binomial(3000, rng.random(20_000))
    of_machine = rng.normal(0, 2, (2000, 1))[photo]
    of_people = rng.normal(0, 0.7, (3001, 1))[person] + rng.normal(0, 1, (20_000, 1))
    assert np.ravel(split(of_machine, of_people, photo, person, 0.6)) == pytest.approx([4, 0.49, 1], rel=0.15)


@pytest.mark.parametrize("world", [MadeUp(), Levels()], ids=["ladders", "fixed levels"])
def test_a_large_pilot_forecasts_the_widths_of_other_designs(world):
    forecast = world.from_pilot(np.random.default_rng(0), Size(150, 500, 16))
    for size in (Size(25, 200, 16), Size(60, 60, 16)):
        planned = forecast.widths(size.photos, size.people, size.people * size.trials_each).item()
        assert planned == pytest.approx(true_width(world, size, studies=9), rel=0.2)


def test_more_people_cannot_make_up_for_few_photos():
    forecast = MadeUp().from_pilot(np.random.default_rng(0), Size(40, 200, 10))
    few, endless, more_photos = forecast.widths([30, 30, 300], [100, 10**6, 100], [1000, 10**7, 1000])
    assert few > endless > 0.85 * few and more_photos < 0.55 * few


def test_a_machine_that_is_never_as_accurate_has_no_forecast():
    with pytest.raises(NoForecast, match="never as accurate"):
        MadeUp(evidence=1, accuracy=2).from_pilot(np.random.default_rng(0), Size(20, 50, 10))


def test_a_classifier_is_not_compared_with_a_copy_of_itself_or_with_a_blind_one():
    rng, frames = np.random.default_rng(0), np.tile(np.arange(21.0), (200, 1))
    dawns = rng.integers(2, 19, (2, 200, 1))
    first, second = (climb(frames >= dawn, frames >= dawn) for dawn in dawns)
    blind = climb(frames, frames < 0)

    def likeness(*climbs):
        attempts = stand_ins.on_ladders(climbs, 0, frames)
        needed = np.bincount(attempts.ladders, attempts.values)
        return [np.corrcoef(needed, dawn.ravel())[0, 1] for dawn in dawns]

    assert likeness(first, second, blind) == pytest.approx([0, 1], abs=0.2)
    assert likeness(first, blind) == pytest.approx([0.5, 0], abs=0.2)
