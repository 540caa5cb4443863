"""However a session ends or is taken up again, its person keeps their answers and knows what to tell the platform."""

from datetime import timedelta

import pytest
from django.utils import timezone

from experiments.domain.design.studies import open_study, ready_for_preview, set_status
from experiments.domain.play import capacity, enrolment, sessions
from experiments.domain.play.assignment import next_trial
from experiments.models import Session
from tests.experiments.play.test_pages import enter
from tests.factories import act, join, make_study, play

pytestmark = pytest.mark.django_db

RETURN = "return your submission on Prolific"
QUESTIONS = [{"text": "Glasses?", "options": ["yes", "no"]}, {"text": "Anything else?", "options": []}]


def for_one_person(**fields):
    return make_study(per_class=1, reductions=["crop"], trials_per_person=3, judgements_wanted=1, **fields)


def idle(study, minutes):
    study.sessions.update(last_trial_at=timezone.now() - timedelta(minutes=minutes))


@pytest.mark.parametrize(("code", "told"), [("", RETURN), ("NOPE", "complete?cc=NOPE")])
def test_withdrawing_midway_gives_the_no_consent_code_or_says_to_return(client, code, told):
    study = make_study(platform="prolific", exit_completed="C0DE", exit_no_consent=code)
    page = client.post(f"/run/{play(study, trials=1, platform_id='p1').key}/withdraw/", follow=True).text
    assert told in page
    assert "C0DE" not in page


@pytest.mark.parametrize("status", ["open", "paused", "closed"])
def test_whoever_is_turned_away_is_told_to_return(client, status):
    study = for_one_person(platform="prolific")
    play(study, platform_id="p1")
    set_status(study, status)
    assert RETURN in client.get(f"/join/{study.link}/?PROLIFIC_PID=p2").text
    assert RETURN in enter(study, platform_id="p2").text


def test_a_finisher_is_never_told_to_return(client):
    page = client.get(f"/run/{play(make_study(platform='prolific'), platform_id='p1').key}/").text
    assert "no completion code" in page
    assert RETURN not in page


def test_on_a_platform_a_place_is_held_only_after_the_first_answer():
    study = for_one_person(platform="prolific")
    join(study, "left at once")
    play(study, platform_id="replacement", trials=1)
    assert capacity.is_full(study)


def test_a_place_is_held_for_minutes_only():
    study = for_one_person()
    slow = join(study)
    assert capacity.is_full(study)
    idle(study, minutes=4)
    assert play(study).status == play(study, session=slow).status == "completed"


def test_the_limit_on_an_address_spares_those_who_come_back(settings):
    settings.RUNS_PER_ADDRESS = 2
    study = make_study()
    assert [enter(study, platform_id=person).status_code for person in ("p1", "", "p2", "p1")] == [302, 302, 429, 302]
    assert enter(study, key=study.sessions.get(platform_id="").key).status_code == 302


@pytest.mark.parametrize("by_reload", [False, True])
def test_all_answered_earns_the_code_however_long_after_closing(client, by_reload):
    study = make_study(platform="prolific", exit_completed="C0DE")
    done, unfinished = play(study, trials=4, platform_id="p1"), play(study, trials=3, platform_id="p2")
    set_status(study, "closed")
    idle(study, minutes=60)
    if not by_reload:
        assert {client.post(f"/play/{one.token}/next").status_code for one in (done, unfinished)} == {204}
    assert "C0DE" in client.get(f"/run/{done.key}/").text
    assert RETURN in client.get(f"/run/{unfinished.key}/").text
    assert unfinished.trials.count() == 3


@pytest.mark.parametrize(("spent", "status"), [("away_ms", "completed"), ("looked_ms", "failed_checks")])
def test_a_catch_trial_that_ran_out_between_devices_is_not_failed(spent, status):
    study = make_study(time_limit=5, catch_trials=1)
    session = join(study)
    while next_trial(session.token):
        act(session, "time_out", **{spent: 9000})
    assert Session.objects.get().status == status


def test_ids_that_differ_by_case_are_one_person():
    study = make_study()
    first = join(study, "typed1")
    assert enter(study, platform_id="TYPED1").url == f"/run/{first.token}/"
    assert Session.objects.get().platform_id == "typed1"


def test_older_sessions_whose_ids_differ_by_case_each_resume():
    study = make_study()
    study.sessions.create(platform_id="Typed1", status="no_consent")
    lower, upper = (study.sessions.create(platform_id=spelling) for spelling in ("typed1", "TYPED1"))
    assert [enrolment.earlier_session(study, one) for one in ("typed1", "TYPED1", "Typed1")] == [lower, upper, lower]


def test_answers_from_a_second_tab_are_kept_and_a_guessed_id_changes_none(client):
    session = play(make_study(questions=QUESTIONS))
    client.post(f"/run/{session.key}/", {"answer0": "no"})
    assert "answers are saved" in client.post(f"/run/{session.key}/", {"answer1": "Fun"}, follow=True).text
    assert "already answered" in client.post(f"/run/{session.token}/", {"answer0": "yes"}).text
    assert Session.objects.get().answers == ["no", "Fun"]


def test_a_line_break_counts_as_one_character(client):
    session = play(make_study(questions=QUESTIONS))
    text = ("x" * 99 + "\n") * 19 + "x" * 100
    client.post(f"/run/{session.key}/", {"answer1": text.replace("\n", "\r\n")})
    assert Session.objects.get().answers == ["", text]


@pytest.mark.parametrize("feedback", [True, False])
def test_another_device_shows_the_score_if_the_game_did(client, feedback):
    session = play(make_study(feedback=feedback))
    assert (f"scored {sessions.points(session)} points" in client.get(f"/run/{session.token}/").text) == feedback


def test_a_preview_is_told_that_its_study_has_opened(client):
    study = make_study(opened=False)
    ready_for_preview(study)
    preview = play(study, session=enrolment.preview(study), trials=1)
    open_study(study)
    assert "the study was opened" in client.get(f"/run/{preview.key}/").text
