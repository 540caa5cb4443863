import numpy as np
import pandas as pd
import pytest
from scipy import stats

from laconic.analysis import recognition
from laconic.analysis.recognition import RATIOS


def trials(*endings):
    table = pd.DataFrame(endings, columns=["outcome", "amount"])
    return table.assign(photo=table.index, person=table.index)


@pytest.mark.parametrize("rival", ["wrong", "gave_up", "timed_out", "right_at_void"])
def test_other_endings_compete_with_recognition(rival):
    curve = recognition.curve(trials((rival, 0.001), ("recognised", 0.01)))
    assert [curve.at(ratio).value for ratio in (0.005, 0.01, np.inf)] == [0, 0.5, 0.5]


def test_an_abandoned_trial_passes_its_weight_to_those_that_went_further():
    curve = recognition.curve(trials(("recognised", 0.001), ("abandoned", 0.01), ("recognised", 0.1), ("wrong", 0.1)))
    assert [curve.at(ratio).value for ratio in (0.05, 0.1)] == pytest.approx([1 / 4, 1 / 4 + 3 / 8])


def test_a_frame_larger_than_its_original_still_counts_in_the_end():
    curve = recognition.curve(trials(("recognised", 1.02)))
    assert (curve.at(1).value, curve.at(np.inf).value) == (0, 1)


def test_without_rivals_the_curve_is_kaplan_and_meiers():
    rng = np.random.default_rng(0)
    ratios, left = rng.choice(RATIOS[:-1], 300), rng.random(300) < 0.3
    curve = recognition.curve(trials(*zip(np.where(left, "abandoned", "recognised"), ratios, strict=True)))
    expected = stats.ecdf(stats.CensoredData(ratios[~left], right=ratios[left] * 0.999)).cdf.evaluate(RATIOS[:-1])
    assert curve.value[:-1] == pytest.approx(expected)


def test_the_half_point_counts_wrong_trials_too():
    ratios = np.geomspace(0.001, 0.1, 100)
    careful = trials(*(("recognised", ratio) for ratio in ratios))
    rash = pd.concat([careful, trials(*[("wrong", 0.001)] * 150)])
    assert recognition.curve(careful).half_point().value == pytest.approx(0.01, rel=0.05)
    assert np.isnan(recognition.curve(rash).half_point().value)


def test_the_difference_is_peoples_share_less_the_machines():
    comparison = recognition.compare(trials(*[("recognised", 0.01)] * 10), np.full(10, 0.1))
    assert [comparison.difference.at(ratio).value for ratio in (0.001, 0.01, 0.1)] == pytest.approx([0, 1, 0])


def test_pairing_cancels_what_the_photos_have_in_common():
    ratios = np.geomspace(0.001, 0.5, 60)
    people = trials(*(("recognised", ratio) for ratio in ratios))
    paired, shuffled = (recognition.compare(people, m).difference.at(0.02) for m in (3 * ratios, 3 * ratios[::-1]))
    assert paired.value == pytest.approx(shuffled.value)
    assert paired.low > 0 > shuffled.low
