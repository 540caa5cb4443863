"""Bots that see as a classifier does, through the real site and with no worker."""

import pandas as pd
import pytest

from tests import sighted


def test_bots_tie_with_their_own_classifier_and_beat_a_worse_one(site):
    site.environment["LACONIC_CLASSIFIERS"] = sighted.PLUGINS
    site.python(
        "from tests.factories import make_study\n"
        "design = dict(per_class=12, reductions=['resolution'], ladder_steps=10, trials_per_person=12)\n"
        "study = make_study(opened=False, slug='test', name='Test', judgements_wanted=None, **design)\n"
        "[study.observers.create(name=name) for name in ('keen', 'dim')]"
    )
    site.listen(site.port, "laconic", "serve", "--port", str(site.port), "--no-worker")
    site.run("laconic", "simulate", "test", "--like", "Keen", "--accuracy", "0.9", "--url", site.url)
    answer = site.run("laconic", "results", "test-simulated", "-o", "out")
    assert "simulated bots" in answer and "people" not in answer
    found = pd.read_csv(site.folder / "out" / "comparison.csv", index_col="observer")
    assert found["simulated"].all()
    assert 0.7 < found.loc["keen", "factor"] < 1.3
    assert found.loc["dim", "factor_low"] > 2 and found.loc["dim", "verdict"] == "needs_more"


def test_at_fixed_levels_too_and_with_an_exposure_time(site):
    site.environment["LACONIC_CLASSIFIERS"] = sighted.PLUGINS
    site.python(
        "from tests.factories import make_study\n"
        "design = dict(per_class=12, reductions=['resolution'], trials_per_person=16, kind='fixed', exposure_ms=200)\n"
        "study = make_study(opened=False, slug='test', name='Test', judgements_wanted=None, **design)\n"
        "[study.observers.create(name=name) for name in ('keen', 'dim')]"
    )
    site.listen(site.port, "laconic", "serve", "--port", str(site.port), "--no-worker")
    site.run("laconic", "simulate", "test", "--like", "Keen", "--url", site.url)
    assert "Resolution: At threshold, dim needs" in site.run("laconic", "results", "test-simulated", "-o", "out")
    found = pd.read_csv(site.folder / "out" / "thresholds.csv", index_col="observer")
    assert found.loc["keen", "factor"] == pytest.approx(1, abs=0.2)
    assert found["trials"].tolist() == [320] * 3
    site.run("laconic", "simulate", "test", "--url", site.url)  # by the throw of a die
    right = "SELECT AVG(CASE outcome WHEN 'right' THEN 1.0 ELSE 0 END) FROM experiments_trial t, experiments_cell c"
    right += " WHERE c.id = t.cell_id AND c.study_id = 3 AND origin "
    assert site.sql(right + "< 'level-07'")[0][0] < 0.55 < 0.65 < site.sql(right + "> 'level-14'")[0][0]
