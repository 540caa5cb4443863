"""Bots with a known recognition gap, through the real site."""

import pandas as pd
import pytest

from tests import sighted


def test_a_known_gap_is_recovered(site):
    site.environment["LACONIC_CLASSIFIERS"] = sighted.PLUGINS
    site.python(
        "from tests.factories import make_study, play\n"
        "source = make_study(per_class=7, reductions=['resolution'], trials_per_person=21)\n"
        "play(source, steps=4)\n"
        "design = dict(kind='cross_test', source=source, origins=['people'], shows_descendants=True)\n"
        "design |= dict(collection=source.collection, reductions=source.reductions, trials_per_person=21)\n"
        "make_study(opened=False, slug='test', name='Test', judgements_wanted=5, **design).observers.create(name='dim')"
    )
    site.listen(site.port, "laconic", "serve", "--port", str(site.port), "--no-worker")
    site.run("laconic", "simulate", "test", "--participants", "30", "--gap", "0.5", "--url", site.url)
    assert "Simulated bots recognise" in site.run("laconic", "results", "test-simulated", "-o", "out")
    [bots] = pd.read_csv(site.folder / "out" / "gap.csv").itertuples()
    assert (bots.images, bots.judgements) == (21, 630)
    assert bots.gap == pytest.approx(0.5, abs=0.17) and bots.gap_low > 0.2
    assert (site.folder / "out" / "gap.pdf").exists()
