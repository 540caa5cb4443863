import pytest
from django.test import Client
from django.utils.html import escape

from experiments.domain.play import platforms
from experiments.models import Session, Study
from experiments.models.trials import new_token
from laconic.core.errors import LaconicError
from tests.factories import make_study, play, run_jobs

pytestmark = pytest.mark.django_db


def enter(study, **fields):
    form = {"key": new_token(), "status": "playing", **fields}
    return Client(enforce_csrf_checks=True).post(f"/join/{study.link}/", form)


def test_looking_at_the_link_starts_nothing_and_a_double_click_starts_one_run(client):
    study, key = make_study(consent_text="May we?"), new_token()
    assert "May we?" in client.get(f"/join/{study.link}/").text
    assert not Session.objects.exists()
    assert enter(study, key=key).url == enter(study, key=key).url
    assert Session.objects.get().consent_version == study.consent_version != ""


def test_a_platform_id_resumes_its_run_but_cannot_withdraw_it_or_see_its_answers(client):
    study = make_study(platform="prolific", exit_completed="C0DE")
    private = enter(study, platform_id="p1").url
    shared = enter(study, platform_id="p1").url
    session = play(study, session=Session.objects.get())
    page = client.get(shared).text
    assert "https://app.prolific.com/submissions/complete?cc=C0DE" in page
    assert session.key not in page
    assert client.post(shared + "withdraw/").status_code == client.get(shared + "0/0.png").status_code == 404
    client.get(private + "withdraw/")
    assert session.trials.count() == 4
    assert "You have withdrawn" in client.post(private + "withdraw/", follow=True).text
    assert not session.trials.exists()
    assert enter(study, platform_id="p1").url == shared


def test_the_code_comes_only_after_the_last_answer_and_the_questions(client):
    questions = [{"text": "Glasses?", "options": ["yes", "no"]}, {"text": "Anything else?", "options": []}]
    study = make_study(exit_completed="C0DE", questions=questions, debrief_text="<b>Why</b>")
    session = play(study, trials=3)
    url = f"/run/{session.key}/"
    assert "C0DE" not in client.get(url).text
    play(study, session=session)
    assert "C0DE" not in client.get(url).text + client.post(url, {"answer0": "maybe"}).text
    page = client.post(url, {"answer0": "no", "answer1": "=1+1"}, follow=True).text
    assert "C0DE" in page
    assert escape("<b>Why</b>") in page
    assert Session.objects.get().answers == ["no", "=1+1"]


@pytest.mark.parametrize("status", ["no_consent", "screened_out"])
def test_those_who_turn_back_get_their_own_code_and_may_change_their_mind(client, status):
    study = make_study(platform="connect", **{f"exit_{status}": "https://example.org/back"})
    assert "https://example.org/back" in client.get(enter(study, platform_id="p1", status=status).url).text
    enter(study, platform_id="p1")
    assert Session.objects.get().status == "playing"


def test_an_id_that_is_typed_after_turning_back_is_kept_for_payment():
    study, key = make_study(platform="prolific"), new_token()
    enter(study, key=key, status="no_consent")
    enter(study, key=key, platform_id="p1")
    assert Session.objects.values_list("status", "platform_id").get() == ("playing", "p1")


def test_the_end_shows_the_machines_only_with_feedback(client):
    studies = [make_study(feedback=feedback, baselines=["mean-image"], per_class=2) for feedback in (True, False)]
    run_jobs()
    shown, hidden = (f"/run/{play(study).key}/" for study in studies)
    assert "Mean image" in client.get(shown).text
    assert client.get(shown + "0/2.png")["Content-Type"] == "image/png"
    assert "mean-image" not in client.get(hidden).text
    assert client.get(hidden + "0/0.png").status_code == 404


def test_bots_and_people_cannot_join_each_others_studies():
    assert enter(make_study(), simulated="1").status_code == enter(make_study(is_simulated=True)).status_code == 403
    assert not Session.objects.exists()


@pytest.mark.parametrize(
    ("platform", "query", "expected"),
    [
        ("prolific", {"prolific_pid": " any-thing "}, "any-thing"),
        ("prolific", {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}, ""),
        ("sona", {"survey_code": "%SURVEY_CODE%"}, ""),
        ("connect", {"participantId": "7", "projectId": "8"}, "7"),
    ],
)
def test_platform_ids(platform, query, expected):
    assert platforms.platform_id(Study(platform=platform), query) == expected


def test_sonas_credit_link_carries_the_persons_code_as_text():
    link = "https://school.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code="
    session = Session(
        study=Study(platform="sona", exit_completed=link + "XXXX"), platform_id="4&x=2", status="completed"
    )
    assert platforms.exit_of(session).url == link + "4%26x%3D2"


@pytest.mark.parametrize("text", ["javascript:alert(1)", "example.org/done", "https://"])
def test_an_exit_is_a_code_or_a_whole_web_address(text):
    with pytest.raises(LaconicError):
        platforms.check_exit(text)
