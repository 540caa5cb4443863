"""A draft's planner, from its link to the design that it applies."""

import random
import re
from datetime import timedelta
from math import log

import numpy as np
import pytest
from django.utils import timezone

from experiments.domain.design import budget, planning
from experiments.domain.design.readiness import assess
from experiments.domain.design.studies import open_study
from experiments.models import Job, Study
from experiments.worker.foreground import SCORING, work_through
from experiments.worker.study_data import study_data
from laconic.analysis.report import report
from tests import sighted
from tests.factories import make_collection, make_study, make_user, play

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _plugins(monkeypatch):
    monkeypatch.setenv("LACONIC_CLASSIFIERS", sighted.PLUGINS)


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


def draft_of(owner, classifiers=("keen", "dim"), **fields):
    usual = {"reductions": ["resolution"], "trials_per_person": 8, "per_class": 8, "ladder_steps": 10}
    study = make_study(opened=False, owner=owner, **usual | fields)
    for name in classifiers:
        study.observers.create(name=name)
    return study


def pilot_of(owner, people=6, **fields):
    study, luck = draft_of(owner, **fields), random.Random(1)
    open_study(study)
    work_through(study, SCORING)
    for _ in range(people):
        play(study, lambda turn: "right" if luck.random() < 0.7 else "wrong", steps=luck.randint(2, 4), looked_ms=2000)
    return study


def planned(client, draft, **wishes):
    client.get(f"/studies/{draft.slug}/planner/", wishes)
    work_through(draft, [Job.Kind.PLAN])
    return client.get(f"/studies/{draft.slug}/planner/", wishes)


def press_apply(client, draft, page):
    fields = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text))
    return client.post(f"/studies/{draft.slug}/planner/apply/", fields, follow=True)


@pytest.mark.parametrize("design", [{}, {"kind": "steered"}, {"kind": "fixed", "classifiers": ["dim"]}])
def test_without_a_pilot_classifiers_stand_in_and_one_press_applies_the_cheapest_design(client, owner, design):
    draft = draft_of(owner, per_class=14, **design)
    address = f"/studies/{draft.slug}/planner/"
    assert address in client.get(f"/studies/{draft.slug}/settings/").text.partition('id="estimate"')[2]
    waiting = client.get(address)
    assert "advice" not in waiting.context and "A worker is having" in waiting.text
    progress = f"{address}progress/?job={waiting.context['job'].pk}"
    assert client.get(progress).json()["is_waiting"]
    page = planned(client, draft)
    assert not client.get(progress).json()["is_waiting"]
    assert "no people are behind these figures" in page.text and "From a pilot" not in page.text
    assert not draft.cells.exists()
    advice = page.context["advice"]
    assert advice.current.design.people == assess(draft).participants
    assert advice.cheapest.high <= advice.current.high and advice.cheapest.cost < advice.current.cost

    assert "The draft now has" in press_apply(client, draft, page).text
    draft.refresh_from_db()
    assert assess(draft).participants == advice.cheapest.design.people
    assert planned(client, draft).context["advice"].current == advice.cheapest
    open_study(draft)
    assert not draft.jobs.filter(kind=Job.Kind.PLAN).exists()
    assert "is for drafts" in client.get(address).text


def test_a_pilot_forecasts_its_own_width_and_gives_the_pace(client, owner):
    pilot = pilot_of(owner, people=12, classifiers=["keen"], judgements_wanted=4)
    draft = draft_of(owner, ["keen", "dim"], collection=pilot.collection, judgements_wanted=4)
    page = planned(client, draft, pay=30, fee=50, minutes_besides=2)
    assert "96 trials by 12 people on 24 photos" in page.text and "Simulated" not in page.text
    assert "Resolution, dim: the pilot has no such comparison" in page.text
    current, got = page.context["advice"].current, report(study_data(pilot))["comparison"].iloc[0]
    assert log(current.width) == pytest.approx(log(got["factor_high"] / got["factor_low"]), rel=0.2)
    seconds = sum(pilot.sessions.values_list("trials__looked_ms", flat=True)) / 96_000 + 2
    assert current.cost == pytest.approx(12 * (2 + 8 * seconds / 60) / 60 * 30 * 1.5)
    assert "no people are behind" in planned(client, draft, pilot="classifiers").text

    # More trials make a new plan, but not so often that a busy pilot would keep the page waiting.
    play(pilot, session=pilot.sessions.create())
    assert "96 trials" in planned(client, draft).text
    draft.jobs.update(finished_at=timezone.now() - timedelta(minutes=2))
    assert "104 trials by 13 people" in planned(client, draft).text


def test_a_fixed_level_pilot_serves_only_for_its_own_levels(client, owner):
    design = {"kind": "fixed", "classifiers": ["dim"], "fixed_levels": {"resolution": [1, 6, 12, 20]}}
    pilot = draft_of(owner, **design)
    open_study(pilot)
    work_through(pilot, SCORING)
    luck, sight = random.Random(1), {"level-01": 0.3, "level-06": 0.4, "level-12": 0.9, "level-20": 1}
    for _ in range(8):
        session = pilot.sessions.create()

        def answer(turn, session=session):
            return "right" if luck.random() < sight[session.trials.latest("position").cell.origin] else "wrong"

        play(pilot, answer, session=session)
    page = planned(client, draft_of(owner, collection=pilot.collection, **design))
    assert "From a pilot" in page.text and page.context["advice"].current.width > 1
    other = draft_of(owner, collection=pilot.collection, **design | {"fixed_levels": {"resolution": [1, 5, 20]}})
    page = planned(client, other)
    assert "the pilot showed other levels" in page.text and "nothing to plan" in page.text


def test_a_pilot_is_for_those_who_may_see_it_and_bots_are_never_people(client, owner):
    pilot = pilot_of(owner, people=5, name="Unannounced")
    draft = draft_of(owner, collection=pilot.collection)
    assert "From a pilot" in planned(client, draft).text
    draft.members.add(member := make_user())
    client.force_login(member)
    page = planned(client, draft, pilot=f"{pilot.slug}/")
    assert page.context["pilot"] is None and "Unannounced" not in page.text

    client.force_login(owner)
    Study.objects.filter(pk=pilot.pk).update(is_simulated=True)
    draft.jobs.all().delete()
    assert planned(client, draft).context["pilot"] is None
    page = planned(client, draft, pilot=f"{pilot.slug}/")
    assert "by 5 bots" in page.text and "From a pilot" not in page.text
    assert page.context["evidence"]["seconds_a_trial"] is None


def test_it_says_when_no_design_reaches_the_width_and_names_a_bad_value(client, owner):
    draft = draft_of(owner)
    page = planned(client, draft, width=1.02)
    assert "No design is safe for a width of 1.02" in page.text and "With your 24 photos" in page.text
    assert "Apply to the draft" not in page.text
    page = planned(client, draft)  # so few photos that the draft's own width is no aim
    assert "No design is safe for a width of 1.50" in page.text and "could well be over 100" in page.text
    assert "No design fits your limits" in planned(client, draft, most_minutes=1).text
    page = planned(client, draft, width="nan", pay=-1, comparison="7")
    assert set(page.context["form"].errors) == {"width", "pay", "comparison"} and page.context["advice"]
    widths = {
        name: planned(client, draft, comparison=name).context["advice"].current.width
        for name in ("resolution keen", "resolution dim", "widest")
    }
    assert widths.pop("widest") == max(widths.values()) > min(widths.values())


def test_a_plan_follows_the_draft_and_an_old_page_applies_nothing(client, owner, monkeypatch):
    draft = draft_of(owner, per_class=14)
    page = planned(client, draft)
    with monkeypatch.context() as patch:
        patch.delattr(sighted.Keen, "logits")  # another size needs no classifier
        Study.objects.filter(pk=draft.pk).update(judgements_wanted=7)
        assert planned(client, draft).context["advice"].current.design.judgements == 7
        assert "Nothing was changed" in press_apply(client, draft, page).text
        draft.refresh_from_db()
        assert planning.size_of(draft) == [None, 7, 8]

        Study.objects.filter(pk=draft.pk).update(reductions=["crop", "resolution"])
        assert "advice" not in client.get(f"/studies/{draft.slug}/planner/").context
    assert len(planned(client, draft).context["job"].payload["widths"]) > 2


def test_stand_ins_take_the_scores_that_an_earlier_study_has(client, owner, monkeypatch):
    open_study(earlier := draft_of(owner, [], baselines=["mean-image"], per_class=4))
    work_through(earlier, SCORING)
    draft = draft_of(owner, [], collection=earlier.collection)
    draft.observers.create(name="mean-image", training=earlier.observers.get().training)
    monkeypatch.setattr("experiments.domain.base.store.frame", lambda *_: pytest.fail("It looked again."))
    assert planned(client, draft).context["evidence"]["photos"] == 12


def test_a_failed_plan_says_why_and_can_be_tried_again(client, owner):
    draft = draft_of(owner, ["keen"])
    client.get(f"/studies/{draft.slug}/planner/")
    draft.jobs.update(status=Job.Status.FAILED, error="Out of memory.")
    assert "Out of memory." in planned(client, draft).text
    client.post(f"/studies/{draft.slug}/planner/retry/")
    assert planned(client, draft).context["advice"]


def test_it_says_where_it_does_not_apply(client, owner):
    source = make_study(owner=owner)
    for draft, reason in [
        (draft_of(owner, [], per_class=2), "this draft has none"),
        (draft_of(owner, collection=make_collection(1)), "at least 5 photos"),
        (draft_of(owner, kind="cross_test", source=source, collection=source.collection), "does not apply"),
    ]:
        assert reason in client.get(f"/studies/{draft.slug}/planner/").text
        assert not draft.jobs.filter(kind=Job.Kind.PLAN).exists()


def test_the_advice_is_safe_over_the_likely_range_and_saves_against_a_default_that_is_too():
    def design(photos, judgements, trials):
        return [photos, photos, photos, judgements, trials, photos * judgements // trials, photos * judgements]

    designs = [design(400, 1, 40), design(400, 2, 40), design(400, 2, 200), design(200, 10, 40), design(400, 10, 40)]
    highs = np.log([1.6, 1.45, 1.48, 1.49, 1.3])  # the first is typically narrow enough, but not safely
    plan = {"designs": designs, "widths": [[0.8 * highs, 0.6 * highs, highs]]}
    draft = Study(photos_per_class=400, practice_trials=0, catch_trials=0)
    options = budget.priced(draft, plan, budget.WIDEST, budget.Rates(12, 0, 15, 5))
    advice = budget.advise(draft, options, 1.5, most_minutes=20, least_judgements=1)
    assert (advice.cheapest.cost, advice.default.cost, advice.current.cost) == (60, 150, 300)
    assert advice.saving == pytest.approx(60)
    assert budget.advise(draft, options, 1.5, 60, 1).cheapest.design.trials_per_person == 200
    assert budget.advise(draft, options, 1.5, 20, 3).cheapest == advice.default
