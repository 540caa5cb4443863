import pytest
from django.test import Client

from experiments.domain.monitoring.watching import turnout
from experiments.domain.play import capacity, enrolment
from experiments.domain.play.preparation.ready_questions import READY_QUESTIONS
from experiments.domain.results.export import people
from experiments.models import Session
from tests.experiments.play.test_earlier_studies import cross_test
from tests.experiments.play.test_pages import enter
from tests.factories import join, make_study, play

pytestmark = pytest.mark.django_db

AGE = READY_QUESTIONS["Age"].as_stored()
COMMENTS = {"text": "Any comments?", "options": []}
HAND = {"text": "Which hand?", "options": ["Left", "Right"], "is_required": True}


def answer_early(session, **answers):
    reply = Client().post(f"/run/{session.key}/questions/", answers, follow=True)
    session.refresh_from_db()
    return reply


def test_no_trial_begins_until_the_early_questions_are_answered(client, start):
    session = join(make_study(questions=[COMMENTS, AGE]))
    page = client.get(f"/run/{session.key}/", follow=True).text
    assert "How old are you?" in page and "Any comments?" not in page
    assert "Please answer this question." in answer_early(session).text
    assert start(session).reply.status_code == 204 and not session.trials.exists()
    assert 'id="start"' in answer_early(session, answer1="25–34").text
    assert start(session).reply.status_code == 200


def test_early_and_closing_answers_keep_their_places_and_only_those_asked_are_exported(client):
    study = make_study(questions=[COMMENTS, AGE, HAND])
    answer_early(session := join(study), answer1="25–34")
    early = {"session": session.pk, "question": 2, "question_text": "How old are you?", "answer": "25–34"}
    assert list(people.answers(study)) == [early]
    play(study, session=session)
    assert turnout(study)["median_seconds"] is None
    url = f"/run/{session.key}/"
    assert "Which hand?" in client.get(url).text and "How old" not in client.get(url).text
    assert "Please answer this question." in client.post(url, {"answer0": "None"}).text
    assert "All done" in client.post(url, {"answer1": "18–24", "answer2": "Left"}, follow=True).text
    assert [row["answer"] for row in people.answers(study)] == ["", "25–34", "Left"]
    assert turnout(study)["median_seconds"] is not None


def test_with_only_early_questions_the_last_trial_leads_to_the_end(client):
    study = make_study(questions=[AGE])
    answer_early(session := join(study), answer0="25–34")
    play(study, session=session)
    assert "All done" in client.get(f"/run/{session.key}/").text


def test_a_screened_out_person_gets_that_exit_and_takes_no_slot(start):
    exits = {"exit_screened_out": "OUT", "exit_completed": "DONE"}
    study = make_study(questions=[AGE], platform="prolific", **exits)
    needed = capacity.still_needed(study)
    page = answer_early(session := join(study, "p1"), answer0="Under 18").text
    assert "cc=OUT" in page and "DONE" not in page and "/withdraw/" in page
    assert (session.status, session.screen_out) == ("screened_out", "answer")
    assert start(session).reply.status_code == 204
    assert capacity.still_needed(study) == needed and not study.cells.filter(taken__gt=0).exists()


@pytest.mark.parametrize("withdraws", [False, True])
def test_a_screened_out_person_cannot_come_back_to_answer_differently(client, withdraws):
    study = make_study(questions=[AGE], platform="prolific")
    answer_early(session := join(study, "p1"), answer0="Under 18")
    if withdraws:
        client.post(f"/run/{session.key}/withdraw/")
    assert enter(study, platform_id="P1").url == f"/run/{session.token}/"
    answer_early(session, answer0="25–34")
    assert session.status == "screened_out" and session.answers == ([] if withdraws else ["Under 18"])
    assert Session.objects.count() == 1


def test_having_played_before_cannot_be_taken_back_but_a_small_screen_can_be_changed():
    study = cross_test(make_study(platform="sona"), platform="sona")
    enter(study, platform_id="1", has_played="true")
    enter(study, platform_id="2", status="screened_out")
    for person in "12":
        enter(study, platform_id=person, has_played="false")
    found = study.sessions.order_by("pk").values_list("status", "screen_out")
    assert list(found) == [("screened_out", "earlier_study"), ("playing", "")]


def test_a_preview_is_screened_like_anybody():
    session = enrolment.preview(make_study(questions=[AGE]))
    assert "you cannot take part" in answer_early(session, answer0="Under 18").text


def test_an_answer_that_screens_out_makes_no_group():
    assert make_study(opened=False, questions=[AGE], group_question=1).question_groups[:2] == ["18–24", "25–34"]
