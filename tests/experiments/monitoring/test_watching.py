import csv
import io
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from experiments.domain.design.readiness import assess
from experiments.domain.monitoring import watching
from experiments.domain.monitoring.machine_work import machine_work
from experiments.domain.play import capacity, enrolment, sessions
from experiments.domain.play.preparation.answers import save_closing
from experiments.models import Job, Trial
from tests.factories import act, join, make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


def ago(**span):
    return timezone.now() - timedelta(**span)


def payment_list(client, study):
    text = client.get(f"/studies/{study.slug}/payments.csv").content.decode("utf-8-sig")
    return {row["platform_id"]: row for row in csv.DictReader(io.StringIO(text))}


def test_the_overview_counts_people_and_gives_abandoned_slots_back(client, owner):
    study = make_study(owner=owner)
    for minutes in (4, 6, 20):
        run = play(study)
        study.sessions.filter(pk=run.pk).update(started_at=run.finished_at - timedelta(minutes=minutes))
    play(study, trials=1)
    gone = join(study)
    client.post(f"/play/{gone.token}/next")
    act(gone, "enhance")
    gone.trials.update(last_action_at=ago(hours=1))
    study.sessions.filter(pk=gone.pk).update(last_trial_at=ago(hours=1))
    enrolment.enrol(study, "a" * 32, "", "no_consent")
    page = client.get(f"/studies/{study.slug}/live/")
    expected = {"arrived": 6, "finished": 3, "playing": 1, "dropped_out": 1, "no_consent": 1, "median_seconds": 360}
    assert page.context["turnout"].items() >= expected.items()
    assert "6.0 min" in page.text and "13 of 360 judgements" in page.text
    assert "3 finished · 4% of judgements" in client.get("/studies/").text


def test_the_median_time_counts_the_questions_and_nobody_who_is_excluded():
    study = make_study(questions=[{"text": "Any comments?", "options": []}])
    for minutes in (4, 6, 8, 1, 1):
        save_closing(session := play(study), {0: "None"}, may_revise=False)
        start = session.answered_at - timedelta(minutes=minutes)
        study.sessions.filter(pk=session.pk).update(started_at=start, finished_at=start + timedelta(minutes=1))
        if minutes == 1:
            sessions.exclude(session, "inhuman_speed")
    play(study)  # who is still at the questions
    assert watching.turnout(study)["median_seconds"] == 360


def test_what_is_typed_about_an_exclusion_reaches_no_export_and_no_member(client, owner):
    study = make_study(owner=owner)
    play(study)
    base, twin = f"/studies/{study.slug}/", play(study)
    exclusion = f"{base}participants/{twin.pk}/exclusion/"
    assert client.post(exclusion, {"reason": "same person as PID123"}).status_code == 400
    client.post(exclusion, {"reason": "repeated", "note": "same person as PID123"})
    assert "PID123" in client.get(f"{base}participants/").text
    client.get(f"{base}results/")
    run_jobs()
    study.members.add(member := make_user())
    client.force_login(member)
    for page in ("export/sessions.csv", "results/methods.txt", "results/", "participants/"):
        text = client.get(base + page).getvalue().decode()
        assert "Took part more than once" in text and "PID123" not in text, page


def test_the_coverage_grid_has_each_cell_once():
    study = make_study(reductions=["crop", "colour"], judgements_wanted=4)
    first = study.cells.filter(label="lion", reduction="crop").first()
    study.cells.filter(pk=first.pk).update(taken=5)
    grid = watching.coverage(study)
    assert (grid.reductions, grid.judgements, grid.wanted) == (["crop", "colour"], 4, 72)
    assert dict(grid.rows)["lion"] == [[(0, 1, 5, 1), (1, 2, 0, 0)], [(0, 3, 0, 0)]]


def test_no_places_are_asked_for_that_people_inside_will_fill():
    study = make_study(judgements_wanted=2, reductions=["crop", "colour"])
    for needed in range(9, 0, -1):
        assert capacity.still_needed(study) == needed and not capacity.is_full(study)
        join(study)
    assert capacity.still_needed(study) == 0 and capacity.is_full(study)
    study.sessions.update(last_trial_at=ago(hours=1))
    assert capacity.still_needed(study) == 9


def test_the_participants_that_a_study_asks_for_about_fill_it():
    study = make_study(judgements_wanted=2, reductions=["crop", "colour"])
    promised = assess(study).participants
    assert capacity.still_needed(study) == promised == 9
    while capacity.still_needed(study):
        play(study, steps=1)
    assert capacity.is_full(study)
    assert promised <= study.sessions.count() <= promised + 1


def test_time_left_follows_the_recent_pace():
    study = make_study()
    done = list(study.jobs.values_list("pk", flat=True))[:3]
    study.jobs.filter(pk__in=done).update(status="done", started_at=ago(minutes=5), finished_at=ago(minutes=1))
    (work,) = machine_work(study)
    assert (work.done, work.total) == (3, 9)
    assert work.seconds_left == pytest.approx(600, rel=0.1)


def test_failures_are_shown_and_each_classifiers_jobs_can_be_retried_or_cancelled(client, owner):
    study, other = make_study(owner=owner, baselines=["mean-image"]), make_study()
    observer = study.observers.get()
    observer.jobs.update(status="failed", error="No <weights>")
    Job.objects.update(due_at=ago(minutes=5))
    page = client.get(f"/studies/{study.slug}/").text
    assert "No &lt;weights&gt;" in page and "no worker is taking them" in page

    def after(query):
        client.post(f"/studies/{study.slug}/jobs/?{query}")
        return set(study.jobs.values_list("kind", "status"))

    assert after("observer=&verb=cancel") == {("ladders", "cancelled"), ("prepare", "failed")}
    assert after(f"observer={observer.pk}&verb=retry") == {("ladders", "cancelled"), ("prepare", "queued")}
    assert after(f"observer={10**30}&verb=cancel") == {("ladders", "cancelled"), ("prepare", "queued")}
    assert not other.jobs.exclude(status="queued").exists()


def test_exclusion_keeps_the_rows_frees_the_slots_and_can_be_undone(client, owner):
    study = make_study(owner=owner)
    run, stranger = play(study), play(make_study())

    def after(**data):
        client.post(f"/studies/{study.slug}/participants/{run.pk}/exclusion/", data)
        return (
            run.trials.count(),
            Trial.objects.counted().filter(session=run).count(),
            watching.coverage(study).judgements,
        )

    assert after(reason="pilot", note="A pilot") == after(reason="pilot", note="A pilot") == (4, 0, 0)
    assert "A pilot" in client.get(f"/studies/{study.slug}/participants/?show=excluded").text
    assert after(include="on") == after(include="on") == (4, 4, 4)
    assert client.post(f"/studies/{study.slug}/participants/{stranger.pk}/exclusion/").status_code == 404


def test_participants_can_be_filtered_and_only_the_owner_finds_them_by_platform_id(client, owner):
    study = make_study(owner=owner)
    honest, blind = play(study, platform_id="abc123"), play(study, steps=0, platform_id="xyz789")

    def found(query):
        return [row.session for row in client.get(f"/studies/{study.slug}/participants/?{query}").context["rows"]]

    assert found("show=flagged") == [blind]
    assert found("q=ABC") == found(f"q={honest.pk}") == [honest]
    assert found("page=99&show=what") == [blind, honest]
    assert found(f"q={10**30}") == found("show=playing") == []
    study.members.add(member := make_user())
    client.force_login(member)
    assert found("q=abc") == []


def test_the_payment_list_outlasts_a_withdrawal(client, owner):
    study = make_study(owner=owner, bonus_per_100_points="0.05")
    run = play(study, steps=1, platform_id="gone", away_ms=20_000)
    study.sessions.update(started_at=run.finished_at - timedelta(seconds=90))
    before = payment_list(client, study)["gone"]
    expected = {"outcome": "completed", "duration_seconds": "90", "points": "400", "bonus": "0.20"}
    assert before.items() >= expected.items() and "Long absence" in before["flags"]
    sessions.withdraw(run)
    assert payment_list(client, study)["gone"] == before | {"withdrawn": "TRUE"}


def test_a_platform_id_stays_text(client, owner):
    study = make_study(owner=owner)
    join(study, '=1+1,"<b>')
    assert list(payment_list(client, study)) == ["'=1+1,\"<b>"]
    assert "&lt;b&gt;" in client.get(f"/studies/{study.slug}/participants/").text


def test_no_page_takes_more_queries_as_a_study_grows(client, owner):
    study = make_study(owner=owner, baselines=["mean-image"])
    pages = ["", "settings/", "participants/", "participants/?show=flagged", "payments.csv", "payment/?rate=1"]

    def queries():
        with CaptureQueriesContext(connection) as captured:
            for path in ("", *(f"{study.slug}/{page}" for page in pages)):
                assert client.get(f"/studies/{path}").status_code == 200
        return len(captured)

    play(study, steps=0)
    few = queries()
    for _ in range(3):
        play(study, steps=0)
        study.members.add(make_user())
        make_study(owner=owner)
    assert queries() == few
