"""Jobs, through real Postgres, real Redis and real Celery worker processes."""

import os
import re
import signal
from collections import Counter

import pytest

from tests.services import wait_until
from tests.system.gated import close_gate, has_searched, open_gate
from tests.system.site import job_process

RESULTS = "SELECT count(*), count(DISTINCT cell_id), count(minimal_bytes) FROM experiments_machineresult"
PHOTOS, CELLS = 6, 24


def test_two_celery_workers_share_a_study_and_commit_each_result_once(stack):
    stack.make_study(per_class=2)
    close_gate(stack)
    workers = [stack.start_worker(), stack.start_worker()]
    wait_until(lambda: all(has_searched(stack, worker) for worker in workers))
    open_gate(stack)
    stack.wait_for_jobs()

    assert stack.sql(RESULTS) == [(CELLS, CELLS, CELLS)]
    assert stack.sql("SELECT max(attempt) FROM experiments_job") == [(1,)]
    wait_until(lambda: stack.log.count("Done: search job") == PHOTOS)
    assert set(Counter(re.findall(r"Done: (.*)", stack.log)).values()) == {1}
    assert stack.log.count("This Celery worker is ready") == 2
    assert "Traceback" not in stack.log


def test_a_frozen_worker_that_wakes_after_its_job_was_taken_over_commits_nothing(stack):
    stack.make_study(per_class=2)
    close_gate(stack)
    frozen = stack.start_worker()
    wait_until(lambda: has_searched(stack, frozen))
    os.killpg(frozen.pid, signal.SIGSTOP)
    open_gate(stack)
    stack.expire_leases()
    stack.start_worker()
    stack.wait_for_jobs()

    os.killpg(frozen.pid, signal.SIGCONT)
    wait_until(lambda: "was cancelled or taken over" in stack.log)
    assert stack.sql(RESULTS) == [(CELLS, CELLS, CELLS)]
    assert stack.sql("SELECT count(*) FROM experiments_job WHERE attempt = 2") == [(1,)]


def test_a_job_that_always_kills_its_worker_is_given_up_and_says_why(stack):
    stack.make_study(per_class=2)
    stack.sql("DELETE FROM experiments_job WHERE kind = 'ladders'")
    close_gate(stack)
    worker = stack.start_worker()
    wait_until(lambda: has_searched(stack, worker))
    stack.sql("DELETE FROM experiments_job WHERE status = 'queued'")

    def job():
        stack.sql("UPDATE experiments_job SET due_at = now() WHERE status = 'queued'")  # spares the wait for a retry
        return stack.sql("SELECT status, attempt, error FROM experiments_job WHERE kind = 'search'")[0]

    for attempt in (1, 2, 3):
        wait_until(lambda: job()[:2] == ("running", attempt))  # noqa: B023
        wait_until(lambda: stack.log.count("The gated classifier is loaded") == attempt)  # noqa: B023
        job_process(worker).kill()  # as the kernel does when memory runs out
    wait_until(lambda: job()[0] == "failed")
    assert job() == ("failed", 3, "Its worker stopped without a word: killed, or out of memory.")


def test_a_job_that_always_fails_is_given_up_and_says_why(site):
    site.make_study(per_class=2)
    (site.folder / "broken").touch()
    site.run("laconic", "worker", "--until-done")
    searches = site.sql("SELECT DISTINCT status, attempt, error FROM experiments_job WHERE kind = 'search'")
    assert searches == [("failed", 3, "RuntimeError: this classifier is broken")]


def test_a_worker_that_is_asked_to_stop_hands_its_job_back(site):
    site.make_study(per_class=2)
    close_gate(site)
    worker = site.start_worker()
    wait_until(lambda: has_searched(site, worker))
    worker.terminate()
    assert worker.wait(60) == 0
    assert site.sql("SELECT DISTINCT status, failures FROM experiments_job WHERE kind = 'search'") == [("queued", 0)]


SEARCHES = "SELECT DISTINCT status FROM experiments_job WHERE kind = 'search'"


def hang(site, **environment):
    site.make_study(per_class=1, trials_per_person=3)
    site.sql("DELETE FROM experiments_job WHERE kind = 'ladders'")
    (site.folder / "hanging").touch()
    worker = site.start_worker(**environment)
    wait_until(lambda: not (site.folder / "hanging").exists())
    return worker


@pytest.mark.parametrize("kind", ["site", "stack"], ids=["plain", "celery"])
def test_cancel_frees_a_worker_from_a_classifier_that_hangs(request, kind):
    site = request.getfixturevalue(kind)
    worker = hang(site)
    hung = job_process(worker)
    wait_until(lambda: site.sql("SELECT 1 FROM experiments_job WHERE unanswered_since IS NOT NULL"))  # for health
    site.sql("UPDATE experiments_job SET status = 'cancelled' WHERE status = 'running'")
    wait_until(lambda: site.sql(SEARCHES + " ORDER BY 1") == [("cancelled",), ("done",)])
    assert not hung.is_running()
    assert site.log.count("The gated classifier is loaded") == 2  # not once for each job

    last = job_process(worker)
    worker.terminate()
    assert worker.wait(60) == 0
    assert not last.is_running()
    assert "Traceback" not in site.log


def test_the_time_limit_stops_a_classifier_that_hangs_but_not_a_job_that_is_long(stack):
    hang(stack, LACONIC_CLASSIFIER_SECONDS="4", GATED_SLOW_CALLS="9")
    wait_until(lambda: stack.sql(SEARCHES) == [("failed",)])
    ((error,),) = stack.sql("SELECT DISTINCT error FROM experiments_job WHERE kind = 'search'")
    assert "gave no answer" in error

    tried = "kind = 'search' AND attempt > 0"
    stack.sql(f"UPDATE experiments_job SET status = 'queued', failures = 0 WHERE {tried}")
    wait_until(lambda: stack.sql(f"SELECT 1 FROM experiments_job WHERE {tried} AND status IN ('done', 'failed')"))
    ((status, took),) = stack.sql(f"SELECT status, finished_at - started_at FROM experiments_job WHERE {tried}")
    assert (status, took.total_seconds() > 2 * 4) == ("done", True)
