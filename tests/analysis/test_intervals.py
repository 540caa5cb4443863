import numpy as np
import pytest
from scipy import stats

from laconic.analysis import intervals


def crossed(people=30, photos=40, person_sd=0.0, photo_sd=0.0, seed=0):
    rng = np.random.default_rng(seed)
    person, photo = (ids.ravel() for ids in np.indices((people, photos)))
    ease = rng.normal(0, person_sd, people)[person] + rng.normal(0, photo_sd, photos)[photo]
    return ease + rng.normal(size=ease.size) > 0, photo, person


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("right", [0, 69, 160])
def test_one_trial_a_photo_gives_wilsons_interval(right):
    estimate = intervals.share(np.arange(160) < right, np.arange(160))
    wilson = stats.binomtest(right, 160).proportion_ci(method="wilson")
    assert estimate == pytest.approx((right / 160, wilson.low, wilson.high), abs=0.004)


def test_showing_a_photo_again_adds_no_certainty():
    hits, photos = np.arange(50) < 20, np.arange(50)
    assert intervals.share(hits.repeat(4), photos.repeat(4)) == pytest.approx(intervals.share(hits, photos), abs=0.005)


def test_independent_trials_are_not_counted_three_times():
    hits, photos, people = crossed(people=100, photos=100)
    assert width(intervals.share(hits, photos, people)) == pytest.approx(2 * 1.96 * 0.5 / 100, rel=0.2)


@pytest.mark.parametrize("differences", [{"person_sd": 1}, {"photo_sd": 1}])
def test_differences_between_people_or_photos_widen_the_interval(differences):
    assert width(intervals.share(*crossed(**differences))) > 2 * width(intervals.share(*crossed()))


def test_the_order_of_rows_makes_no_difference():
    columns = crossed(person_sd=1, photo_sd=1)
    order = np.random.default_rng(1).permutation(len(columns[0]))
    assert intervals.share(*(column[order] for column in columns)) == intervals.share(*columns)


@pytest.mark.parametrize("estimator", [intervals.share, intervals.median])
@pytest.mark.parametrize("size", [{"people": 4}, {"photos": 4}])
def test_too_few_people_or_photos_give_a_value_without_an_interval(estimator, size):
    value, low, high = estimator(*crossed(**size))
    assert np.isfinite(value) and np.isnan(low) and np.isnan(high)


@pytest.mark.parametrize("estimator", [intervals.share, intervals.median])
def test_nothing_gives_nothing(estimator):
    assert np.isnan(estimator([], [])).all()


def test_median_of_independent_values_agrees_with_the_order_statistics():
    values = np.random.default_rng(0).lognormal(size=400)
    exact = stats.quantile_test(values).confidence_interval()
    expected = (np.median(values), exact.low, exact.high)
    assert intervals.median(values, np.arange(400)) == pytest.approx(expected, rel=0.03)


def test_dealing_a_crowd_into_lots_keeps_the_intervals_width(monkeypatch):
    trials = crossed(people=1500, photos=6, person_sd=2)
    in_lots = width(intervals.share(trials[0], np.arange(9000) % 700, trials[2]))
    monkeypatch.setattr(intervals, "MOST_CLUSTERS", 2000)
    assert in_lots == pytest.approx(width(intervals.share(trials[0], np.arange(9000) % 700, trials[2])), rel=0.1)
