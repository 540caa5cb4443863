import numpy as np
import pytest

from laconic.analysis.contrasts import estimates
from laconic.analysis.contrasts.answer import in_words
from laconic.analysis.contrasts.estimates import Sides
from laconic.analysis.contrasts.terms import Finding
from laconic.core.matched import climb

PEOPLE, ITEMS = 40, 30
person, item = np.arange(PEOPLE).repeat(ITEMS), np.tile(np.arange(ITEMS), PEOPLE)
BETWEEN = Sides(person % 2 == 1, item, person)
compared = BETWEEN.is_compared
# Each pair of people, one on either side, has the same needs and the same luck.
rng = np.random.default_rng(1)
need = 1000 * np.exp(rng.normal(size=(PEOPLE // 2, ITEMS)))[person // 2, item]
throw = rng.random((PEOPLE // 2, ITEMS))[person // 2, item]


def test_at_equal_accuracy_it_is_the_ratio_of_geometric_means():
    found = estimates.people_on_ladders(BETWEEN, throw < 0.8, need * np.where(compared, 1.9, 1))
    assert found.estimate.value == pytest.approx(1.9)
    assert 1 < found.estimate.low < 1.9 < found.estimate.high and found.finding == Finding.HIGHER


def test_needing_more_while_less_accurate_is_worse_sight():
    right = throw < np.where(compared, 0.6, 0.8)
    assert estimates.people_on_ladders(BETWEEN, right, need * np.where(compared, 1.9, 1)).finding == Finding.HIGHER


@pytest.mark.parametrize("careful", [compared, ~compared])
def test_waiting_longer_to_be_more_accurate_is_not(careful):
    found = estimates.people_on_ladders(BETWEEN, throw < np.where(careful, 0.93, 0.8), need * np.where(careful, 1.9, 1))
    assert found.finding == Finding.MAY_BE_CARE


def test_slips_make_no_effect():
    found = estimates.people_on_ladders(BETWEEN, throw < np.where(compared, 0.5, 0.9), need)
    assert found.finding == Finding.MAY_BE_CHANCE and found.accuracy_difference.high < 0


def test_giving_up_on_the_hardest_trials_makes_none_though_it_lowers_the_mean():
    found = estimates.people_on_ladders(BETWEEN, (throw < 0.9) & ~(compared & (need > 1200)), need)
    assert found.estimate.value < 0.6 and found.estimate.high > 1 and found.finding == Finding.MAY_BE_CHANCE


def test_an_effect_in_only_a_few_items_is_not_taken_for_one_in_all():
    found = estimates.people_on_ladders(BETWEEN, throw < 2, need * np.where(compared & (item < 2), 300, 1))
    assert found.estimate.value > 1.4 and found.finding == Finding.MAY_BE_CHANCE


def test_a_group_of_four_gets_no_interval_however_large_the_other():
    found = estimates.people_on_ladders(BETWEEN._replace(is_compared=person < 4), throw < 0.8, need)
    assert found.finding == Finding.TOO_LITTLE_DATA


def test_a_side_that_recognised_nothing_has_no_contrast():
    assert estimates.people_on_ladders(BETWEEN, ~compared, need).finding == Finding.NOT_COMPARABLE


@pytest.mark.parametrize(("delay", "shyness", "ratio"), [(2, 1, 4), (0, 0.5, 1)])
def test_a_machine_that_sees_later_needs_more_and_one_that_is_only_less_sure_does_not(delay, shyness, ratio):
    frames, is_compared = np.arange(16), np.tile([False, True], 60)
    luck = np.random.default_rng(2)
    progress = frames - (luck.uniform(5, 9, 60).repeat(2) + delay * is_compared)[:, None]
    confidence = np.exp(progress / 3) * np.where(is_compared, shyness, 1)[:, None]
    is_right = progress > luck.uniform(-2, 2, 60).repeat(2)[:, None]
    sides, amounts = Sides(is_compared, np.arange(60).repeat(2)), np.tile(2.0**frames, (120, 1))
    found = estimates.machine_on_ladders(sides, climb(confidence, is_right), amounts, 0.8)
    assert found.estimate.value == pytest.approx(ratio, rel=0.12) and found.matched_accuracy == pytest.approx(0.8)


def test_readiness_to_give_up_makes_no_effect_in_a_cross_test():
    answered = ~(compared & (need > 1000))
    found = estimates.on_finished_images(BETWEEN, (throw < 0.8) & answered, answered)
    assert found.estimate.value < -0.3 and found.finding == Finding.MAY_BE_CHANCE


def row(observer, contrast, finding, **more):
    low, high = (contrast / 1.15, contrast * 1.15) if contrast else (None, None)
    plain = {"split": "orientation", "value": "inverted", "measure": "bytes", "unit": "bytes", "contrast_bound": ""}
    own = {"observer": observer, "contrast": contrast, "contrast_low": low, "contrast_high": high, "finding": finding}
    return plain | own | {"accuracy_difference_low": None} | more


def test_the_words():
    gain = {
        "accuracy": 0.9,
        "accuracy_difference": 0.1,
        "accuracy_difference_low": -0.01,
        "accuracy_difference_high": 1,
    }
    rows = [row("People", 1.9, "may_be_care", **gain), row("a", 1.1, "may_be_chance"), row("b", None, "not_comparable")]
    assert in_words(rows, True, {"a": "SigLIP", "b": "ViT-S"}, "people") == [
        "Inverted, people need 1.9× the bytes (95% interval 1.7–2.2); SigLIP 1.1× (0.96–1.3). "
        "People are more accurate there (90% against 80%), so this may be a difference in care and not in sight. "
        "For SigLIP, the data show no clear difference in sight. "
        "There is no contrast for ViT-S, as the two sides reach no accuracy in common."
    ]
    assert in_words([row("People", 2, "higher", value="90")], True, {}, "people")[0].startswith(
        "With orientation “90”,"
    )
