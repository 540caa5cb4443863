"""The planner's forecasts, against known variances and the intervals that simulated studies get."""

import numpy as np
import pytest

from benchmarks.planner import study_widths
from benchmarks.planner_worlds import Levels, MadeUp, Size, as_planned
from laconic.analysis.equal_accuracy import compare
from laconic.analysis.planning import outlook, stand_ins
from laconic.analysis.planning.components import split, unexplained
from laconic.analysis.planning.forecast import NoForecast, Sizes
from laconic.core.matched import climb


def test_variance_is_split_by_its_source_in_an_unbalanced_study():
    rng = np.random.default_rng(0)
    photo, person = rng.integers(2000, size=20_000), rng.binomial(3000, rng.random(20_000))
    of_machine = rng.normal(0, 2, (2000, 1))[photo]
    of_people = rng.normal(0, 0.7, (3001, 1))[person] + rng.normal(0, 1, (20_000, 1))
    assert np.ravel(split(of_machine + of_people, photo, person, np.eye(1))) == pytest.approx([4, 0.49, 1], rel=0.15)


@pytest.mark.parametrize("world", [MadeUp(), Levels()], ids=["ladders", "fixed levels"])
def test_a_large_pilot_forecasts_the_widths_of_other_designs(world):
    plan = world.from_pilot(np.random.default_rng(0), Size(150, 500, 16))
    for size in (Size(25, 200, 16), Size(60, 60, 16)):
        planned = plan.widths(as_planned([size])).typical.item()
        assert planned == pytest.approx(np.median(study_widths(world, size, studies=9)), rel=0.2)


def test_the_likely_range_holds_about_four_studies_in_five_and_shrinks_as_the_pilot_grows():
    world, size, rng = MadeUp(), Size(80, 400, 10), np.random.default_rng(0)
    got = study_widths(world, size, studies=20)
    small, large = (
        np.array([world.from_pilot(rng, pilot).widths(as_planned([size])) for _ in range(count)])
        for pilot, count in ((Size(12, 100, 10), 20), (Size(200, 1000, 10), 3))
    )
    (_, low, high), (_, large_low, large_high) = small.swapaxes(0, 1), large.swapaxes(0, 1)
    assert 0.7 < np.mean((low <= got) & (got <= high)) < 0.92
    assert np.median(np.log(large_high / large_low)) < 0.7 * np.median(np.log(high / low))


def test_what_people_share_with_the_machine_is_not_taken_for_disagreement():
    of_machine, noise = np.random.default_rng(0).normal(size=(2, 1000, 1))
    assert unexplained(2 * of_machine + 0.3 * noise, of_machine).item() == pytest.approx(0.09, rel=0.1)


def test_versions_of_an_item_count_for_less_than_as_many_photos():
    """Each of 120 scenes is there four times over."""
    climbs, sizes, attempts = MadeUp().play(rng := np.random.default_rng(0), Size(200, 120, 15))
    climbs = climbs._replace(steps=climbs.steps.repeat(4, axis=1), right=climbs.right.repeat(4, axis=1))
    versions = 4 * attempts.ladders + rng.integers(4, size=3000)
    sizes, attempts = sizes.repeat(4, axis=0), attempts._replace(ladders=versions, items=attempts.ladders)
    got, plan = compare(climbs, sizes, attempts).factor, outlook.on_ladders(climbs, sizes, [attempts])
    as_versions, as_photos = plan.widths(Sizes(np.array([120, 480]), 480, 200, 3000)).typical
    assert as_versions == pytest.approx(np.log(got.high / got.low), rel=0.15)
    assert as_photos < 0.7 * as_versions


def test_more_people_cannot_make_up_for_few_photos():
    plan = MadeUp().from_pilot(np.random.default_rng(0), Size(40, 200, 10))
    few, endless, more_photos = plan.widths(
        as_planned([Size(100, 30, 10), Size(10**6, 30, 10), Size(100, 300, 10)])
    ).typical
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
        attempts = next(stand_ins.on_ladders(climbs, 0, frames, np.arange(200)))
        needed = np.bincount(attempts.ladders, attempts.values)
        return [np.corrcoef(needed, dawn.ravel())[0, 1] for dawn in dawns]

    assert likeness(first, second, blind) == pytest.approx([0, 0.75], abs=0.2)
    assert likeness(first, blind) == pytest.approx([0.5, 0], abs=0.2)
