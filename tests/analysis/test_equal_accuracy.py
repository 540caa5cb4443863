import numpy as np
import pytest
from scipy.special import softmax

from laconic.analysis.equal_accuracy import Attempts, compare
from laconic.core import matched

# By reduction and network, against that network guessing at a top score of 0.7 and 0.9. From a plain implementation.
FACTORS = [
    [(1.0828, 0.8221), (0.9082, 0.9565), (1.1377, 1.0308)],
    [(0.8245, 0.9366), (1.0532, 1.0450), (1.0257, 0.9047)],
    [(1.2322, 1.4811), (1.1106, 0.8481), (1.1487, 1.4630)],
]
SIZES = np.tile([1.0, 10, 100, 1000], (10, 1))


@pytest.mark.parametrize("temperature", [1, 0.1, 7])
def test_real_networks_against_careful_copies_of_themselves(test_data, temperature):
    data = np.load(test_data / "ladder-scores.npz")
    labels = data["labels"]
    photos = np.arange(len(labels))
    for by_network, sizes, expected in zip(data["log_scores"].astype(float), data["bytes"], FACTORS, strict=True):
        for logs, factors in zip(by_network, expected, strict=True):
            scores = softmax(logs / temperature, axis=-1)
            is_right = matched.top_answers(scores) == labels[:, None]
            climbs = matched.climb(matched.confidences(scores), is_right)
            for care, factor in zip((0.7, 0.9), factors, strict=True):
                is_sure = softmax(logs, axis=-1).max(axis=-1)[:, 1:] > care
                steps = np.where(is_sure.any(axis=1), is_sure.argmax(axis=1) + 1, -1)
                person = Attempts(photos, photos * 0, is_right[photos, steps], sizes[photos, steps])
                assert compare(climbs, sizes, person).factor.value == pytest.approx(factor, abs=1e-4)


def machine(*right_from):
    """On ten ladders of four frames. It grows surer with each frame, and turns right on the one given."""
    return matched.climb([range(4)] * 10, [[step >= first for step in range(4)] for first in right_from])


def people(recognised, size=50):
    return Attempts(np.arange(10), np.arange(10), np.arange(10) < recognised, np.full(10, size))


def test_two_cautions_are_mixed_so_that_the_accuracies_are_equal():
    found = compare(machine(*[1] * 4, *[2] * 4, 3, 3), SIZES, people(6))
    # Half the time it has 4 right at 10 bytes, and half the time 8 right at 100.
    assert found.factor.value == pytest.approx(10 ** ((2 * 1 + 4 * 2) / 6) / 50)
    assert found.factor.low < found.factor.value < found.factor.high and not found.is_bound


def test_a_machine_that_is_more_accurate_on_the_first_frame_gives_a_bound():
    found = compare(machine(*[1] * 8, 3, 3), SIZES, people(6))
    assert found.is_bound and found.factor.value == pytest.approx(10 / 50)
    assert not compare(machine(*[1] * 6, *[3] * 4), SIZES, people(6)).is_bound


def test_a_machine_that_never_gets_as_accurate_has_no_factor():
    found = compare(machine(1, 2, *[9] * 8), SIZES, people(10))
    assert np.isnan(found.factor).all()
    assert (found.people_accuracy, found.best_accuracy) == (1, 0.2)
    assert 0 < found.shortfall.low < found.shortfall.value == 0.8


def test_people_who_recognised_nothing_give_no_factor():
    assert np.isnan(compare(machine(*[1] * 10), SIZES, people(0)).factor).all()


def test_the_interval_holds_every_caution_whose_accuracy_is_in_doubt():
    found = compare(machine(*[1] * 5, 2, *[9] * 4), SIZES, people(6)._replace(recognised=np.arange(10) >= 4))
    assert found.factor.low <= 10 / 50 + 1e-9 and found.factor.high >= 1000 / 50 - 1e-9
