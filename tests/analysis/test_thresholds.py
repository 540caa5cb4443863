import numpy as np
import pytest
from scipy import optimize, special

from laconic.analysis.levels import psychometric
from laconic.analysis.levels.thresholds import Bound, Scale, ratio, threshold

LEVELS, CHANCE = 2.0 ** np.arange(8), 0.1


def crowd(seed=0, people=40, photos=48):
    luck = np.random.default_rng(seed)
    person, photo = (each.ravel() for each in np.indices((people, photos)))
    amounts = LEVELS[(person + photo) % len(LEVELS)]

    def answers(midpoint, ceiling=0.95):
        return luck.random(len(amounts)) < CHANCE + (ceiling - CHANCE) * special.expit(2.5 * np.log(amounts / midpoint))

    return Scale.of(amounts, amounts, CHANCE), amounts, answers, (photo, person)


@pytest.mark.parametrize("seed", range(8))
def test_the_fit_is_as_likely_as_a_general_optimisers(seed):
    luck, x = np.random.default_rng(seed), np.log(LEVELS)
    truth = psychometric.Curve(luck.uniform(1, 4), luck.uniform(1, 5), luck.uniform(0.5, 1))
    trials = np.full(len(x), 60.0)
    hits = luck.binomial(60, psychometric.accuracy_at(x, truth, CHANCE)).astype(float)

    def cost(values):
        p = psychometric.accuracy_at(x, psychometric.Curve(*values), CHANCE)
        return -(hits * np.log(p) + (trials - hits) * np.log1p(-p)).sum()

    theirs = optimize.minimize(cost, truth, method="Nelder-Mead", bounds=[(-2, 7), (0.5, 20), (0.2, 1 - 1e-6)])
    assert cost(psychometric.fit(x, hits, trials, CHANCE, (x[0], x[-1]))) <= theirs.fun + 1e-2


@pytest.mark.parametrize("seed", range(40))
def test_a_fit_to_few_trials_is_followed_to_its_peak(seed):
    luck, x = np.random.default_rng(seed), np.linspace(0, 1, 5)
    trials = np.full(len(x), 5.0)
    hits = luck.binomial(5, psychometric.accuracy_at(x, psychometric.Curve(0.5, 10, 0.9), 1 / 3)).astype(float)

    def cost(values):
        p = psychometric.accuracy_at(x, psychometric.Curve(*values), 1 / 3)
        return -(hits * np.log(p) + (trials - hits) * np.log1p(-p)).sum()

    ours = psychometric.fit(x, hits, trials, 1 / 3, (0, 1))
    theirs = optimize.minimize(cost, ours, bounds=[(-0.5, 1.5), (2, 24), (0.34, 1 - 1e-6)], tol=1e-13)
    assert ours.midpoint == pytest.approx(theirs.x[0], abs=1e-3)


def test_a_threshold_and_a_ratio_are_recovered():
    scale, amounts, answers, clusters = crowd()
    people, machine = (scale.features(amounts, answers(midpoint)) for midpoint in (8, 20))
    found, factor = threshold(scale, people, *clusters), ratio(scale, machine, people, *clusters)
    assert 6 < found.estimate.low < 8 < found.estimate.high < 10
    assert 1.8 < factor.estimate.low < 2.5 < factor.estimate.high < 3.4
    assert not (found.bound or factor.bound)


def test_two_subsets_of_the_same_trials_can_be_contrasted():
    scale, amounts, answers, (photos, people) = crowd(people=80)
    is_hard = photos % 16 < 8
    right = np.where(is_hard, answers(16), answers(8))
    hard, easy = (scale.features(amounts, right, included) for included in (is_hard, ~is_hard))
    value, low, high = ratio(scale, hard, easy, photos, people).estimate
    assert value == pytest.approx(2, rel=0.2)
    assert 1.4 < low < value < high < 3


@pytest.mark.parametrize(
    ("midpoint", "ceiling", "value", "bound"),
    [(0.3, 0.95, 1, Bound.AT_MOST), (8, CHANCE, 128, Bound.AT_LEAST), (0.01, 1, 1, Bound.AT_MOST)],
)
def test_a_threshold_outside_the_levels_is_a_bound_and_so_is_its_ratio(midpoint, ceiling, value, bound):
    scale, amounts, answers, clusters = crowd()
    outside, inside = scale.features(amounts, answers(midpoint, ceiling)), scale.features(amounts, answers(8))
    found = threshold(scale, outside, *clusters)
    assert (found.estimate.value, found.bound) == (pytest.approx(value), bound)
    above, below = ratio(scale, outside, inside, *clusters), ratio(scale, inside, outside, *clusters)
    assert (above.estimate.value, above.bound) == (pytest.approx(value / 8, rel=0.2), bound)
    assert below.bound not in (bound, Bound.NONE)
    assert np.isnan(ratio(scale, outside, outside, *clusters).estimate.value)


def test_sharing_near_amounts_hardly_moves_the_threshold():
    luck = np.random.default_rng(1)
    levels = luck.choice(LEVELS, 5000)
    amounts = levels * luck.lognormal(0, 0.3, len(levels))
    right = luck.random(len(levels)) < CHANCE + 0.85 * special.expit(2.5 * np.log(amounts / 8))
    scale = Scale.of(amounts, levels, CHANCE)
    exact = psychometric.fit(np.log(amounts), right.astype(float), np.ones(len(right)), CHANCE, scale.shown)
    shared = scale.log_threshold(scale.features(amounts, right).sum(axis=0))
    assert shared.item() == pytest.approx(exact.midpoint.item(), abs=0.01)


def test_two_levels_give_no_threshold():
    amounts = np.array([1, 2] * 50)
    scale = Scale.of(amounts, amounts, CHANCE)
    assert np.isnan(threshold(scale, scale.features(amounts, amounts > 1), np.arange(100), None).estimate.value)
