import numpy as np
import pandas as pd
import pytest

from laconic.analysis import primary
from laconic.core.matched import Climbs


def test_versions_of_an_item_count_as_one_photo_in_the_factor_s_interval():
    random = np.random.default_rng(0)
    need = np.repeat(np.exp(random.normal(6, 1, 30)), 4)  # 30 items, each in four versions that are just alike
    climbs = Climbs(np.array([-np.inf]), np.ones((1, 120), int), np.ones((1, 120), bool), np.ones(120, int))
    machine = primary.Ladders("machine", "crop", pd.Index(range(120)), climbs, 0, np.full((120, 2), 400.0))
    photos = np.tile(np.arange(120), 5)
    trials = pd.DataFrame({"photo": photos, "person": np.arange(600) // 3, "outcome": "recognised"})
    trials["amount"] = need[photos]

    def width(trials):
        row = primary._comparison(machine, primary.attempts_of(trials, machine))
        return np.log(row["factor_high"] / row["factor_low"])

    by_the_textbook = 2 * 2.045 * np.log(need[::4]).std(ddof=1) / np.sqrt(30)
    assert width(trials.assign(item=photos // 4)) == pytest.approx(by_the_textbook, rel=0.15)
    assert width(trials) < 0.75 * by_the_textbook
