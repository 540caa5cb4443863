import re
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from experiments.domain.base import jobs
from experiments.models import Cell, Job
from experiments.worker.handlers import HANDLERS, Handler
from experiments.worker.runner import work_once
from tests.factories import make_study, run_jobs

pytestmark = pytest.mark.django_db


def crash(batch):
    raise RuntimeError("no luck")


def expire(job):
    Job.objects.filter(pk=job.pk).update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_job_is_claimed_once():
    jobs.enqueue([Job(kind="ladders")])
    one, other = jobs.waiting().first(), jobs.waiting().first()
    assert jobs.claim([one]) == [one]
    assert jobs.claim([other]) == []


def test_a_silent_workers_job_is_taken_up_and_it_can_no_longer_commit():
    (stale,) = jobs.claim(jobs.enqueue([Job(kind="ladders")]))
    jobs.take_back_expired()
    assert not jobs.waiting().exists()
    expire(stale)
    jobs.take_back_expired()
    (fresh,) = jobs.claim(jobs.waiting())
    with pytest.raises(jobs.LeaseLost), jobs.finishing(stale):
        pass
    with jobs.finishing(fresh):
        pass
    assert Job.objects.get().status == Job.Status.DONE


def test_a_job_that_always_fails_stops_says_why_and_can_be_retried(monkeypatch):
    monkeypatch.setitem(HANDLERS, "crash", Handler(f"{__name__}.crash"))
    monkeypatch.setattr(jobs, "RETRY_DELAY", timedelta())
    jobs.enqueue([Job(kind="crash")])
    run_jobs()
    job = Job.objects.get()
    assert (job.status, job.attempt, job.error) == (Job.Status.FAILED, jobs.MAX_FAILURES, "RuntimeError: no luck")
    assert jobs.retry(Job.objects.all()) == 1
    assert jobs.waiting().get() == job


def crash_unstorably(batch):
    raise RuntimeError("a\0b\udcff" + "c" * 10**6)


def test_an_error_is_stored_whatever_its_text(monkeypatch):
    # Parallel test runs cannot pass such a log line between their processes.
    monkeypatch.setattr("experiments.worker.runner.logger.disabled", True)
    monkeypatch.setitem(HANDLERS, "crash", Handler(f"{__name__}.crash_unstorably"))
    jobs.enqueue([Job(kind="crash")])
    work_once()
    job = Job.objects.get()
    assert (job.failures, job.error[:26]) == (1, r"RuntimeError: a\0b\udcffcc")
    assert len(job.error) < 2 * jobs.LONGEST_ERROR


def test_the_queue_is_read_from_an_index_and_never_sorted():
    observer = make_study().observers.create(name="any")
    jobs.enqueue(Job(kind="search", observer=observer, priority=0) for _ in range(2000))
    connection.cursor().execute("ANALYZE experiments_job")
    (first,) = jobs.claim(jobs.waiting().filter(kind="search")[:1])
    for queue in (jobs.waiting(), jobs.waiting_with(first)):
        assert not re.search("Sort|TEMP B-TREE", queue[:4].explain())
    assert jobs.waiting_with(first).count() == 1999


def test_health_names_a_classifier_that_keeps_a_worker_waiting(client):
    (job,) = jobs.claim(jobs.enqueue([Job(kind="search")]))
    jobs.renew(job, timezone.now() - timedelta(seconds=30))
    assert client.get("/health/").json()["workers"] == "ok"
    jobs.renew(job, timezone.now() - timedelta(minutes=3))
    health = client.get("/health/").json()
    assert (health["status"], "classifier" in health["workers"]) == ("degraded", True)


def test_a_cancelled_job_commits_nothing():
    (job,) = jobs.claim(jobs.enqueue([Job(kind="ladders")]))
    jobs.cancel(Job.objects.all())
    with pytest.raises(jobs.LeaseLost), jobs.finishing(job):
        pass


def test_photos_that_people_have_met_come_first():
    study = make_study()
    last = study.cells.order_by("photo").last()
    assert jobs.waiting().first().photo != last.photo
    Cell.objects.filter(pk=last.pk).update(taken=1)
    jobs.note_met_photos()
    assert jobs.waiting().first().photo == last.photo


def test_ladders_are_rendered_ahead():
    study = make_study()
    run_jobs()
    assert {cell.frames[-1][0][5] for cell in study.cells.all()} == {256}
