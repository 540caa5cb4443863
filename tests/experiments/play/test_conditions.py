from collections import Counter

import pytest

from experiments.domain.design.studies import ready_for_preview, set_status
from experiments.domain.play import enrolment, sessions
from experiments.domain.play.assignment import next_trial
from experiments.models import Session
from experiments.models.trials import new_token
from laconic.core.factors import values_of
from tests.conditions import ORIENTATION, factor, inversion_study, versions
from tests.experiments.play.test_balance import leave, slots, together
from tests.factories import join, make_study, play

pytestmark = pytest.mark.django_db
TWO_BY_TWO = ORIENTATION | {"light": ["day", "night"]}


def met(session, *fields):
    return Counter(session.trials.main().values_list(*(f"cell__{field}" for field in fields)))


def values(session, attribute="orientation"):
    return Counter(values_of(each)[attribute] for (each,) in met(session, "condition").elements())


@pytest.mark.parametrize("kind", ["ladder", "steered"])
def test_each_person_gets_every_value_equally_with_every_reduction_and_versions_are_counterbalanced(kind):
    study = inversion_study(kind=kind, reductions=["resolution", "crop"], trials_per_person=12)
    for _ in range(4):
        session = play(study, steps=0)
        assert list(met(session, "reduction", "condition").values()) == [3] * 4
        assert set(met(session, "item").values()) == {1}
    # The last trials of a session have few items left to choose from, so a cell may be one off.
    assert sum(slots(study)) == 48 and slots(study)[-1] <= 2 and slots(study).count(1) >= 32


def test_a_person_who_stops_early_is_balanced_too():
    study = inversion_study(reductions=["resolution", "crop", "colour"])
    for trials in (2, 4, 6):
        assert values(play(study, steps=0, trials=trials)) == {"upright": trials / 2, "inverted": trials / 2}


def test_fixed_levels_are_crossed_with_the_factor_in_each_person():
    study = inversion_study(kind="fixed", reductions=["blur"], fixed_levels={"blur": [2, 9, 20]}, trials_per_person=12)
    assert list(met(play(study), "origin", "condition").values()) == [2] * 6


@pytest.mark.parametrize("is_between", [False, True])
def test_a_cross_test_has_factors_too(is_between):
    source = inversion_study(factors=[], trials_per_person=12)
    for _ in range(2):
        play(source)
    set_status(source, "closed")
    design = {"kind": "cross_test", "source": source, "origins": ["people", "original"], "trials_per_person": 6}
    session = play(inversion_study(is_between, collection=source.collection, **design))
    assert sorted(values(session).values()) == ([6] if is_between else [3, 3])


def test_a_mixed_design_gives_one_value_of_one_factor_and_both_of_the_other():
    factors = [factor(is_between=True), factor("light", "day")]
    study = inversion_study(collection=versions(3, TWO_BY_TWO), factors=factors, practice_trials=1)
    people = [play(study, steps=0) for _ in range(4)]
    for session in people:
        assert values(session) == {values_of(session.condition)["orientation"]: 8}
        assert values(session, "light") == {"day": 4, "night": 4}
        assert session.trials.count() == 9
    assert list(Counter(session.condition for session in people).values()) == [2, 2]


def test_assignment_is_random_and_not_by_turns():
    study = inversion_study(is_between=True)
    assert len({join(study).condition for _ in range(60)}) == 2
    assert len(set(list(study.sessions.order_by("pk").values_list("condition", flat=True))[::2])) == 2


@pytest.mark.parametrize("go", [leave, sessions.withdraw, lambda session: sessions.exclude(session, "pilot")])
def test_newcomers_make_up_for_those_who_no_longer_count(go):
    study = inversion_study(is_between=True)
    people = [join(study) for _ in range(10)]
    lost = people[0].condition
    for session in [each for each in people if each.condition == lost]:
        go(session)
    assert [join(study).condition for _ in range(5)] == [lost] * 5


def test_a_preview_gets_a_condition_and_takes_nobodys_place():
    draft = inversion_study(is_between=True, opened=False)
    ready_for_preview(draft)
    assert list(values(play(draft, steps=0, session=enrolment.preview(draft))).values()) == [8]


@pytest.mark.django_db(transaction=True)
def test_200_simultaneous_arrivals_are_balanced_over_conditions_in_each_group():
    factors = [factor(is_between=True), factor("light", "day")]
    design = {"factors": factors, "link_groups": ["novice", "expert"], "trials_per_person": 6}
    study = inversion_study(collection=versions(2, TWO_BY_TWO), **design)
    groups = iter(["novice", "novice", "expert", "novice"] * 50)

    def arrive():
        next_trial(Session.objects.get(key=enrolment.enrol(study, new_token(), "", group=next(groups))).token)

    together(arrive, 200, threads=50)
    assert sorted(Counter(study.sessions.values_list("group", "condition")).values()) == [25, 25, 75, 75]
    assert (sum(slots(study)), slots(study)[0], slots(study)[-1]) == (200, 8, 9)


def knock(client, study, query, **sent):
    form = {"key": new_token(), "status": "playing"} | sent
    return client.post(f"/join/{study.link}/?{query}", form)


@pytest.mark.parametrize("query", ["group=Bird+expert", "Group=bird%20EXPERT%20"])
def test_the_link_gives_the_group_as_the_researcher_spelt_it(client, query):
    study = make_study(link_groups=["novice", "Bird expert"])
    assert 'id="join"' in client.get(f"/join/{study.link}/?{query}").text
    knock(client, study, query)
    assert study.sessions.get().group == "Bird expert"


@pytest.mark.parametrize("query", ["", "group=", "group=other"])
def test_a_newcomer_with_no_known_group_is_turned_away_before_consent(client, query):
    study = make_study(link_groups=["novice", "expert"])
    assert "Something is wrong with this link" in client.get(f"/join/{study.link}/?{query}").text
    assert knock(client, study, query).status_code == 409
    assert not study.sessions.exists()


def test_somebody_who_returns_keeps_their_group_until_they_withdraw(client):
    study = make_study(link_groups=["novice", "expert"])
    for query in ("group=expert", "group=novice", ""):
        assert knock(client, study, query, platform_id="ada").status_code == 302
    assert study.sessions.get().group == "expert"
    sessions.withdraw(study.sessions.get())
    assert study.sessions.get().group == ""


def test_a_study_without_groups_ignores_the_parameter(client):
    study = make_study()
    knock(client, study, "group=expert")
    assert study.sessions.get().group == ""
