import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from laconic.analysis import agreement


def test_kappa_is_cohens():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=200) + rng.normal(size=(2, 200)) > -1
    estimate = agreement.error_consistency(a, b, np.arange(200))
    assert estimate.value == pytest.approx(cohen_kappa_score(a, b))
    assert 0 < estimate.low < estimate.value < estimate.high < 1


def test_a_kappa_from_a_couple_of_errors_has_no_interval():
    right = np.arange(100) > 2
    value, low, high = agreement.error_consistency(right, right, np.arange(100))
    assert value == 1 and np.isnan([low, high]).all()


def test_two_people_have_their_own_kappa_and_lone_images_are_left_out():
    a, b = [1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 0, 0]
    images = [*range(6), *range(6), 99]
    trials = pd.DataFrame({"person": [1] * 6 + [2] * 7, "photo": images, "image": images, "right": [*a, *b, 1]})
    estimate, count = agreement.among_people(trials.astype({"right": bool}))
    assert (estimate.value, count) == (pytest.approx(cohen_kappa_score(a, b)), 12)
