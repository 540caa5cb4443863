"""Bots with a known effect, through the real site: the results must recover it."""

import pandas as pd
import pytest

QUESTION = "questions=[{'text': 'Do you watch birds?', 'options': ['No', 'Yes']}], group_question=1"
CONTRASTS = """
import json
from experiments.domain.results import splits
from experiments.models import Study
from experiments.worker.study_data import study_data
from laconic.analysis.contrasts.tables import tables
study = Study.objects.get(is_simulated=True)
for name, table in tables(study_data(study), list(splits.splits_of(study)), splits.item_numbers(study)).items():
    table.to_csv(f'{name}.csv')
"""


def simulate(site, design, *options):
    site.python(
        "from tests.conditions import inversion_study, versions\n"
        "from tests.factories import play\n"
        f"inversion_study(opened=False, slug='test', name='Test', collection=versions(8), {design})"
    )
    site.listen(site.port, "laconic", "serve", "--port", str(site.port), "--no-worker")
    site.run("laconic", "simulate", "test", "--url", site.url, *options)
    site.python(CONTRASTS)  # the tables alone, as figures take long


def contrast(site, number):
    return pd.read_csv(site.folder / f"contrasts-{number}.csv").dropna(subset="finding").iloc[0]


def test_on_ladders_for_a_factor_and_for_both_kinds_of_group(site):
    design = f"ladder_steps=12, trials_per_person=16, link_groups=['novice', 'expert'], {QUESTION}"
    simulate(site, design, "--participants", "32", "--effect", "inverted=1.9", "--effect", "Expert=0.6")
    for number, ratio in enumerate([1.9, 0.6, 1], 1):
        assert contrast(site, number)["contrast"] == pytest.approx(ratio, rel=0.2)
    assert contrast(site, 1)["contrast_low"] > 1 > contrast(site, 2)["contrast_high"]
    assert contrast(site, 3)["people"] == 16


def test_at_fixed_levels_between_people(site):
    design = "is_between=True, kind='fixed', reductions=['contrast'], trials_per_person=24"
    simulate(site, design, "--participants", "40", "--accuracy", "0.97", "--effect", "orientation:inverted=3")
    assert 1 < contrast(site, 1)["contrast_low"] < 3 * 1.1 and contrast(site, 1)["contrast_high"] > 3 / 1.1


def test_in_a_cross_test_where_the_ratio_divides_accuracy(site):
    source = "play(inversion_study(collection=versions(8), trials_per_person=24), steps=4).study"
    design = f"kind='cross_test', source={source}, origins=['people'], trials_per_person=12"
    simulate(site, design, "--participants", "40", "--effect", "inverted=2")
    found = contrast(site, 1)
    assert found["finding"] == "lower" and found["contrast"] == pytest.approx(0.8 / 2 - 0.8, abs=0.15)
    assert found["accuracy"] == pytest.approx(0.4, abs=0.12)


def test_bots_get_past_screening_and_measuring_and_answer_what_is_required(site):
    age = "{'text': 'Age?', 'options': ['Child', 'Young', 'Old'], 'is_early': True, 'screens_out': ['Child']}"
    questions = f"questions=[{{'text': 'Why?', 'options': [], 'is_required': True}}, {age}], group_question=2"
    simulate(site, f"trials_per_person=4, real_size=8, {questions}", "--participants", "4")
    site.run("laconic", "export", "test-simulated", "--table", "answers", "--out", "answers.csv")
    answers = pd.read_csv(site.folder / "answers.csv")["answer"]
    assert answers.value_counts().to_dict() == {"Simulated": 4, "Young": 2, "Old": 2}
