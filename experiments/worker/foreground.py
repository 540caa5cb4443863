"""Does a study's jobs in a command's own process, so that the command needs no worker. Workers may share them."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from django.db import connection
from django.db.models import QuerySet

from experiments.domain.base import jobs
from experiments.models import Job, Study
from experiments.worker.runner import run

# All that the primary comparison needs.
SCORING = (Job.Kind.PREPARE, Job.Kind.SCORE)
WAIT_SECONDS = 0.3
RENEW_SECONDS = jobs.LEASE.total_seconds() / 4


def work_through(study: Study, kinds: Sequence[str], on_job: Callable[[int], None] = lambda left: None) -> None:
    """Returns when every job of these kinds has ended, well or badly. `on_job` is told how many are left."""
    own: QuerySet[Job] = study.jobs.filter(kind__in=kinds)
    while left := own.filter(status__in=jobs.UNFINISHED).count():
        on_job(left)
        jobs.take_back_expired()
        if batch := jobs.claim(jobs.waiting().filter(study=study, kind__in=kinds)[:1]):
            with _keeping(batch):
                run(batch)
        else:
            time.sleep(WAIT_SECONDS)


@contextmanager
def _keeping(batch: list[Job]) -> Iterator[None]:
    """Renews the leases meanwhile, and hands back what is unfinished if the command is interrupted."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            for job in batch:
                jobs.renew(job, unanswered_since=None)
        connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        for job in batch:
            jobs.release(job)
